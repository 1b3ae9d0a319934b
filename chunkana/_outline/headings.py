"""The tree of headings, and the place of a range in it."""

from __future__ import annotations

from typing import Final

from chunkana._native import mypyc_attr
from chunkana._scan import kinds
from chunkana._scan.blocks import Container
from chunkana._scan.document import Document
from chunkana._scan.pages import MOST_BETWEEN_PAGES
from chunkana._scan.text import skip_space
from chunkana._scan.titles import heading_title
from chunkana.limits import MAX_TITLE


@mypyc_attr(acyclic=True, free_list_len=1)
class Heading:
    def __init__(self, level: int, title: str, parent: Heading | None) -> None:
        self.level = level
        self.title = title
        self.parent = parent
        self.depth: int = 0 if parent is None else parent.depth + 1
        self.start = 0  # with any targets that name it
        self.targets_length = 0
        self.end = 0
        self.line = 0
        self.before = 0  # the end of the text before it
        self.body = 0  # the first non-blank character after it
        self.container: Container | None = None  # an admonition
        self.anchor = ""  # once `add_anchors` has run

    def path(self) -> list[str]:
        """The titles from the outermost heading down to this one."""
        if self.parent is None:
            return []
        titles = self.parent.path()
        titles.append(self.title)
        return titles

    def title_at(self, level: int) -> str:
        """That of the heading of a level on its path, or an empty string."""
        heading = self
        while heading.level > level:
            heading = heading.parent or ROOT
        return heading.title if heading.level == level else ""

    def lineage(self) -> list[Heading]:
        """The headings from the outermost one down to this one."""
        return [] if self.parent is None else [*self.parent.lineage(), self]


def path_text(path: list[str]) -> str:
    return "/" + "/".join(path)


ROOT: Final = Heading(0, "", None)  # stands above the first heading


@mypyc_attr(acyclic=True, free_list_len=1)
class Place:
    """Where a range stands among the headings."""

    def __init__(self, owner: Heading, is_before_headings: bool) -> None:
        self.owner = owner  # the deepest section that holds all its text
        self.is_before_headings = is_before_headings
        self.shown = 0  # how many of the last titles of the owner's path are in the range
        self.others: list[str] | None = None  # the titles of its other headings


@mypyc_attr(acyclic=True, free_list_len=1)
class Outline:
    def __init__(self, document: Document, strips_block_ids: bool) -> None:
        self.document = document
        self.headings: list[Heading] = []
        self._strips_block_ids = strips_block_ids
        self._near = 0  # the heading that is likely to be asked for next

    def start_under(self, above: list[tuple[int, str]]) -> None:
        """For a piece of a document: the level and title of each heading that it stands under, or opens with."""
        document = self.document
        first = document.blocks[0] if document.blocks else None
        shown = heading_title(document.view, first, document.labels, False) if first and first.level else None
        for level, title in above:  # a record tells levels only down to h3, so 4 may stand for a deeper one
            if title == shown and first is not None and level >= min(first.level, 4):
                return
            heading = Heading(level, title, self.headings[-1] if self.headings else ROOT)
            heading.start = heading.end = heading.before = heading.body = -1
            self.headings.append(heading)

    def add(self, first: int) -> None:
        """Take in the document's blocks from index `first` on."""
        blocks = self.document.blocks
        for index in range(first, len(blocks)):
            if blocks[index].level and blocks[index].is_outline_heading():
                self._add_heading(index)
                if self.document.pages or self.document.verdicts:
                    self._pass_furniture(index)

    def _pass_furniture(self, index: int) -> None:
        """A heading at the foot of a page belongs with the text on the next."""
        blocks, heading = self.document.blocks, self.headings[-1]
        for block in blocks[index + 1 : index + MOST_BETWEEN_PAGES]:
            if not block.kind.is_furniture:
                return
            heading.end, heading.body = block.end, skip_space(self.document.view, block.end)

    def _add_heading(self, index: int) -> None:
        view, blocks = self.document.view, self.document.blocks
        block = blocks[index]
        while index and blocks[index - 1].kind is kinds.TARGET:
            index -= 1
        before = int(blocks[index - 1].end) if index else self.document.start
        parent = self.headings[-1] if self.headings else ROOT
        while parent.level >= block.level:
            parent = parent.parent or ROOT
        verdict = self.document.verdicts.get(block.line) if self.document.verdicts else None
        if verdict is None:
            title = heading_title(view, block, self.document.labels, self._strips_block_ids)
        else:
            title = verdict.title[:MAX_TITLE]
        heading = Heading(block.level, title, parent)
        heading.start, heading.end, heading.line = blocks[index].start, block.end, block.line
        heading.targets_length = block.start - heading.start
        heading.before, heading.body, heading.container = before, skip_space(view, block.end), block.container
        self.headings.append(heading)

    def index_from(self, position: int) -> int:
        """The index of the first heading that starts at or after `position`."""
        headings, near = self.headings, self._near
        low, high = 0, len(headings)
        if 0 < near <= high and headings[near - 1].start < position:
            low, high = near, near if near == high or headings[near].start >= position else high
        while low < high:
            middle = (low + high) >> 1
            if headings[middle].start < position:
                low = middle + 1
            else:
                high = middle
        return low

    def place(self, start: int, end: int) -> Place:
        headings = self.headings
        first = last = self.index_from(start)
        while last < len(headings) and headings[last].start < end:
            last += 1
        self._near = last
        place = Place(self._owner(first, last, start, end), last == 0)
        heading = place.owner
        while heading.start >= start and heading.parent is not None:
            place.shown += 1
            heading = heading.parent
        if last - first > place.shown:
            lineage = place.owner.lineage()
            place.others = [other.title for other in headings[first:last] if other not in lineage]
        return place

    def _owner(self, first: int, last: int, start: int, end: int) -> Heading:
        """The deepest section that holds all the text that is no heading, or else the last heading."""
        owner: Heading | None = None
        above, text_start = self.headings[first - 1] if first else ROOT, start
        for index in range(first, last):
            heading = self.headings[index]
            if text_start < heading.start:
                owner = above if owner is None else _common(owner, above)
            above, text_start = heading, heading.body
        if owner is None:
            return above
        return _common(owner, above) if text_start < end else owner

    def forget(self, distance: int, in_use: list[Heading]) -> None:
        """Follow `Document.forget`. The last heading before the text that is held stays, and all those `in_use`."""
        del self.headings[: max(0, self.index_from(distance) - 1)]
        for heading in {above for kept in self.headings + in_use for above in kept.lineage()}:
            heading.start -= distance
            heading.end -= distance
            heading.before -= distance
            heading.body -= distance


def _common(first: Heading, second: Heading) -> Heading:
    while first is not second:
        if second.level >= first.level:
            second = second.parent or ROOT
        else:
            first = first.parent or ROOT
    return first
