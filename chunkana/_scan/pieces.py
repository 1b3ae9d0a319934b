"""Dividing a very long paragraph, so that a stream never has to hold all of it. Cuts ignore the division."""

from typing import Final

from chunkana._scan import kinds
from chunkana._scan.blocks import Block
from chunkana._scan.document import Document
from chunkana._scan.inline import read_spans
from chunkana._scan.spans import span_across
from chunkana._scan.text import line_end, skip_space, trim
from chunkana.limits import REACH

_PIECE: Final = REACH // 2
_LONGEST_LABEL: Final = 1000


def divide(document: Document, block: Block) -> None:
    """`block` must be the document's last. Where a piece ends depends only on the next REACH characters."""
    view, end = document.view, block.end
    while end - block.start > REACH:
        start = skip_space(view, _piece_end(view, block))
        if start >= end:
            return
        line = block.line + view.count("\n", block.start, start)
        block.end = trim(view, start)
        block = Block(block.kind, start, start, end, line, block.container)
        block.continues, block.head_end = True, start
        document.blocks.append(block)


def _piece_end(view: str, block: Block) -> int:
    start = skip_space(view, block.text_start)
    end = start + _PIECE
    if block.kind is kinds.INDENTED_CODE or end >= block.end:
        return end
    line_start = max(start, view.rfind("\n", start, end))
    if view.find("data:", line_start, end + _LONGEST_LABEL) >= 0:  # a payload can be of any length
        return line_end(view, end)
    span = span_across(read_spans(view, start, max(end, block.start + REACH)), end)
    return end if span is None else span.end
