"""Writing out what a reader sees. No step makes a text longer."""

import re
from html import unescape
from typing import Final

from chunkana._native import mypyc_attr
from chunkana._scan import html
from chunkana._scan.inline import read_rows, read_spans
from chunkana._scan.regions import Reading, Region
from chunkana._scan.spans import Markup, Span, span_at
from chunkana._scan.tables import without_padding
from chunkana._scan.text import unify_line_ends

_ALT: Final = re.compile(r"""\salt\s*+=\s*+(?:"([^"]*+)"|'([^']*+)')""", re.IGNORECASE)
_LEADER: Final = re.compile(r" ?(?:\. ?){6,}+")
_UNSEEN_ENTITIES: Final = ("\xad", "\u200b", "\u2060", "\ufeff")


def clean(text: str, regions: list[Region], labels: set[str]) -> str:
    """The text without marks and addresses, and without what no reader sees. Code and math stay as they are."""
    writer = Writer(text, unify_line_ends(text))
    writer.has_leaders = _has_leaders(text)
    for region in regions:
        writer.write_region(region, labels)
    cleaned = writer.result(len(text))
    return cleaned if writer.view is text else cleaned.replace("\r\n", "\n").replace("\r", "\n")


def _has_leaders(text: str) -> bool:
    """Searching for one character is many times quicker than for several."""
    dot = text.find(".")
    while 0 <= dot < len(text) - 5:
        if text[dot + 2] == "." and text[dot + 4] == "." and text[dot + 1] in ". ":
            return True
        dot = text.find(".", dot + 1)
    return False


