"""The files that a document carries with it, as `data:` URIs. One in code is an example, and is left alone."""

from chunkana._scan.document import Document
from chunkana._scan.inline import spans_of
from chunkana._scan.links import has_data_uri
from chunkana._scan.scanner import scan
from chunkana._scan.spans import Span


def find_payloads(text: str) -> list[tuple[int, int]]:
    return _payloads_in(spans_with_payloads(scan(text, True))) if has_data_uri(text, 0, len(text)) else []


def spans_with_payloads(document: Document) -> list[Span]:
    """The outermost spans that have a payload or hold one."""
    found: list[Span] = []
    for block in document.blocks:
        if has_data_uri(document.view, block.start, block.end):
            found += [span for span in spans_of(document, block) if _payloads_in([span])]
    return found


def _payloads_in(spans: list[Span]) -> list[tuple[int, int]]:
    ranges: list[tuple[int, int]] = []
    for span in spans:
        if span.inner is not None:
            ranges += _payloads_in(span.inner)
        if span.payload_end:
            ranges.append((span.payload_start, span.payload_end))
    return ranges
