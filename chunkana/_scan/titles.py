"""Headings and lead-ins as one line of plain text."""

import re
from typing import Final

from chunkana._native import mypyc_attr
from chunkana._scan.block_ids import BLOCK_ID
from chunkana._scan.blocks import Block
from chunkana._scan.cleaning import Writer
from chunkana._scan.document import Document
from chunkana._scan.emphasis import with_emphasis
from chunkana._scan.inline import read_spans, spans_of
from chunkana._scan.prose import last_sentence_start
from chunkana._scan.sites import attributes_start
from chunkana._scan.spans import Markup, Span, span_across
from chunkana._scan.text import skip_space, trim
from chunkana.limits import MAX_LEAD_IN, MAX_TITLE

_QUOTE_MARKS: Final = re.compile(r"\n[ \t>]*+")
_LONGEST_LABEL: Final = 80
_NOTE_MARK: Final = re.compile(r"\[\^[^\[\]\s]++\]")
_SPACES: Final = re.compile(r"[^\S\xa0\u3000]++")  # an author chose the two that stay


def heading_title(view: str, heading: Block, labels: set[str], strips_block_id: bool) -> str:
    start, end = heading.text_start, heading.head_end
    if heading.head_end == heading.end and view[start] == "#":
        start += heading.level
        if view[end - 1] == "#":
            end = _without_closing_hashes(view, start, end)
    if strips_block_id and (block_id := BLOCK_ID.search(view, start, end)):
        end = block_id.start() if block_id.end() == end else end
    start = min(end, skip_space(view, start))
    return line_title(view[start : attributes_start(view, start, end)], labels)


def line_title(source: str, labels: set[str]) -> str:
    title = plain_text(source, labels)
    if len(title) > 1 and title[-1] == "¶":  # what is left of a permalink
        title = title[:-1].rstrip()
    return title if len(title) <= MAX_TITLE else title[: MAX_TITLE - 1] + "…"


def short_label(source: str, labels: set[str]) -> str:
    """The start of an item or a cell."""
    text = plain_text(_QUOTE_MARKS.sub(" ", source), labels)
    return text if len(text) <= _LONGEST_LABEL else text[:_LONGEST_LABEL].rsplit(" ", 1)[0] + "…"


def lead_in_text(document: Document, paragraph: Block, start: int) -> str:
    """The sentence that introduces a list or block, if it is short enough to repeat. It starts at `start` or later."""
    start = max(start, paragraph.text_start)
    span = span_across(spans_of(document, paragraph), start) if start > paragraph.text_start else None
    source = document.view[start if span is None else span.end : paragraph.end]
    text = plain_text(source if paragraph.container is None else _QUOTE_MARKS.sub(" ", source), document.labels)
    if len(text) > MAX_LEAD_IN // 2:
        text = text[last_sentence_start(text) :]
    return text if len(text) <= MAX_LEAD_IN else ""


def plain_text(source: str, labels: set[str]) -> str:
    """What a reader sees, on one line and without any marks."""
    if source.replace(" ", "x").isalnum():  # as most titles are
        return source.strip()
    text = source
    has_emphasis = "*" in source or "_" in source or "~" in source or "=" in source
    spans = read_spans(source, 0, len(source), labels)
    if has_emphasis or spans or "^" in source:
        writer = _TitleWriter(source, source)
        writer.write_spans(with_emphasis(source, 0, len(source), spans) if has_emphasis else spans)
        text = writer.result(len(source))
    if ("  " in text and "  " not in source) or not text.isprintable():
        text = _SPACES.sub(" ", text.replace("\0", "\ufffd"))
    return text.strip()


def _without_closing_hashes(view: str, start: int, end: int) -> int:
    hashes = end
    while hashes > start and view[hashes - 1] == "#":
        hashes -= 1
    return max(start, trim(view, hashes)) if hashes < end and view[hashes - 1].isspace() else end


@mypyc_attr(acyclic=True)
class _TitleWriter(Writer):
    """A title also does without backticks, badges, logos and note marks."""

    def write_span(self, span: Span) -> None:
        kind = span.kind
        if kind is Markup.CODE:
            is_padded = self.text[span.text_start] == " " and self.text[span.text_end - 1] == " "
            self.write_literally(span.text_start + int(is_padded), span.text_end - int(is_padded), span)
        elif kind is Markup.COMPONENT or kind is Markup.AUTOLINK or span.name == "img":
            self.write_text_of(span)
        else:
            super().write_span(span)

    def copy(self, end: int) -> None:
        while self.text.find("^", self.position, end) >= 0 and (
            note := _NOTE_MARK.search(self.text, self.position, end)
        ):
            super().copy(note.start())
            self.position = note.end()
        super().copy(end)