@mypyc_attr(acyclic=True)
class Writer:
    """It copies the text, leaving out or replacing one span after another."""

    def __init__(self, text: str, view: str) -> None:
        self.text = text
        self.view = view
        self.position = 0  # all before it has been written or left out
        self.reading = Reading.PROSE
        self.has_leaders = False
        self._parts: list[str] = []
        self._gap = ""  # goes before the next text, unless white space stands there
        self._separates_words = False  # the same for a space between two letters or digits
        self._has_skipped = False

    def result(self, end: int) -> str:
        self.copy(end)
        return "".join(self._parts).rstrip()

    def write_region(self, region: Region, labels: set[str]) -> None:
        view, reading = self.view, region.reading
        if reading is Reading.UNSEEN:
            self.leave_out(region.start, region.end)
        elif reading is Reading.PROSE:
            self._write_with_leaders(read_spans(view, region.start, region.end, labels), region)
        elif reading is not Reading.LITERAL:
            self.copy(region.start)
            self.reading = reading
            read = read_rows if reading is Reading.TABLE else read_spans
            self._write_with_leaders(read(view, region.start, region.end, labels), region)
            self.copy(region.end)
            self.reading = Reading.PROSE

    def _write_with_leaders(self, spans: list[Span], region: Region) -> None:
        self.write_spans(self._with_leaders(spans, region) if self.has_leaders else spans)

    def _with_leaders(self, spans: list[Span], region: Region) -> list[Span]:
        """The rows of dots on a contents page give way to a space."""
        leaders = [
            Span(Markup.LEADER, found.start(), found.end(), found.end(), found.end())
            for found in _LEADER.finditer(self.view, region.start, region.end)
            if span_at(spans, found.start()) is None
        ]
        return sorted(spans + leaders, key=lambda span: span.start)

    def write_spans(self, spans: list[Span] | None) -> None:
        if spans is not None:
            for span in spans:
                self.write_span(span)

    def write_span(self, span: Span) -> None:
        kind = span.kind
        if kind is Markup.CODE or kind is Markup.MATH:
            if self.reading is not Reading.PROSE:  # in prose, it is copied with the text around it
                self.write_literally(span.start, span.end, span)
        elif kind is Markup.TAG:
            self._write_tag(span)
        elif kind is Markup.LEADER:
            self.leave_out(span.start, span.end)
            self.write(" ")
        elif kind is Markup.ENTITY:
            self.leave_out(span.start, span.end)
            character = unescape(self.text[span.start : span.end])
            self.write(" " if character.isspace() else "" if character in _UNSEEN_ENTITIES else character)
        elif kind is Markup.SUPERSCRIPT or kind is Markup.SUBSCRIPT:
            self._write_script(span)
        elif kind is Markup.HTML_CODE:
            self._write_html_code(span)
        elif kind is Markup.LINK or kind is Markup.IMAGE or kind is Markup.WIKILINK or kind is Markup.TEMPLATE:
            self._write_link(span)
        elif kind is Markup.COMPONENT or (kind is Markup.AUTOLINK and not span.payload_end):
            if span.payload_end:
                self.leave_out(span.payload_start, span.payload_end)
        else:
            self.write_text_of(span)

    def write_text_of(self, span: Span) -> None:
        self.leave_out(span.start, span.text_start)
        self.write_spans(span.inner)
        self.leave_out(span.text_end, span.end)

    def write_literally(self, start: int, end: int, span: Span) -> None:
        self.leave_out(span.start, span.end)
        self.write(self.text[start:end])

    def _write_link(self, span: Span) -> None:
        """Two links in a row, or a number and a note's number, are not one word."""
        is_image, start = span.kind is Markup.IMAGE or span.kind is Markup.TEMPLATE, span.start
        stands_apart = is_image or (start > 0 and (self.view[start - 1] in ")]" or self.view[start - 1].isdigit()))
        self.copy(start)
        self._separates_words = self._separates_words or stands_apart
        self.write_text_of(span)
        self._separates_words = self._separates_words or is_image

    def _write_tag(self, tag: Span) -> None:
        self.leave_out(tag.start, tag.end)
        name, is_closing = tag.name, self.view[tag.start + 1] == "/"
        if name == "td" or name == "th":
            self._end_cell("" if is_closing else "|")
        elif name == "tr":
            self._end_cell("|" if is_closing else "")
            self._gap = "\n"
        elif name == "br" and self.reading is Reading.LITERAL:
            self.write("\n")
        elif name == "br" or name in html.BLOCK_TAGS:
            self._gap = self._gap or " "
        elif name not in html.WITHIN_WORD_TAGS:
            self._separates_words = True
            if name == "img" and (alt := _ALT.search(self.text, tag.start, tag.end)):
                self.write(unescape(alt[1] or alt[2] or ""))
                self._separates_words = True

    def _end_cell(self, mark: str) -> None:
        if self._gap == " ":
            self._gap = ""
        self.write(mark)

    def _write_script(self, span: Span) -> None:
        """`10<sup>6</sup>` is 10^6, and `H<sub>2</sub>O` is H_(2)O."""
        view, text = self.view, self.view[span.text_start : span.text_end]
        self.copy(span.start)
        if not text.strip() or span.start == 0 or view[span.start - 1].isspace():
            self.write_text_of(span)
            self._separates_words = True
            return
        is_grouped = text.lstrip("+-−").isalnum() or (text[0] in "[(" and text[-1] in "])")
        is_clear = is_grouped and not view[span.end : span.end + 1].isalnum()
        self.write(("^" if span.kind is Markup.SUPERSCRIPT else "_") + ("" if is_clear else "("))
        self.write_text_of(span)
        self.write("" if is_clear else ")")

    def _write_html_code(self, span: Span) -> None:
        self.copy(span.start)
        stands_apart, outer = span.name not in html.WITHIN_WORD_TAGS, self.reading
        self._separates_words = self._separates_words or stands_apart
        self.reading = Reading.LITERAL
        self.write_text_of(span)
        self.reading = outer
        self._separates_words = self._separates_words or stands_apart

    def leave_out(self, start: int, end: int) -> None:
        self.copy(start)
        if end > self.position:
            self.position, self._has_skipped = end, True

    def copy(self, end: int) -> None:
        if end <= self.position:
            return
        text = self.text[self.position : end]
        self.position = end
        if self.reading is Reading.TABLE:
            text = without_padding(text)
        elif self.reading is Reading.HTML_TABLE:
            words = " ".join(text.split())
            if text[0].isspace() and self._parts and not self._parts[-1].endswith("|"):
                self._gap = self._gap or " "
            self.write(words)
            if words and text[-1].isspace():
                self._gap = " "
            return
        self.write(self._without_empty_lines(text) if self._has_skipped else text)

    def write(self, text: str) -> None:
        if not text:
            return
        if self._parts and (self._gap or self._separates_words):
            last = self._parts[-1][-1]
            if self._gap and not (last.isspace() or text[0].isspace()):
                self._parts.append(self._gap)
            elif last.isalnum() and text[0].isalnum():
                self._parts.append(" ")
        self._parts.append(text)
        self._gap, self._separates_words, self._has_skipped = "", False, False

    def _without_empty_lines(self, text: str) -> str:
        """A line that held only what was left out goes too."""
        if not text[0].isspace() or (self._parts and not self._parts[-1].endswith("\n")):
            return text
        blank = len(text) - len(text.lstrip())
        ends_paragraph = not self._parts or self._parts[-1].endswith(("\n\n", "\n\r\n"))
        newline = text.rfind("\n", 0, blank) if ends_paragraph else text.find("\n", 0, blank)
        return text[newline + 1 :] if newline >= 0 or self.reading is Reading.LITERAL else text[blank:]
