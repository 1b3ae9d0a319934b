"""A text with its code, math and comments blanked out, for finding what counts only in prose."""

from chunkana._scan import kinds
from chunkana._scan.inline import spans_of
from chunkana._scan.scanner import scan
from chunkana._scan.spans import Markup

_NOT_PROSE = (Markup.CODE, Markup.HTML_CODE, Markup.MATH, Markup.UNSEEN)


def prose_only(text: str) -> str:
    """Spaces stand for all that is not prose, so no position moves. Front matter and link definitions stay."""
    document = scan(text, True)
    parts: list[str] = []
    position = 0
    for block in document.blocks:
        if block.kind.is_code or block.kind is kinds.MATH:
            ranges = [(block.start, block.end)]
        else:
            spans = [] if block.kind is kinds.DEFINITION else spans_of(document, block)
            ranges = [(span.start, span.end) for span in spans if span.kind in _NOT_PROSE]
        for start, end in ranges:
            parts += text[position:start], " " * (end - start)
            position = end
    return "".join(parts) + text[position:]
