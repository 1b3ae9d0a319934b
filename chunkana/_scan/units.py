"""The nested units of text around one position, from the outermost container down to the character.

The engine asks only when a section has to be cut, and stops at the first unit that it can cut before,
so the inside of a paragraph is read only when it has to be.
"""

from collections.abc import Iterator
from enum import Enum

from chunkana._native import mypyc_attr
from chunkana._scan import grains, kinds
from chunkana._scan.blocks import Block, Container
from chunkana._scan.document import Document
from chunkana._scan.grains import Grain
from chunkana._scan.inline import spans_of
from chunkana._scan.labels import SPEAKER
from chunkana._scan.pages import MOST_BETWEEN_PAGES, across_page_break, is_torn
from chunkana._scan.prose import character_start, sentence_after
from chunkana._scan.spans import Markup, Span, span_at
from chunkana._scan.tables import HTML_ROW
from chunkana._scan.text import trim
from chunkana.limits import MAX_LEAD_IN


class Atom(Enum):
    """What must not be cut. The values are those of `oversize_reason`."""

    CODE = "code_block_integrity"
    TABLE = "table_integrity"
    MATH = "latex_integrity"
    DATA_URI = "data_uri"


@mypyc_attr(acyclic=True, free_list_len=1)
class Unit:
    def __init__(self, start: int, end: int, grain: Grain, atom: Atom | None = None) -> None:
        self.start = start
        self.end = end
        self.grain = grain  # of a cut at its edge
        self.atom = atom


def atom_of(block: Block) -> Atom | None:
    if not block.kind.is_atomic:
        return None
    return Atom.CODE if block.kind is kinds.FENCE else Atom.TABLE if block.kind.is_table else Atom.MATH


def file_unit(view: str, span: Span) -> Unit:
    """A link that carries a file, with any punctuation after it."""
    has_stop = span.end < len(view) and view[span.end] in ".,;"
    return Unit(span.start, span.end + int(has_stop), grains.FRAGMENT, Atom.DATA_URI)


def block_units(document: Document, at: int, low: int, high: int) -> list[Unit]:
    """The containers and the block that hold `at`, outermost first. Only `low:high` is read."""
    blocks, index = document.blocks, document.index_at(at)
    block = blocks[index]
    first = last = index
    while blocks[first].continues and blocks[first].start > low:
        first -= 1
    while last + 1 < len(blocks) and blocks[last + 1].continues and blocks[last].end < high:
        last += 1
    first, last = _with_torn_parts(document, first, last, low, high)
    atom = atom_of(block)
    start = blocks[first].start
    units = [Unit(max(low, start) if atom is None else start, blocks[last].end, grains.PARAGRAPH, atom)]
    marked = _with_marker_lines(blocks, first, last, low, high)
    if marked is not None:
        units.append(marked)
    container: Container | None = block.container
    while container is not None:
        units.append(Unit(container.start, container.end, grains.PARAGRAPH))
        container = container.parent
    units.reverse()
    return units


def _with_torn_parts(document: Document, first: int, last: int, low: int, high: int) -> tuple[int, int]:
    """A paragraph that a page break tears is one, with all that stands between its parts."""
    view, blocks = document.view, document.blocks
    above = first
    while (
        above > max(0, first - MOST_BETWEEN_PAGES) and blocks[above].kind.is_between_pages and blocks[above].start > low
    ):
        above -= 1
    if above < first:
        if _other_part(view, blocks, above, 1, low, high) < first:
            return first, last
        first = last = above
    while (other := _other_part(view, blocks, first, -1, low, high)) >= 0:
        first = other
    while (other := _other_part(view, blocks, last, 1, low, high)) >= 0:
        last = other
    return first, last


def _other_part(view: str, blocks: list[Block], index: int, step: int, low: int, high: int) -> int:
    other = across_page_break(view, blocks, index, step) if blocks[index].kind is kinds.PARAGRAPH else -1
    if other < 0 or blocks[other].end <= low or blocks[other].start >= high + MAX_LEAD_IN:
        return -1
    return other if is_torn(view, blocks[min(index, other)], blocks[max(index, other)]) else -1


def _with_marker_lines(blocks: list[Block], first: int, last: int, low: int, high: int) -> Unit | None:
    """A block together with the lines that only open or close something, which make no sense alone."""
    container, count = blocks[first].container, last - first

    while first and blocks[first].start > low and _is_glued(blocks[first - 1], blocks[first], container):
        first -= 1
    while last + 1 < len(blocks) and blocks[last].end < high and _is_glued(blocks[last], blocks[last + 1], container):
        last += 1
    return Unit(max(low, blocks[first].start), blocks[last].end, grains.PARAGRAPH) if last - first > count else None


def _is_glued(above: Block, below: Block, container: Container | None) -> bool:
    is_furniture = below.kind.is_furniture
    is_marker = above.kind is kinds.OPENER or below.kind is kinds.CLOSER or (is_furniture and not above.kind.is_atomic)
    return is_marker and above.container is container and below.container is container


