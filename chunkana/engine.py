"""The engine: it chooses where one chunk ends, given where it starts. It knows ranges, not syntax.

It works in characters and reads at most LOOK_AHEAD limits past the start. A cut is never revisited.
"""

from dataclasses import dataclass

from chunkana.bindings import table_group_across
from chunkana.boundaries import LOOK_AHEAD, Room, Search
from chunkana.chunk import FINENESS, ChunkType
from chunkana.rules import Rules
from chunkana.sections import Section
from chunkana.syntax.layout import ROOT, Heading, Layout
from chunkana.syntax.units import next_start

# Where a chunk ends, the index of the section in which the next starts, how fine the cut is, and why it is oversize.
Cut = tuple[int, int, ChunkType, str | None]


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
                # A filling strategy goes on into a section that has to be cut anyway.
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
        """Whether section `index` may join a chunk that starts in section `first`: the policy, then kinship."""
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
        limit, rest = room.limit, section_end - start
        body = next_start(self.layout.view, heading.end, limit // 2) if start < heading.end else start
        search = Search(self.layout, self.rules, room, start, body, start + min(rest, LOOK_AHEAD * limit))
        early = None
        if rest <= 2 * limit and not self.rules.strategy.fills:
            # Two even chunks are found more often than a full one and a scrap.
            early = search.short_of_limit(start + rest // 2 + limit // 16, section_end)
            if early and early[1] == "paragraph":
                return early[0], index, "paragraph", None
        end, grain, oversize_reason = search.before(start + limit)
        if end >= section_end:
            return end, index + 1, "section", oversize_reason
        if not early and section_end - end < room.minimum:
            early = search.short_of_limit(section_end - room.minimum - 2, section_end)
        if early and not oversize_reason and FINENESS[early[1]] <= FINENESS[grain]:
            end, grain, _ = early
        return end, index, grain, oversize_reason
