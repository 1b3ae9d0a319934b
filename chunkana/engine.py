"""The engine: it chooses where one chunk ends, given where it starts. It knows ranges, not syntax.

It works in characters and reads at most LOOK_AHEAD limits past the start. A cut is never revisited.
"""

from collections.abc import Callable
from dataclasses import dataclass

from chunkana.bindings import bonds_across, enters_container, table_group_across
from chunkana.chunk import FINENESS, ChunkType
from chunkana.rules import Rules
from chunkana.sections import Section
from chunkana.syntax.layout import ROOT, Heading, Layout, range_at, ranges_in, trim
from chunkana.syntax.units import next_start, units_around

LOOK_AHEAD = 3

_OVERSIZE_REASONS = {
    "code": "code_block_integrity",
    "table": "table_integrity",
    "html_table": "table_integrity",
    "math": "latex_integrity",
    "data_uri": "data_uri",
}
_FINE_CUTS: dict[str, ChunkType] = {
    "sentence": "sentence",
    **dict.fromkeys(("line", "word", "span", "data_uri", "character"), "fragment"),
}


# Where a chunk ends, the index of the section in which the next starts, how fine the cut is, and why it is oversize.
Cut = tuple[int, int, ChunkType, str | None]
_Found = tuple[int, ChunkType, str | None]


@dataclass(slots=True)
class Room:
    """The limit and minimum in characters. For tokens they are estimates, and `fits` is the judge."""

    limit: int
    minimum: int
    fits: Callable[[int, int, bool], bool] | None = None  # (start, end, is_atomic)
    doubt: float = 1  # a unit of up to this many limits may fit