def inner_units(document: Document, at: int, low: int, high: int, keeps_math: bool) -> Iterator[Unit]:
    """The units inside the block that holds `at`, which `low:high` must not reach beyond."""
    view, block = document.view, document.blocks[document.index_at(at)]
    prose = _Prose(view, at, low, high)
    if block.kind.is_atomic or block.kind.is_table:
        yield from _rows(prose, block)
    elif block.kind is not kinds.INDENTED_CODE:
        for piece in document.blocks_in(low, high):
            prose.spans.append(spans_of(document, piece))
        prose.keeps_math = keeps_math
        if view.find("\n", low, high) >= 0 and SPEAKER.match(view, block.text_start):
            yield prose.turn()
        yield prose.sentence()
    yield prose.line(
        grains.PARAGRAPH if block.kind is kinds.TABLE or block.kind is kinds.LOOSE_TABLE else grains.FRAGMENT
    )
    if block.kind is kinds.LOOSE_TABLE:  # it isn't atomic, so a file in a long row has to be found
        prose.spans.append(spans_of(document, block))
    yield prose.word()
    span = prose.span_at(at)
    if span is not None:
        yield file_unit(view, span) if span.carries_file() else Unit(span.start, span.end, grains.FRAGMENT)
        prose = _Prose(view, at, max(prose.low, span.start), min(prose.high, span.end))
        yield prose.line(grains.FRAGMENT)
        yield prose.word()


def character_unit(view: str, at: int, low: int) -> Unit:
    return Unit(character_start(view, low, at), at + 1, grains.FRAGMENT)


def _rows(prose: "_Prose", block: Block) -> list[Unit]:
    """A block's head stays with its first row, and a closing fence with the last line."""
    view, at, low, high = prose.view, prose.at, prose.low, prose.high
    if block.kind is kinds.HTML_TABLE:
        start, end = low, high
        rows = HTML_ROW.finditer(view, max(low, block.head_end), high)
        if low < block.head_end:
            next(rows, None)
        for row in rows:
            if row.start() > at:
                end = row.start()
                break
            start = row.start()
        prose.low, prose.high = start, trim(view, end)
        return [Unit(start, prose.high, grains.PARAGRAPH)]
    line_start = max(low, view.rfind("\n", low, at) + 1)
    if line_start <= block.head_end + 1 and block.kind is not kinds.MATH:
        return [Unit(low, trim(view, prose.line_end(min(high, block.head_end + 1))), grains.PARAGRAPH)]
    if block.kind is kinds.LOOSE_TABLE and view[block.text_start] == "+":  # a grid's row ends with its border
        closing = view.find("\n+", max(low, line_start - 1), high)
        opening = view.rfind("\n+", low, line_start)
        start = low if opening < 0 else prose.line_end(opening + 1) + 1
        return [Unit(start, high if closing < 0 else trim(view, prose.line_end(closing + 1)), grains.PARAGRAPH)]
    if block.kind is kinds.FENCE and block.is_closed and prose.line_end(at) >= block.end and line_start > low:
        return [Unit(max(low, view.rfind("\n", low, trim(view, line_start)) + 1), block.end, grains.FRAGMENT)]
    return []


class _Prose:
    """Each method finds the unit around `at` inside `low:high`, and narrows that range to it."""

    def __init__(self, view: str, at: int, low: int, high: int) -> None:
        self.view = view
        self.at = at
        self.low = low
        self.high = high
        self.spans: list[list[Span]] = []  # of each piece of the block
        self.keeps_math = False

    def turn(self) -> Unit:
        """In a transcript, the lines from one speaker's name to the next."""
        view = self.view
        start = view.rfind("\n", self.low, self.at)
        while start >= 0 and not (SPEAKER.match(view, start + 1) and self._may_cut(start + 1)):
            start = view.rfind("\n", self.low, start)
        end = self.line_end(self.at)
        while end < self.high and not (SPEAKER.match(view, end + 1) and self._may_cut(end)):
            end = self.line_end(end + 1)
        return self._narrow(max(self.low, start + 1), end, grains.SENTENCE)

    def sentence(self) -> Unit:
        view, at, low, high = self.view, self.at, self.low, self.high
        start, end = low, 0
        for position in range(at - 1, low - 1, -1):
            following = sentence_after(view, position, low, high)
            if following and self._may_cut(following):
                if following <= at:
                    start = following
                    break
                end = following  # `at` is a quotation mark after the stop
        position = at
        while not end and position < high:
            following = sentence_after(view, position, low, high)
            end = following if following and self._may_cut(following) else 0
            position += 1
        return self._narrow(start, end or high, grains.SENTENCE)

    def line(self, grain: Grain) -> Unit:
        view = self.view
        start = view.rfind("\n", self.low, self.at)
        while start >= 0 and not self._may_cut(start + 1):
            start = view.rfind("\n", self.low, start)
        end = self.line_end(self.at)
        while end < self.high and not self._may_cut(end):
            end = self.line_end(end + 1)
        return self._narrow(max(self.low, start + 1), end, grain)

    def word(self) -> Unit:
        start, end = self.at, self.at + 1
        while start > self.low and not (self._is_space(start - 1) and self._may_cut(start)):
            start -= 1
        while end < self.high and not (self._is_space(end) and self._may_cut(end)):
            end += 1
        return self._narrow(start, end, grains.FRAGMENT)

    def line_end(self, position: int) -> int:
        end = self.view.find("\n", position, self.high)
        return end if end >= 0 else self.high

    def span_at(self, position: int) -> Span | None:
        """The span here that a cut should stay out of."""
        for spans in self.spans:
            span = span_at(spans, position)
            if span is not None:
                is_loose_math = span.kind is Markup.MATH and not self.view.startswith("$$", span.start)
                return None if is_loose_math and not self.keeps_math else span
        return None

    def _may_cut(self, position: int) -> bool:
        span = self.span_at(position)
        return span is None or span.start == position

    def _is_space(self, position: int) -> bool:
        view = self.view
        return view[position].isspace() and view[position] != "\xa0" and view[position] != "\u202f"

    def _narrow(self, start: int, end: int, grain: Grain) -> Unit:
        self.low, self.high = start, max(self.at + 1, trim(self.view, end))
        return Unit(start, self.high, grain)
