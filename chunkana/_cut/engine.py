"""The engine: it chooses where one chunk ends, given where it starts.

It works in characters and reads at most LOOK_AHEAD limits past the start. A cut is never revisited.
"""

from chunkana._cut.boundaries import LOOK_AHEAD, Boundary, Search
from chunkana._cut.gauge import Room
from chunkana._cut.plan import Plan
from chunkana._cut.sections import Section
from chunkana._cut.table_groups import table_group_across
from chunkana._native import mypyc_attr
from chunkana._outline.headings import ROOT, Outline
from chunkana._scan import grains
from chunkana._scan.text import next_start


@mypyc_attr(acyclic=True, free_list_len=1)
class Engine:
    def __init__(self, outline: Outline, plan: Plan) -> None:
        self.outline = outline
        self.plan = plan
        above = outline.index_from(0)
        self.sections = [Section(outline.document.start, outline.headings[above - 1] if above else ROOT)]

    def boundary(self, start: int, first: int, room: Room) -> Boundary:
        """End the chunk that begins at `start`, in the section with index `first`."""
        sections = self.sections
        if sections[first].end - start > room.limit:
            return self._cut_section(start, first, room)
        index = first + 1
        while index < len(sections) and sections[index].end - start <= room.limit:
            if not self._joins(start, first, index, room):
                return self._before_section(index)
            index += 1
        if index < len(sections) and self._goes_on_into(start, first, index, room):
            boundary = self._cut_section(start, index, room)
            if boundary.end > sections[index].last.body and boundary.oversize is None:
                return boundary
        return self._before_section(index)

    def _before_section(self, index: int) -> Boundary:
        boundary = Boundary(self.sections[index - 1].end, grains.SECTION)
        boundary.next_section = index
        return boundary

    def _joins(self, start: int, first: int, index: int, room: Room) -> bool:
        """Whether a section that fits joins the chunk."""
        section, plan = self.sections[index], self.plan
        if not self._may_meet(first, section):
            return False
        if plan.strategy.fills:
            return True
        is_small = self.sections[index - 1].end - start < room.minimum
        if (is_small or section.end - section.start < room.minimum) and self._is_kin(start, first, index, is_small):
            return True
        return table_group_across(self.outline.document, plan, section.start, start, section.end) is not None

    def _goes_on_into(self, start: int, first: int, index: int, room: Room) -> bool:
        """Under a strategy that fills, a small chunk goes on into a section that has to be cut anyway."""
        section = self.sections[index]
        return (
            self.plan.strategy.fills
            and self.sections[index - 1].end - start < room.minimum
            and section.end - section.start > room.limit
            and self._may_meet(first, section)
        )

    def _may_meet(self, first: int, section: Section) -> bool:
        """What keeps sections apart under any strategy."""
        is_preamble = self.sections[first].last is ROOT and self.plan.has_preamble
        return section.top.level > self.plan.options.split_level and not (is_preamble or section.starts_chunk)

    def _is_kin(self, start: int, first: int, index: int, is_small: bool) -> bool:
        """A section joins only its parent or an earlier sibling, and the tail of a cut one only its own parent."""
        opening, heading = self.sections[first], self.sections[index].top
        is_tail = start > min(opening.start, opening.top.start) and opening.last is not ROOT
        if heading.level <= self.plan.strategy.starts_chunk_level:
            is_introduction = index == first + 1 and opening.last.level <= 1 and not is_tail
            return is_small and is_introduction and heading.level > opening.last.level
        depth, anchor = heading.depth, (opening.last if is_tail else opening.top).depth
        return depth > anchor or (depth == anchor > 1 and not is_tail)

    def _cut_section(self, start: int, index: int, room: Room) -> Boundary:
        """The section doesn't fit in the rest of the chunk."""
        section = self.sections[index]
        body = start
        if start < section.last.end:
            body = next_start(self.outline.document.view, section.last.end, room.limit // 2)
        high = min(section.end, start + LOOK_AHEAD * room.limit)
        boundary = self._even_boundary(Search(self.outline, self.plan, room, start, body, high), section.end)
        if boundary.end >= section.end:
            boundary.end, boundary.grain, index = section.end, grains.SECTION, index + 1
        boundary.next_section = index
        return boundary

    def _even_boundary(self, search: Search, section_end: int) -> Boundary:
        """Two even chunks are found more often than a full one and a scrap."""
        room, start = search.room, search.start
        early = None
        if section_end - start <= 2 * room.limit and not self.plan.strategy.fills:
            past_middle = (start + section_end) // 2 + room.limit // 16  # since a search only goes back
            early = search.short_of_limit(past_middle, section_end)
            if early is not None and early.grain is grains.PARAGRAPH:
                return early
        full = search.before(start + room.limit)
        if full.end >= section_end or full.oversize is not None:
            return full
        if early is None and section_end - full.end < room.minimum:
            early = search.short_of_limit(section_end - room.minimum - 2, section_end)
        return early if early is not None and early.grain.fineness <= full.grain.fineness else full
