"""A block as the smallest parts that can be read alone: sentences, rows, or a whole piece of code."""

from typing import Final

from chunkana._scan import kinds
from chunkana._scan.blocks import Block
from chunkana._scan.document import Document
from chunkana._scan.inline import spans_of
from chunkana._scan.prose import FIRST_OTHER_STOP, character_start, sentence_after
from chunkana._scan.spans import Markup, Span, span_across
from chunkana._scan.tables import HTML_ROW, is_delimiter_row
from chunkana._scan.text import line_end, next_start, trim

_SHORTEST: Final = 40  # a shorter sentence goes with the next
_LONGEST_ITEM: Final = 200


def divisions(document: Document, block: Block, low: int, longest: int) -> list[tuple[int, int]]:
    """Their ranges, from `low` on. A table's header, and what no reader sees, are in none."""
    view, kind, start = document.view, block.kind, max(low, block.start)
    if kind.is_unseen or kind is kinds.RULE or comments_in(document, block) == [(block.text_start, block.end)]:
        return []
    starts = [start]
    if kind.is_table and block.start < block.head_end < block.end:
        starts = _row_starts(view, block, max(start, block.head_end))
    elif kind is kinds.PARAGRAPH and (block.outer_list() is None or block.end - start > _LONGEST_ITEM):
        starts += _sentence_starts(document, block, start)
    ranges: list[tuple[int, int]] = []
    for index in range(len(starts)):
        start, end = starts[index], trim(view, starts[index + 1]) if index + 1 < len(starts) else block.end
        while end - start > longest:
            cut = _last_break(view, start, start + longest)
            ranges.append((start, max(start + 1, trim(view, cut))))
            start = next_start(view, cut, longest // 2)
        if start < end:
            ranges.append((start, end))
    return ranges


def comments_in(document: Document, block: Block) -> list[tuple[int, int]]:
    """The ranges of its comments, scripts and styles."""
    view, start, end = document.view, block.start, block.end
    if block.kind is kinds.SCRIPT:
        return [(block.text_start, block.end)]
    if view.find("<", start, end) < 0 and view.find("%%", start, end) < 0 and view.find("{/*", start, end) < 0:
        return []
    return [(span.start, span.end) for span in spans_of(document, block) if _is_comment(view, span)]


def _is_comment(view: str, span: Span) -> bool:
    if span.kind is Markup.TEMPLATE:
        return view[span.start + 1] == "/"
    return span.kind is Markup.UNSEEN and view[span.start] in "<%"


def _row_starts(view: str, table: Block, start: int) -> list[int]:
    starts = [next_start(view, start, 4)]
    if table.kind is kinds.HTML_TABLE:
        return starts + [row.start() for row in HTML_ROW.finditer(view, starts[0] + len("<tbody> \n"), table.end)]
    start = starts[0]
    while (start := line_end(view, start) + 1) < table.end:
        if view[start] != "+" and not is_delimiter_row(view, start, line_end(view, start)):
            starts.append(start)
    return starts


def _sentence_starts(document: Document, block: Block, last: int) -> list[int]:
    view, starts, low = document.view, list[int](), last
    for position in range(last + _SHORTEST - 1, block.end - 1):
        code = ord(view[position])
        may_be_stop = (code <= ord("?") and code != ord(" ")) or code >= FIRST_OTHER_STOP
        if may_be_stop and position - last >= _SHORTEST - 1:
            start = sentence_after(view, position, low, block.end)
            if last < start < block.end and span_across(spans_of(document, block), start) is None:
                starts.append(start)
                last = start
    return starts


def _last_break(view: str, start: int, stop: int) -> int:
    low = (start + stop) // 2
    cut = view.rfind("\n", low, stop + 1)
    cut = cut if cut > start else view.rfind(" ", low, stop + 1)
    return cut if cut > start else max(start + 1, character_start(view, start, stop))