@dataclass(slots=True)
class Engine:
    layout: Layout
    rules: Rules
    sections: list[Section]

    def cut(self, start: int, index: int, room: Room) -> Cut:
        """End the chunk that begins at `start`, in section `index`."""
        sections = self.sections
        end = sections[index][1]
        if end - start > room.limit:
            return self._cut_section(start, index, room)
        first, minimum, strategy = index, room.minimum, self.rules.strategy
        for index in range(first + 1, len(sections)):
            following, next_end, top, last = sections[index]
            is_small = end - start < minimum
            if next_end - start > room.limit:
                if is_small and strategy.fills and next_end - following > room.limit and self._may_meet(first, top):
                    cut = self._cut_section(start, index, room)
                    if cut[0] > last.body and not cut[3]:
                        return cut
                return end, index, "section", None
            is_wanted = is_small or next_end - following < minimum or strategy.fills
            if not (is_wanted and self._may_join(start, first, index, is_small)) and not (
                self.rules.config.group_related_tables and self._shares_tables(start, first, index)
            ):
                return end, index, "section", None
            end = next_end
        return end, len(sections), "section", None

    def _may_meet(self, first: int, heading: Heading) -> bool:
        """The options that keep sections apart under any strategy."""
        is_preamble = self.sections[first][3] is ROOT and self.rules.has_preamble
        return heading.level > (self.rules.config.split_level or 0) and not is_preamble

    def _may_join(self, start: int, first: int, index: int, is_small: bool) -> bool:
        first_start, _, first_top, first_last = self.sections[first]
        heading, strategy = self.sections[index][2], self.rules.strategy
        if not self._may_meet(first, heading):
            return False
        if strategy.fills:
            return True
        is_tail = start > first_start and first_last is not ROOT
        if heading.level <= strategy.starts_chunk_level:
            is_opening = index == first + 1 and first_last.level <= 1 and not is_tail
            return is_small and is_opening and heading.level > first_last.level
        depth, anchor = len(heading.path), len((first_last if is_tail else first_top).path)
        return depth > anchor or (depth == anchor > 1 and not is_tail)

    def _shares_tables(self, start: int, first: int, index: int) -> bool:
        cut, end, heading, _ = self.sections[index]
        return self._may_meet(first, heading) and bool(table_group_across(self.layout, self.rules, cut, start, end))

    def _cut_section(self, start: int, index: int, room: Room) -> Cut:
        """The section doesn't fit in the rest of the chunk."""
        _, section_end, _, heading = self.sections[index]
        body = next_start(self.layout.view, heading.end, room.limit // 2) if start < heading.end else start
        limit, rest = room.limit, section_end - start
        halves = None
        if rest <= 2 * limit and not self.rules.strategy.fills:
            # Two even chunks are found more often than a full one and a scrap.
            halves = self._last_cut(start, body, start + rest // 2 + limit // 16, section_end, room)
            if halves and halves[1] == "paragraph":
                return halves[0], index, "paragraph", None
        end, grain, reason = self._find(start, body, start + limit, start + min(rest, LOOK_AHEAD * limit), room)
        if end >= section_end:
            return end, index + 1, "section", reason
        if not halves and not reason and section_end - end < room.minimum:
            halves = self._last_cut(start, body, section_end - room.minimum - 2, section_end, room)
        if halves and not reason and FINENESS[halves[1]] <= FINENESS[grain]:
            end, grain = halves
        return end, index, grain, reason

    def _last_cut(self, start: int, body: int, stop: int, end: int, room: Room) -> tuple[int, ChunkType] | None:
        """A cut short of the limit, if both what it takes and the rest of the section make proper chunks."""
        if not body < stop <= start + room.limit:
            return None
        cut, grain, reason = self._find(start, body, stop, end, room)
        is_proper = cut > body and cut - start >= room.minimum <= end - cut <= room.limit
        return (cut, grain) if is_proper and not reason and cut < end else None

    def _find(self, start: int, body: int, stop: int, high: int, room: Room) -> _Found:
        """The strongest cut at or before `stop` that leaves some of `body` with the headings before it."""
        layout, config, limit = self.layout, self.rules.config, room.limit
        view = layout.view
        first = next_start(view, body, 0) if view[body : body + 1].isspace() else body
        at = next_start(view, stop, 0) if view[stop].isspace() else stop  # the first character that is left out
        if at <= first:
            return self._cut_headings(start, body, stop, high, room) if body > start else (first + 1, "fragment", None)
        if at >= high:  # white space fills the look-ahead
            if not range_at(layout.blocks, stop):
                return trim(view, stop), "paragraph", None
            high = at + 1
        grain: ChunkType = "paragraph"
        cut, largest = 0, limit * room.doubt
        for unit_start, unit_end, kind in units_around(layout, at, body, high, not config.latex_display_only):
            if unit_start > cut:
                cut, grain = unit_start, _FINE_CUTS.get(kind, "paragraph")
            is_atomic = kind in _OVERSIZE_REASONS
            fits = unit_end - (unit_start if cut > first or unit_start < body else body) <= largest
            if cut <= first and unit_end - start <= limit:  # `stop` fell short of the limit, to even out two chunks
                return unit_end, grain, None
            if room.fits and (cut <= first or (is_atomic and not fits)):
                is_whole = unit_start >= start and (is_atomic or unit_end < start + LOOK_AHEAD * limit)
                if cut <= first and is_whole and room.fits(start, unit_end, is_atomic):
                    return unit_end, _FINE_CUTS.get(kind, "paragraph"), None
                fits = is_atomic and is_whole and room.fits(body if cut <= first else unit_start, unit_end, True)
            if is_atomic and not fits:
                lead_in = self._lead_in(cut, body, unit_end) if cut > first else first
                if lead_in > first and (config.preserve_atomic_blocks or 4 * (lead_in - start) >= limit):
                    return trim(view, lead_in), grain, None
                if config.preserve_atomic_blocks:
                    return unit_end, _FINE_CUTS.get(kind, "paragraph"), _OVERSIZE_REASONS[kind]
                continue
            if cut > first and (fits or 4 * (cut - start) >= limit or kind == "character"):
                if grain == "paragraph":
                    cut = self._respect_bonds(start, first, cut, high, limit)
                return trim(view, cut), grain, None
            if is_atomic and fits and body > start:
                return self._cut_headings(start, body, stop, high, room, unit_end)
        if body > start:
            return self._cut_headings(start, body, stop, high, room)
        return trim(view, stop), "fragment", None  # one combining sequence is longer than the limit

    def _cut_headings(self, start: int, body: int, stop: int, high: int, room: Room, block_end: int = 0) -> _Found:
        """The headings leave no room for their first block, so some or all of them go ahead alone."""
        view = self.layout.view
        later = [h for h in ranges_in(self.layout.headings, start, min(body, stop + 1)) if h.start > start]
        for heading in later:
            if 0 < block_end - heading.start <= room.limit:
                return heading.before, "paragraph", None
        if trim(view, body) <= stop and (block_end or not later):
            return trim(view, body), "paragraph", None
        if later:
            return later[-1].before, "paragraph", None
        return self._find(start, start, stop, min(high, body), room)

    def _lead_in(self, position: int, body: int, end: int) -> int:
        """Where the chunk of an oversize block starts."""
        if not range_at(self.layout.blocks, position):
            return position
        bonds = bonds_across(self.layout, self.rules, position, body, position + 1)
        starts = (start for _, start, bond_end in bonds if bond_end == end)
        return next((start for start in starts if not enters_container(self.layout, start, position, body)), position)

    def _respect_bonds(self, start: int, first: int, cut: int, high: int, limit: int) -> int:
        """Move a cut back to where it breaks no binding or, failing that, the weakest."""
        best, weakest = cut, None
        while True:
            strength, target = 0, cut
            for bond_strength, bond_start, bond_end in bonds_across(self.layout, self.rules, cut, start, high):
                if bond_strength > strength and bond_start > first and bond_end - bond_start <= limit:  # noqa: SIM102
                    if not enters_container(self.layout, bond_start, cut, start):
                        strength, target = bond_strength, bond_start
            if weakest is None or strength < weakest:
                best, weakest = cut, strength
            if not strength or (cut != best and 3 * (target - start) < limit):
                return best
            cut = target
