"""What the scanner finds. Every non-blank character of a document's body is in exactly one block."""

from __future__ import annotations

from chunkana._native import i64, mypyc_attr
from chunkana._scan import kinds
from chunkana._scan.kinds import ContainerKind, Kind
from chunkana._scan.spans import Span
from chunkana._scan.text import run_end


@mypyc_attr(acyclic=True, free_list_len=1)
class Container:
    """A range of whole blocks. `indent` is the indentation that a line needs to go on in it."""

    def __init__(self, kind: ContainerKind, start: i64, parent: Container | None, indent: i64) -> None:
        self.kind = kind
        self.start = start
        self.end = start
        self.parent = parent
        self.indent = indent
        self.has_closer = False  # of an admonition
        self.is_numbered = False  # of an item
        self.fence = ""  # that opened an admonition
        self.outer_list: Container | None = None  # the outermost list around it
        self.hides_headings = kind is not kinds.ADMONITION  # one in a list, quote or body is not of the outline
        if parent is not None:
            self.outer_list = parent if parent.outer_list is None and parent.kind is kinds.LIST else parent.outer_list
            self.hides_headings = self.hides_headings or parent.hides_headings


@mypyc_attr(acyclic=True, free_list_len=1)
class Block:
    """It starts with its line, container marks included, and ends with its last non-blank character."""

    def __init__(self, kind: Kind, start: i64, text_start: i64, end: i64, line: i64, container: Container | None):
        self.kind = kind
        self.start = start
        self.text_start = text_start  # after indentation and container marks
        self.end = end
        self.line = line
        self.container = container
        self.head_end = end  # of its first line, a table's header rows, or a heading without its underline
        self.level = 0  # of a heading
        self.header = ""  # the rows of the table on the page before, if this one goes on from it
        self.language = ""  # of a fence
        self.end_line = line  # of a fence
        self.is_closed = True  # of a fence
        self.continues = False  # it is a further piece of the block before, which was too long to hold at once
        self.spans: list[Span] | None = None  # its inline markup, once that has been read

    def is_outline_heading(self) -> bool:
        return self.kind is kinds.HEADING and (self.container is None or not self.container.hides_headings)

    def fence_marks(self, view: str, most: int = 0) -> str:
        """The backticks or tildes that open a fence, or the first `most` of them."""
        stop = self.end
        if 0 < most < stop - self.text_start:
            stop = self.text_start + most
        return view[self.text_start : run_end(view, self.text_start, stop)]

    def outer_list(self) -> Container | None:
        return None if self.container is None else self.container.outer_list
