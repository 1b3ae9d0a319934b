"""How each part of a chunk is to be read when it is cleaned."""

from enum import Enum

from chunkana._native import mypyc_attr
from chunkana._scan import kinds
from chunkana._scan.blocks import Block
from chunkana._scan.document import Document
from chunkana._scan.inline import spans_of
from chunkana._scan.pages import across_page_break, is_torn
from chunkana._scan.sites import DRAWING_LANGUAGE, attributes_start
from chunkana._scan.spans import Markup, Span, span_across
from chunkana._scan.tables import GRID_BORDER, is_delimiter_row
from chunkana._scan.text import line_end


class Reading(Enum):
    """The values are stored with chunks."""

    PROSE = "prose"
    TABLE = "table"
    HTML_TABLE = "html_table"
    LITERAL = "literal"
    UNSEEN = "unseen"


@mypyc_attr(acyclic=True, free_list_len=1)
class Region:
    def __init__(self, start: int, end: int, reading: Reading) -> None:
        self.start = start
        self.end = end
        self.reading = reading


def find_regions(document: Document, start: int, end: int) -> list[Region]:
    """The regions of `start:end`, counted from `start`. The last one ends with the range."""
    finder = _Finder(document, start, end)
    blocks, index = document.blocks_in(start, end), 0
    while index < len(blocks):
        finder.add_block(blocks[index])
        index += 1
        if index < len(blocks) and blocks[index].kind.is_between_pages:
            rest = across_page_break(document.view, blocks, index - 1, 1)
            if rest > 0 and is_torn(document.view, blocks[index - 1], blocks[rest]):
                finder.add_gap(blocks[index - 1].end, blocks[rest].start - 1)
                index = rest
    return finder.regions


def reads_alone(document: Document, blocks: list[Block], start: int, end: int) -> bool:
    """Whether a range has the same blocks when it is scanned without the rest of its document."""
    view, first, last = document.view, blocks[0], blocks[-1]
    if first.start != start or last.end != end or first.continues or document.verdicts:
        return False
    may_be_script = view[start] == "e" and view.startswith("export", start)  # MDX's, if it opens a text
    if first.kind is kinds.SCRIPT or last.kind is kinds.TARGET or may_be_script or _is_in_fenced_admonition(first):
        return False  # what stands above or below it decides
    # Indentation means something else outside the container that the range starts in.
    return first.container is None or not (view[start].isspace() or view[start] == ">")


def _is_in_fenced_admonition(block: Block) -> bool:
    container = block.container
    while container is not None and not container.fence:
        container = container.parent
    return container is not None


@mypyc_attr(acyclic=True, free_list_len=1)
class _Finder:
    def __init__(self, document: Document, start: int, end: int) -> None:
        self.document = document
        self.view = document.view
        self.start = start
        self.end = end
        self.regions: list[Region] = []

    def add_block(self, block: Block) -> None:
        view, kind, start, end = self.view, block.kind, block.text_start, block.end
        if kind.is_unseen or block.language == DRAWING_LANGUAGE:
            self._add(start, end, Reading.UNSEEN)
        elif kind.is_code or kind is kinds.MATH or start >= end:
            self._add(block.start, end, Reading.LITERAL)
        elif kind is kinds.TABLE or kind is kinds.LOOSE_TABLE:
            self._add_rows(block)
        elif kind is kinds.HEADING:
            attributes = attributes_start(view, start, block.head_end)
            self._add_text(block, start, attributes, Reading.PROSE)
            self._add(attributes, block.head_end, Reading.UNSEEN)
            self._add(block.head_end, end, Reading.LITERAL)
        else:
            self._add_text(block, start, end, Reading.HTML_TABLE if kind is kinds.HTML_TABLE else Reading.PROSE)

    def add_gap(self, start: int, end: int) -> None:
        self._add(start, end, Reading.UNSEEN)

    def _add_rows(self, table: Block) -> None:
        """Without the delimiter row, or a grid's borders."""
        view, start = self.view, table.text_start
        if view[start] == "+":
            low = max(start, self.start)
            rules = [found.span() for found in GRID_BORDER.finditer(view, low, min(table.end + 1, self.end))]
        else:
            second = line_end(view, start)
            end = min(table.end, line_end(view, second + 1))
            row = view[second:end].lstrip("\n> \t")
            rules = [(second, end)] if is_delimiter_row(row, 0, len(row)) else []
        for rule_start, rule_end in rules:
            self._add_text(table, start, rule_start, Reading.TABLE)
            self._add(rule_start, rule_end, Reading.UNSEEN)
            start = rule_end
        self._add_text(table, start, table.end, Reading.TABLE)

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
