"""How each part of a chunk is to be read when it is cleaned."""

import re
from enum import Enum
from typing import Final

from chunkana._scan import kinds
from chunkana._scan.blocks import Block, Document
from chunkana._scan.inline import spans_of
from chunkana._scan.spans import Markup, Span, span_across
from chunkana._scan.text import trim

_ATTRIBUTES: Final = re.compile(r"\{(?::|/\*)? *+[#.]\w[^{}]*+\}")  # `{#id}`, `{: .wide}` or `{/* #id */}`


class Reading(Enum):
    """The values are stored with chunks."""

    PROSE = "prose"
    TABLE = "table"
    HTML_TABLE = "html_table"
    LITERAL = "literal"
    UNSEEN = "unseen"


class Region:
    def __init__(self, start: int, end: int, reading: Reading) -> None:
        self.start = start
        self.end = end
        self.reading = reading


def find_regions(document: Document, start: int, end: int) -> list[Region]:
    """The regions of `start:end`, counted from `start`. The last one ends with the range."""
    finder = _Finder(document, start, end)
    for block in document.blocks_in(start, end):
        finder.add_block(block)
    return finder.regions


def reads_alone(view: str, blocks: list[Block], start: int, end: int) -> bool:
    """Whether a range has the same blocks when it is scanned without the rest of its document."""
    first, last = blocks[0], blocks[-1]
    if first.start != start or last.end != end or first.continues:
        return False
    # Indentation means something else outside the container that the range starts in.
    return first.container is None or not (view[start].isspace() or view[start] == ">")


def attributes_start(view: str, start: int, end: int) -> int:
    """Where a heading's text ends, if attributes follow it, or else `end`."""
    brace = view.rfind("{", start, end) if end > start and view[end - 1] == "}" else -1
    if brace < 0 or _ATTRIBUTES.fullmatch(view, brace, end) is None or not view[start:brace].strip("# "):
        return end
    return trim(view, brace)


class _Finder:
    def __init__(self, document: Document, start: int, end: int) -> None:
        self.document = document
        self.view = document.view
        self.start = start
        self.end = end
        self.regions: list[Region] = []

    def add_block(self, block: Block) -> None:
        view, kind, start, end = self.view, block.kind, block.text_start, block.end
        if block.kind.is_code or kind is kinds.MATH or start >= end:
            self._add(block.start, end, Reading.LITERAL)
        elif kind is kinds.DEFINITION:
            self._add(start, end, Reading.UNSEEN)
        elif kind is kinds.TABLE:
            header_end = view.find("\n", start)
            self._add_text(block, start, header_end, Reading.TABLE)
            self._add(header_end, min(end, block.head_end), Reading.UNSEEN)
            self._add_text(block, block.head_end, end, Reading.TABLE)
        elif kind is kinds.HEADING:
            attributes = attributes_start(view, start, block.head_end)
            self._add_text(block, start, attributes, Reading.PROSE)
            self._add(attributes, block.head_end, Reading.UNSEEN)
            self._add(block.head_end, end, Reading.LITERAL)
        else:
            self._add_text(block, start, end, Reading.HTML_TABLE if kind is kinds.HTML_TABLE else Reading.PROSE)

    def _add_text(self, block: Block, start: int, end: int, reading: Reading) -> None:
        is_cut = start < self.start < end or start < self.end < end
        if is_cut and not (block.kind is kinds.TABLE and self._is_between_lines()):
            self._add_around(spans_of(self.document, block), start, end, reading)
        else:
            self._add(start, end, reading)

    def _is_between_lines(self) -> bool:
        view = self.view
        return view[self.start - 1] == "\n" and (self.end == len(view) or view[self.end] == "\n")

    def _add_around(self, spans: list[Span] | None, start: int, end: int, reading: Reading) -> None:
        """Half a span can't be read again, so its parts become regions."""
        for edge in (self.start, self.end):
            span = span_across(spans, edge) if spans is not None and start < edge < end else None
            if span is None or (span.kind is Markup.COMPONENT and not span.payload_end):
                continue
            self._add(start, span.start, reading)
            if span.kind is Markup.CODE or span.kind is Markup.MATH or span.kind is Markup.ENTITY:
                self._add(span.start, span.end, Reading.LITERAL)
            else:
                inside = Reading.LITERAL if span.kind is Markup.HTML_CODE else reading
                self._add(span.start, span.text_start, Reading.UNSEEN)
                self._add_around(span.inner, span.text_start, span.text_end, inside)
                self._add(span.text_end, span.end, Reading.UNSEEN)
            start = span.end
        self._add(start, end, reading)

    def _add(self, start: int, end: int, reading: Reading) -> None:
        start, end = max(start, self.start), min(end, self.end)
        if start < end:
            self.regions.append(Region(start - self.start, end - self.start, reading))
