"""A text with its blocks, and what else is known about all of it."""

from __future__ import annotations

from bisect import bisect_right
from sys import maxsize
from typing import Final

from chunkana._native import i64, mypyc_attr
from chunkana._scan import kinds
from chunkana._scan.blocks import Block, Container
from chunkana._scan.kinds import Kind
from chunkana._scan.links import defined_label
from chunkana._scan.text import unify_line_ends
from chunkana.limits import MAX_LINK_LABELS

NO_LABELS: Final[set[str]] = set()
NO_VERDICTS: Final[dict[int, Verdict]] = {}
_NEARBY: Final = 8  # blocks


class Verdict:
    """What the whole document shows a line to be, whatever it looks like."""

    def __init__(self, kind: Kind, last_line: int, level: int = 0, title: str = "") -> None:
        self.kind = kind
        self.last_line = last_line  # if it takes more lines
        self.level = level
        self.title = title


@mypyc_attr(acyclic=True, free_list_len=1)
class Document:
    """A text, or the part of a stream that is held, with its blocks.

    `view` is the text with unified line ends. A position is an index into both, and plus `offset` into the stream.
    """

    def __init__(self, text: str, start: int) -> None:
        self.text = text
        self.view = unify_line_ends(text)
        self.start = start  # of the body, after a BOM and front matter
        self.offset = 0
        self.last_line = 0  # the number of the line that the view ends in
        self.blocks: list[Block] = []
        self.labels = NO_LABELS  # those that a definition gives an address, as `[text][label]` needs
        self.verdicts = NO_VERDICTS  # by line
        self.pages: list[tuple[int, int]] | None = None  # the start and number of each
        self._near: i64 = 0  # the block that is likely to be asked for next

    def first_line(self) -> int:
        return 1 + self.view.count("\n", 0, self.start) if self.start else 1

    def learn_labels(self, blocks: list[Block]) -> None:
        for block in blocks:
            if block.kind is kinds.DEFINITION and len(self.labels) < MAX_LINK_LABELS:
                self.labels = self.labels or set()
                self.labels.add(defined_label(self.view, block.text_start))

    def index_at(self, position: int) -> int:
        """The index of the first block that ends after `position`."""
        blocks, near = self.blocks, self._near
        low: i64 = 0
        high: i64 = len(blocks)
        # Most questions are about the same place as the one before, or a little further on.
        if not near or (near <= high and blocks[near - 1].end <= position):
            if near == high or position < blocks[near].end:
                return near
            low = near + 1
            if near + _NEARBY < high and position < blocks[near + _NEARBY].end:
                high = near + _NEARBY
        elif near <= high:
            high = near - 1
            if near > _NEARBY and blocks[near - _NEARBY].end <= position:
                low = near - _NEARBY
        while low < high:
            middle = (low + high) >> 1
            if blocks[middle].end <= position:
                low = middle + 1
            else:
                high = middle
        self._near = low
        return low

    def page_at(self, position: int) -> int:
        pages = self.pages or [(0, 0)]
        return pages[bisect_right(pages, (position, maxsize)) - 1][1]

    def blocks_in(self, start: int, end: int) -> list[Block]:
        """The blocks that overlap `start:end`."""
        blocks = self.blocks
        first = last = self.index_at(start)
        count = len(blocks)
        while last < count and blocks[last].start < end:
            last += 1
        self._near = last
        return blocks[first:last]

    def append(self, text: str) -> None:
        is_unified = self.view is self.text and text.find("\r") < 0
        self.text += text
        self.view = self.text if is_unified else self.view + unify_line_ends(text)

    def forget(self, distance: int) -> None:
        """Drop the first `distance` characters, which must end between blocks. All positions move."""
        is_unified = self.view is self.text
        self.text = self.text[distance:]
        self.view = self.text if is_unified else self.view[distance:]
        self.start -= distance
        self.offset += distance
        del self.blocks[: self.index_at(distance)]
        moved: set[Container] = set()
        for block in self.blocks:
            block.start -= distance
            block.text_start -= distance
            block.head_end -= distance
            block.end -= distance
            block.spans = None
            container = block.container
            while container is not None and container not in moved:
                moved.add(container)
                container.start -= distance
                container.end -= distance
                container = container.parent
