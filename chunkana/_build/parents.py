"""Parents for small-to-big retrieval: sections that fit a limit, and even windows of those that don't."""

from chunkana._build.branches import Branch, grow_branches
from chunkana._cut.cuts import Cut
from chunkana._cut.cutter import Cutter


def group_under_parents(cutter: Cutter, cuts: list[Cut], limit: int) -> list[Branch]:
    """The outermost parents, and the leaves that have none. Every parent has at least two children."""
    if len(cuts) < 2:
        return [Branch(cut.place.owner, 0) for cut in cuts]
    return _Grouper(cutter, cuts, limit).outermost(grow_branches(cuts))


class _Grouper:
    def __init__(self, cutter: Cutter, cuts: list[Cut], limit: int) -> None:
        self.outline = cutter.outline
        self.cuts = cuts
        self.limit = limit
        self.fixed = cutter.plan.options.scale.fixed
        # Where each cut starts and ends in the limit's unit. A character between two cuts is at most one token.
        self.starts: list[int] = []
        self.ends: list[int] = []
        size, position = 0, cuts[0].start
        for cut in cuts:
            size += cut.start - position
            self.starts.append(size)
            size, position = size + cut.size - self.fixed, cut.end
            self.ends.append(size)

    def outermost(self, section: Branch) -> list[Branch]:
        members: list[Branch] = []
        for child in section.children:
            if child.children:
                members += self.outermost(child)
            else:
                members.append(child)
        if len(members) < 2:
            return members
        if self._size(section.first, section.last) <= self.limit:
            section.children = members
            return [section]
        return self._with_strays_taken_in(self._with_windows(members))

    def _with_windows(self, members: list[Branch]) -> list[Branch]:
        grouped: list[Branch] = []
        leaves: list[Branch] = []
        for member in members:
            if member.children:
                grouped += self._even_windows(leaves)
                grouped.append(member)
                leaves = []
            else:
                leaves.append(member)
        return grouped + self._even_windows(leaves)

    def _even_windows(self, leaves: list[Branch]) -> list[Branch]:
        """As few windows as the limit allows, each as small as that number allows."""
        if len(leaves) < 2:
            return leaves
        count, low, high = len(self._window_starts(leaves, self.limit)), 0, self.limit
        while count > 1 and low < high:
            middle = (low + high) >> 1
            if len(self._window_starts(leaves, middle)) > count:
                low = middle + 1
            else:
                high = middle
        starts = [*self._window_starts(leaves, high), len(leaves)]
        return [self._parent(leaves[starts[index] : starts[index + 1]]) for index in range(len(starts) - 1)]

    def _window_starts(self, leaves: list[Branch], limit: int) -> list[int]:
        starts = [0]
        for index in range(1, len(leaves)):
            if self._size(leaves[starts[-1]].first, leaves[index].last) > limit:
                starts.append(index)
        return starts

    def _with_strays_taken_in(self, members: list[Branch]) -> list[Branch]:
        """A leaf that is still alone shares a parent with a neighbour: the next, which it may introduce, if it can."""
        grouped: list[Branch] = []
        index = 0
        while index < len(members):
            member = members[index]
            index += 1
            if not member.children:
                if index < len(members) and self._size(member.first, members[index].last) <= self.limit:
                    member = self._parent([member, members[index]])
                    index += 1
                elif grouped and self._size(grouped[-1].first, member.last) <= self.limit:
                    member = self._parent([grouped.pop(), member])
            grouped.append(member)
        return grouped

    def _parent(self, children: list[Branch]) -> Branch:
        if len(children) == 1:
            return children[0]
        first, last = children[0].first, children[-1].last
        parent = Branch(self.outline.place(self.cuts[first].start, self.cuts[last].end).owner, first)
        parent.last, parent.children = last, children
        return parent

    def _size(self, first: int, last: int) -> int:
        """A parent has the context of its first leaf."""
        return max(self.fixed, self.cuts[first].front_size) + self.ends[last] - self.starts[first]
