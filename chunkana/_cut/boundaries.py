"""The search for a cut inside one section."""

from __future__ import annotations

from typing import Final

from chunkana._cut.bindings import Bindings
from chunkana._cut.gauge import Room
from chunkana._cut.plan import Plan
from chunkana._native import mypyc_attr
from chunkana._outline.headings import Outline
from chunkana._scan import grains
from chunkana._scan.grains import Grain
from chunkana._scan.text import next_start, skip_space, trim
from chunkana._scan.units import Atom, Unit, block_units, character_unit, inner_units

LOOK_AHEAD: Final = 3  # limits


@mypyc_attr(acyclic=True, free_list_len=1)
class Boundary:
    def __init__(self, end: int, grain: Grain, oversize: Atom | None = None) -> None:
        self.end = end
        self.grain = grain
        self.oversize = oversize  # the block that takes the chunk over the limit
        self.next_section = 0  # the index of the section in which the next chunk starts


@mypyc_attr(acyclic=True, free_list_len=1)
class Search:
    def __init__(self, outline: Outline, plan: Plan, room: Room, start: int, body: int, high: int) -> None:
        self.outline = outline
        self.document = outline.document
        self.plan = plan
        self.room = room
        self.start = start  # of the chunk
        self.body = body  # where its text starts, after any headings
        self.first = skip_space(outline.document.view, body)  # a cut must come after this character
        self.high = high  # nothing from here on is read
        # The start of the innermost unit looked at so far, and the grain of the outermost one that starts there.
        self._cut = 0
        self._grain = grains.PARAGRAPH

    def before(self, stop: int) -> Boundary:
        """The strongest boundary at or before `stop` that leaves some text with the chunk's headings.

        It goes inwards through the units around the first character that is left out, and cuts before
        the first that could be whole in the next chunk, or that leaves this one a quarter full.
        """
        document, view = self.document, self.document.view
        at = skip_space(view, stop)
        if at <= self.first:
            return (
                self._among_headings(stop, 0) if self.body > self.start else Boundary(self.first + 1, grains.FRAGMENT)
            )
        if at >= self.high and not self._is_in_atomic_block(stop):  # white space fills the look-ahead
            return Boundary(trim(view, stop), grains.PARAGRAPH)
        high = at + 1 if at >= self.high else min(self.high, at + self.room.largest + 2)
        self._cut, self._grain = self.first, grains.PARAGRAPH

        units = block_units(document, at, self.body, high)
        for unit in units:
            if (boundary := self._at_edge_of(unit, stop)) is not None:
                return boundary
        low, high = max(self.body, units[-1].start), min(high, units[-1].end)
        for unit in inner_units(document, at, low, high, self.plan.options.keeps_inline_math):
            if (boundary := self._at_edge_of(unit, stop)) is not None:
                return boundary
        cut = character_unit(view, at, low).start
        if cut > self.first:
            return Boundary(trim(view, cut), grains.FRAGMENT if cut > self._cut else self._grain)
        # One combining sequence is longer than the room.
        return self._among_headings(stop, 0) if self.body > self.start else Boundary(trim(view, stop), grains.FRAGMENT)

    def short_of_limit(self, stop: int, section_end: int) -> Boundary | None:
        """An early boundary, if it makes two proper chunks of the section's rest and breaks no binding for that."""
        room, start = self.room, self.start
        if not self.body < stop <= start + room.limit:
            return None
        boundary = self.before(stop)
        end = boundary.end
        if boundary.oversize is not None or end <= self.body or end - start < room.minimum:
            return None
        if not max(1, room.minimum) <= section_end - end <= room.limit:
            return None
        following = next_start(self.document.view, end, room.limit)
        for bond in Bindings(self.document, self.plan, self.body, section_end).across(following):
            if bond.end - start <= room.limit:
                return None
        return boundary

    def _at_edge_of(self, unit: Unit, stop: int) -> Boundary | None:
        """A boundary before or after a unit, or None if the cut has to go inside it."""
        if unit.start > self._cut:
            self._cut, self._grain = unit.start, unit.grain
        if self._cut <= self.first:
            return self._after_opening(unit, stop)
        room = self.room
        if unit.atom is not None and not self._fits_alone(unit, unit.start):
            lead_in = self._lead_in(unit)
            if lead_in > self.first and (not self.plan.options.is_hard or self._is_quarter_full(lead_in)):
                return Boundary(trim(self.document.view, lead_in), self._grain)
            return self._oversize(unit)
        if unit.end - unit.start > room.largest and unit.atom is None and not self._is_quarter_full(self._cut):
            return None
        cut = self._cut
        if self._grain is grains.PARAGRAPH:
            bindings = Bindings(self.document, self.plan, self.start, self.high)
            if unit.atom is None and unit.grain is grains.PARAGRAPH and bindings.has_only_labels(self.first, cut):
                return None
            cut = bindings.loosest_cut(cut, self.first, room.limit)
        return Boundary(trim(self.document.view, cut), self._grain)

    def _after_opening(self, unit: Unit, stop: int) -> Boundary | None:
        """The unit is the first of the chunk's text, so there can be no cut before it."""
        room, start = self.room, self.start
        if unit.end - start <= room.limit:  # `stop` was short of the limit
            return Boundary(unit.end, unit.grain)
        is_whole = unit.start >= start and (unit.atom is not None or unit.end < start + LOOK_AHEAD * room.limit)
        if room.gauge is not None and is_whole and room.gauge.fits(start, unit.end, unit.atom is not None):
            return Boundary(unit.end, unit.grain)
        if unit.atom is None:
            return None
        if not self._fits_alone(unit, min(unit.start, self.body)):
            return self._oversize(unit)
        return self._among_headings(stop, unit.end) if self.body > start else None

    def _fits_alone(self, atomic: Unit, start: int) -> bool:
        room = self.room
        if room.gauge is None or (self._cut > self.first and atomic.end - start <= room.largest):
            return atomic.end - start <= room.largest
        return atomic.start >= self.start and room.gauge.fits(start, atomic.end, True)

    def _oversize(self, atomic: Unit) -> Boundary | None:
        return None if self.plan.options.is_hard else Boundary(atomic.end, atomic.grain, atomic.atom)

    def _is_quarter_full(self, cut: int) -> bool:
        return 4 * (cut - self.start) >= self.room.limit

    def _is_in_atomic_block(self, position: int) -> bool:
        blocks = self.document.blocks_in(position, position + 1)
        return bool(blocks) and blocks[0].kind.is_atomic

    def _lead_in(self, atomic: Unit) -> int:
        """Where the chunk of a block that is over the limit starts."""
        bindings = Bindings(self.document, self.plan, self.body, self._cut + 1)
        if atomic.atom is not Atom.DATA_URI:
            for bond in bindings.across(self._cut):
                if bond.end == atomic.end and not bindings.enters_container(bond.start, self._cut):
                    return bond.start
        return self._cut

    def _among_headings(self, stop: int, block_end: int) -> Boundary:
        """The headings leave no room for their first block, so some or all of them go ahead alone.

        `block_end` is that block's end if it has to stay whole, and else 0.
        """
        outline, start, body = self.outline, self.start, self.body
        later = outline.headings[outline.index_from(start + 1) : outline.index_from(min(body, stop + 1))]
        later = [heading for heading in later if heading.before > start]
        for heading in later:
            if 0 < block_end - heading.start <= self.room.limit:
                return Boundary(heading.before, grains.PARAGRAPH)
        headings_end = trim(self.document.view, body)
        if headings_end <= stop and (block_end or not later):
            return Boundary(headings_end, grains.PARAGRAPH)
        if later:
            return Boundary(later[-1].before, grains.PARAGRAPH)
        # One heading is over the limit, and is cut like a paragraph.
        return Search(outline, self.plan, self.room, start, start, min(self.high, body)).before(stop)
