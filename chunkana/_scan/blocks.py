"""What the scanner finds. Every non-blank character of a document's body is in exactly one block."""

from __future__ import annotations

from bisect import bisect_right
from sys import maxsize
from typing import Final

from chunkana._native import mypyc_attr
from chunkana._scan import kinds
from chunkana._scan.kinds import ContainerKind, Kind
from chunkana._scan.links import defined_label
from chunkana._scan.spans import Span
from chunkana._scan.text import unify_line_ends
from chunkana.limits import MAX_LINK_LABELS

NO_LABELS: Final[set[str]] = set()
NO_VERDICTS: Final[dict[int, Verdict]] = {}


@mypyc_attr(acyclic=True, free_list_len=1)
class Container:
    """A range of whole blocks. `indent` is the indentation that a line needs to go on in it."""

    def __init__(self, kind: ContainerKind, start: int, parent: Container | None, indent: int) -> None:
        self.kind = kind
        self.start = start
        self.end = start
        self.parent = parent
        self.indent = indent
        self.has_closer = False  # of an admonition
        self.fence = ""  # that opened an admonition
        self.outer_list: Container | None = None  # the outermost list around it
        self.hides_headings = kind is not kinds.ADMONITION  # one in a list, quote or body is not of the outline
        if parent is not None:
            self.outer_list = parent if parent.outer_list is None and parent.kind is kinds.LIST else parent.outer_list
            self.hides_headings = self.hides_headings or parent.hides_headings


@mypyc_attr(acyclic=True, free_list_len=1)
class Block:
    """It starts with its line, container marks included, and ends with its last non-blank character."""

    def __init__(self, kind: Kind, start: int, text_start: int, end: int, line: int, container: Container | None):
        self.kind = kind
        self.start = start
        self.text_start = text_start  # after indentation and container marks
        self.end = end
        self.line = line
        self.container = container
        self.head_end = start  # of an opening fence, a table's header rows, or a heading without its underline
        self.level = 0  # of a heading
        self.header = ""  # the rows of the table on the page before, if this one goes on from it
        self.language = ""  # of a fence
        self.is_closed = True  # of a fence
        self.continues = False  # it is a further piece of the block before, which was too long to hold at once
        self.spans: list[Span] | None = None  # its inline markup, once that has been read

    def is_outline_heading(self) -> bool:
        return self.kind is kinds.HEADING and (self.container is None or not self.container.hides_headings)

    def outer_list(self) -> Container | None:
        return None if self.container is None else self.container.outer_list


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
        self.blocks: list[Block] = []
        self.labels = NO_LABELS  # those that a definition gives an address, as `[text][label]` needs
        self.verdicts = NO_VERDICTS  # by line
        self.pages: list[tuple[int, int]] | None = None  # the start and number of each
        self._near = 0  # the block that is likely to be asked for next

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
        low, high = 0, len(blocks)
        if not near or (near <= high and blocks[near - 1].end <= position):
            if near == high or position < blocks[near].end:
                return near
            low = near
        while low < high:
            middle = (low + high) >> 1
            if blocks[middle].end <= position:
                low = middle + 1
            else:
                high = middle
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
