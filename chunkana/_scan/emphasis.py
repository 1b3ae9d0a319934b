"""Pairing the marks of emphasis, strikethrough and highlights. Only titles drop them."""

from typing import Final

from chunkana._scan.spans import Markup, Span
from chunkana._scan.text import run_end

_MOST_OPENERS: Final = 16


def with_emphasis(text: str, start: int, end: int, spans: list[Span]) -> list[Span]:
    """The spans of `start:end`, and between them a span for each run of marks. Its text is what stays unpaired."""
    merged: list[Span] = []
    openers: list[Span] = []
    for span in spans:
        _add_runs(text, start, span.start, merged, openers)
        if span.kind is Markup.LINK or span.kind is Markup.IMAGE:
            span.inner = with_emphasis(text, span.text_start, span.text_end, span.inner or [])
        merged.append(span)
        start = span.end
    _add_runs(text, start, end, merged, openers)
    return merged


def _add_runs(text: str, position: int, stop: int, merged: list[Span], openers: list[Span]) -> None:
    while position < stop:
        if text[position] != "*" and text[position] != "_" and text[position] != "~" and text[position] != "=":
            position += 1
            continue
        start, position = position, run_end(text, position, stop)
        mark = text[start]
        if mark in "~=" and position - start != 2:
            continue
        before = text[start - 1] if start else " "
        after = text[position] if position < len(text) else " "
        within_words = mark == "*" or mark == "~"
        run = Span(Markup.EMPHASIS, start, position, start, position)
        merged.append(run)
        if not before.isspace() and (within_words or not after.isalnum()):
            _close(text, run, openers)
        is_product = mark == "*" and before.isalnum() and after.isalnum() and (before.isdigit() or after.isdigit())
        may_open = not after.isspace() and (within_words or not before.isalnum()) and not is_product
        if may_open and run.text_start < run.text_end and len(openers) < _MOST_OPENERS:
            openers.append(run)


def _close(text: str, closer: Span, openers: list[Span]) -> None:
    index = len(openers) - 1
    while index >= 0 and closer.text_start < closer.text_end:
        opener = openers[index]
        if text[opener.start] == text[closer.start]:
            used = min(opener.text_end - opener.text_start, closer.text_end - closer.text_start)
            opener.text_end -= used
            closer.text_start += used
            del openers[index + int(opener.text_start < opener.text_end) :]
        index -= 1
