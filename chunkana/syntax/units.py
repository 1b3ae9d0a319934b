"""The nested units of text around one position, from the block down to the character.

The engine asks only when a section has to be cut, and stops at the first unit it can cut before,
so the inside of a list or paragraph is read only when it has to be.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from functools import lru_cache

from chunkana.syntax.containers import MARKER, RULE
from chunkana.syntax.data_uris import find_data_uris
from chunkana.syntax.inline import spans
from chunkana.syntax.layout import START, AnyRange, Block, Layout, Range, line_end, range_at, trim
from chunkana.syntax.prose import SENTENCE_BREAK, character_start, follows_abbreviation

Unit = tuple[int, int, str]  # start, end, kind


class Break:
    """A pattern whose matches end where a unit starts, and begin where the one before it ends."""

    def __init__(self, pattern: str, reads: int = 0) -> None:
        self.reads = reads  # how far past its end a match looks
        self.next = re.compile(pattern, re.MULTILINE).search
        self.last = re.compile(f"(?s:.*){pattern}", re.MULTILINE).match


_CONTEXT = 72  # enough to read the marks at the start of a line
_BLOCK = Break(r"\n[ \t]*+\n(?=[ ]{0,3}\S)", 4)
_PARAGRAPH = Break(rf"\n(?:[ \t>]*+\n|(?=[ ]{{0,3}}(?:{RULE}|:::++[ \t]*+\S)))", _CONTEXT)
_QUOTE = Break(r"\n[ ]{0,3}+[^>\s].*+\n(?=[ ]{0,3}>)")
_SENTENCE = Break(SENTENCE_BREAK, 1)
_HTML_ROW = Break(r"(?i:</tr>)\s*+(?=(?i:<tr[\s>]))", 4)
_LINE = Break(r"\n")
_WORD = Break(r"[^\S\xa0\u202f]")
_BLANKS = re.compile(r"\s*+").match


def next_start(view: str, position: int, max_indent: int) -> int:
    """Where the text goes on after `position`: at a line's start, unless it is indented too far."""
    if view[position : position + 2] == "\n\n" and not view[position + 2 : position + 3].isspace():
        return position + 2
    start = _BLANKS(view, position).end()  # type: ignore[union-attr]
    if view[start - 1] == "\n" or start == len(view):
        return start
    line = view.rfind("\n", position - 1, start) + 1
    return line if line and start - line <= max_indent else start


def units_around(layout: Layout, at: int, low: int, high: int, with_math: bool) -> Iterator[Unit]:
    """The units that hold `at`, outermost first. Nothing outside `low:high` is read."""
    view = layout.view
    if boxes := layout.boxes:
        for box in boxes[bisect_left(boxes, low, key=START) : bisect_right(boxes, at, key=START)]:
            if at < box.end:
                yield box.start, box.end, "box"
    block, before, after = _locate(layout.blocks, at, low, high)
    run, run_before, run_after = _locate(layout.runs, at, low, high)
    if run:
        yield run.start, run.end, run.kind
        low, high = max(low, run.start), min(high, run.end)
    elif not block:
        low = before if before > run_before else run_before
        high = after if after < run_after else run_after
        low, high = _between(_BLOCK, view, at, low, high)
        yield low, high, "block"
    if run or not block:
        for start, end in _items_around(layout, at, low, high):
            yield start, end, "item"
            low, high = start, end
    if block:
        yield block.start, block.end, block.kind
        yield from _rows_around(view, block, at, max(low, block.start), min(high, block.end))
    else:
        low, high = _between(_PARAGRAPH, view, at, max(low, before), min(high, after))
        if quote := _QUOTE.last(view, low - 1, at + 4):
            low = quote.end() if quote.end() <= at else low
        if quote := _QUOTE.next(view, max(low, view.rfind("\n", low, at) + 1) - 1, high):
            high = trim(view, quote.end()) if quote.end() > at else high
        yield low, high, "paragraph"
        yield from _prose_around(layout, at, low, high, with_math)
    start = character_start(view, low, at)
    yield start, at + 1, "character"


def paragraph_before(layout: Layout, position: int, low: int, longest: int) -> int | None:
    """The start of the paragraph that ends right before `position`, if it is at most `longest`."""
    view = layout.view
    end = trim(view, position)
    if end <= low:
        return None
    block, before, _ = _locate(layout.blocks, end - 1, low, end)
    if block:
        return None
    found = _PARAGRAPH.last(view, max(before, end - longest - _CONTEXT), end)
    start = found.end() if found else next_start(view, before, longest)
    return start if end - start <= longest else None


def paragraph_after(layout: Layout, position: int, high: int, longest: int) -> int | None:
    """The end of the paragraph that starts right after `position`, if it is at most `longest`."""
    view = layout.view
    start = next_start(view, position, longest)
    block, _, after = _locate(layout.blocks, start, start, high)
    if block or start >= high:
        return None
    found = _PARAGRAPH.next(view, start, min(after, start + longest + _CONTEXT))
    end = trim(view, found.start() if found else after)
    return end if end - start <= longest else None


