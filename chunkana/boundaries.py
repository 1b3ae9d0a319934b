"""The search for a cut inside one section."""

from collections.abc import Callable
from dataclasses import dataclass

from chunkana.bindings import bonds_across, enters_container, loosest_cut
from chunkana.chunk import ChunkType
from chunkana.rules import Rules
from chunkana.syntax.layout import Layout, range_at, ranges_in, trim
from chunkana.syntax.units import next_start, units_around

LOOK_AHEAD = 3  # limits

Boundary = tuple[int, ChunkType, str | None]  # where the chunk ends, how fine the cut is, why the chunk is oversize

_ATOMIC = {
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


@dataclass(slots=True)
class Room:
    """The limit and minimum in characters. For tokens they are estimates, and `fits` is the judge."""

    limit: int
    minimum: int
    fits: Callable[[int, int, bool], bool] | None = None  # (start, end, is_atomic)
    doubt: float = 1  # a unit of up to this many limits may fit


@dataclass(slots=True)
class Search:
    layout: Layout
    rules: Rules
    room: Room
    start: int  # of the chunk
    body: int  # where its text starts, after any headings
    high: int  # nothing from here on is read

    def before(self, stop: int) -> Boundary:
        """The strongest boundary at or before `stop` that leaves some text with the chunk's headings.

        It goes inwards through the units around the first character that is left out, and cuts before
        the first that could be whole in the next chunk, or that leaves this one a quarter full.
        """
        layout, config, room, start, body = self.layout, self.rules.config, self.room, self.start, self.body
        view, limit, high = layout.view, room.limit, self.high
        first = next_start(view, body, 0) if view[body : body + 1].isspace() else body
        at = next_start(view, stop, 0) if view[stop].isspace() else stop
        if at <= first:
            return self._among_headings(stop) if body > start else (first + 1, "fragment", None)
        if at >= high and not range_at(layout.blocks, stop):  # white space fills the look-ahead
            return trim(view, stop), "paragraph", None
        largest = int(limit * room.doubt)
        high = at + 1 if at >= high else min(high, at + largest + 2)

        cut = 0
        grain: ChunkType = "paragraph"
        for unit_start, unit_end, kind in units_around(layout, at, body, high, not config.latex_display_only):
            if unit_start > cut:
                cut, grain = unit_start, _FINE_CUTS.get(kind, "paragraph")
            is_atomic, opens_chunk = kind in _ATOMIC, cut <= first
            if opens_chunk and unit_end - start <= limit:  # `stop` was short of the limit
                return unit_end, grain, None
            alone_start = body if opens_chunk and unit_start > body else unit_start
            fits = unit_end - alone_start <= largest
            if room.fits and (opens_chunk or (is_atomic and not fits)):
                is_whole = unit_start >= start and (is_atomic or unit_end < start + LOOK_AHEAD * limit)
                if opens_chunk and is_whole and room.fits(start, unit_end, is_atomic):
                    return unit_end, _FINE_CUTS.get(kind, "paragraph"), None
                fits = is_atomic and is_whole and room.fits(alone_start, unit_end, True)

            if is_atomic and not fits:
                lead_in = first if opens_chunk else self._lead_in(cut, unit_end)
                if lead_in > first and (config.preserve_atomic_blocks or 4 * (lead_in - start) >= limit):
                    return trim(view, lead_in), grain, None
                if config.preserve_atomic_blocks:
                    return unit_end, _FINE_CUTS.get(kind, "paragraph"), _ATOMIC[kind]
            elif not opens_chunk and (fits or 4 * (cut - start) >= limit or kind == "character"):
                if grain == "paragraph":
                    cut = loosest_cut(layout, self.rules, cut, start, first, self.high, limit)
                return trim(view, cut), grain, None
            elif is_atomic and body > start:
                return self._among_headings(stop, unit_end)
        # One combining sequence is longer than the room.
        return self._among_headings(stop) if body > start else (trim(view, stop), "fragment", None)

    def short_of_limit(self, stop: int, section_end: int) -> Boundary | None:
        """An early boundary, if it makes two proper chunks of the section's rest and breaks no binding for that."""
        room, start = self.room, self.start
        if not self.body < stop <= start + room.limit:
            return None
        cut, _, oversize_reason = boundary = self.before(stop)
        if oversize_reason or cut <= self.body or cut - start < room.minimum:
            return None
        if not max(1, room.minimum) <= section_end - cut <= room.limit:
            return None
        following = next_start(self.layout.view, cut, room.limit)
        for _, _, bond_end in bonds_across(self.layout, self.rules, following, self.body, section_end):
            if bond_end - start <= room.limit:
                return None
        return boundary

    def _among_headings(self, stop: int, block_end: int = 0) -> Boundary:
        """The headings leave no room for their first block, so some or all of them go ahead alone."""
        view, start, body = self.layout.view, self.start, self.body
        later = [h for h in ranges_in(self.layout.headings, start, min(body, stop + 1)) if h.start > start]
        for heading in later:
            if 0 < block_end - heading.start <= self.room.limit:
                return heading.before, "paragraph", None
        if trim(view, body) <= stop and (block_end or not later):
            return trim(view, body), "paragraph", None
        if later:
            return later[-1].before, "paragraph", None
        # One heading is over the limit, and is cut like a paragraph.
        return Search(self.layout, self.rules, self.room, start, start, min(self.high, body)).before(stop)

    def _lead_in(self, block_start: int, block_end: int) -> int:
        """Where the chunk of a block that is over the limit starts."""
        if range_at(self.layout.blocks, block_start):
            for _, start, end in bonds_across(self.layout, self.rules, block_start, self.body, block_start + 1):
                if end == block_end and not enters_container(self.layout, start, block_start, self.body):
                    return start
        return block_start