def _locate(ranges: list[AnyRange], at: int, low: int, high: int) -> tuple[AnyRange | None, int, int]:
    """The range at a position, or else the gap between ranges there."""
    if not ranges:
        return None, low, high
    index = bisect_right(ranges, at, key=START)
    if index and (end := ranges[index - 1].end) > low:
        if at < end:
            return ranges[index - 1], low, high
        low = end
    if index < len(ranges) and ranges[index].start < high:
        high = ranges[index].start
    return None, low, high


def _between(kind: Break, view: str, at: int, low: int, high: int) -> tuple[int, int]:
    found = kind.next(view, at, high)
    end = found.start() if found else high
    return _start(kind, view, at, low, high), trim(view, end) if view[end - 1].isspace() else end


def _start(kind: Break, view: str, at: int, low: int, high: int, skip: Callable[[int], bool] | None = None) -> int:
    stop = at + kind.reads if at + kind.reads < high else high
    while found := kind.last(view, low, stop):
        start = found.end()
        if start <= at and not (skip and skip(start)):
            return start
        stop = start - 1
    return next_start(view, low, at - low) if view[low].isspace() else low


def _items_around(layout: Layout, at: int, low: int, high: int) -> list[tuple[int, int]]:
    """List items, outermost first. They are found from the inside, by ever smaller indentation."""
    view, items, stop, indent = layout.view, [], min(high, at + _CONTEXT), 65
    while indent and (found := _item_break(indent - 1).last(view, low - 1, stop)):
        start = found.end()
        block = range_at(layout.blocks, start)
        if start > at or (block and block.start < start):
            stop = start - 1 if start > at or not block else min(start - 1, block.start + _CONTEXT)
            continue
        indent, stop, position = len(found["indent"]), start, at
        while (closer := _item_end(indent)(view, position, high)) and (
            block := range_at(layout.blocks, closer.start())
        ):
            position = block.end
        closed = _item_end(indent)(view, start, at + 1)
        if not closed or range_at(layout.blocks, closed.start()):
            items.append((start, trim(view, closer.start() if closer else high)))
    return items[::-1]


@lru_cache
def _item_break(indent: int) -> Break:
    return Break(rf"\n(?=(?P<indent>[ \t>]{{0,{indent}}}+){MARKER}[ \t])")


@lru_cache
def _item_end(indent: int) -> Callable[[str, int, int], re.Match[str] | None]:
    return re.compile(rf"\n(?:[ \t>]{{0,{indent}}}+{MARKER}[ \t]|[ \t>]*+\n[ \t>]{{0,{indent}}}+[^\s>])").search


def _rows_around(view: str, block: Block, at: int, low: int, high: int) -> Iterator[Unit]:
    """A block's head stays with its first row, and a closing fence with the last line."""
    if block.kind == "html_table":
        start, end = _between(_HTML_ROW, view, at, low, high)
        yield (low if trim(view, start) <= block.head_end else start), min(high, end + len("</tr>")), "row"
        low = start
    start, end = _between(_LINE, view, at, low, high)
    if block.kind != "html_table":
        if start <= block.head_end + 1:
            yield low, trim(view, line_end(view, min(high, block.head_end + 1))), "row"
        elif block.kind == "code" and block.closed and end >= block.end:
            yield _start(_LINE, view, trim(view, start) - 1, low, high), end, "line"
    yield start, end, "row" if block.kind == "table" else "line"
    yield *_between(_WORD, view, at, start, end), "word"


def _prose_around(layout: Layout, at: int, low: int, high: int, with_math: bool) -> Iterator[Unit]:
    view = layout.view
    whole: list[Range] = []
    position = low
    for uri in (*find_data_uris(view, low, high), Range(high, high, "")):
        found = spans(view, position, uri.start, with_math)
        whole += [Range(*span.span(), "span") for span in found]
        whole.append(uri)
        position = uri.end

    def in_span(position: int) -> bool:
        span = range_at(whole, position)
        return span is not None and span.start < position

    def not_a_sentence(position: int) -> bool:
        return in_span(position) or follows_abbreviation(view, low, position)

    for kind, name, skip in (
        (_SENTENCE, "sentence", not_a_sentence),
        (_LINE, "line", in_span),
        (_WORD, "word", in_span),
    ):
        end = at
        while (closer := kind.next(view, end, high)) and skip(closer.end()):
            end = closer.end()
        low, high = _start(kind, view, at, low, high, skip), closer.end() if closer else high
        yield low, trim(view, high), name
    if span := range_at(whole, at):
        yield span.start, span.end, span.kind
        yield *_between(_WORD, view, at, max(low, span.start), min(high, span.end)), "word"
