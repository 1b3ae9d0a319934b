"""A document's lines of text, as evidence. Converters put headings and page numbers in paragraphs, lists and tables."""

import re
from typing import Final

from chunkana._native import mypyc_attr
from chunkana._scan import kinds
from chunkana._scan.blocks import Block
from chunkana._scan.document import Document
from chunkana._scan.prose import UNSPACED_RANGES
from chunkana._scan.tables import is_delimiter_row
from chunkana.limits import MAX_TITLE

LONGEST_TITLE: Final = 120
_LONGEST_SOURCE: Final = 600
_LINK_END: Final = re.compile(r"\](?:\([^()\s]*+\))?")
_TAG: Final = re.compile(r"</?[a-z][^<>]*+>")
_NOT_LETTERS: Final = re.compile(r"[\W_]++")
_SPACED_LETTER: Final = re.compile(rf"[^\W_{UNSPACED_RANGES}]")
_STOPS: Final = tuple(".!?。！？…:：;；")


@mypyc_attr(acyclic=True, free_list_len=1)
class TextLine:
    def __init__(self, index: int, number: int, start: int, source: str, block: Block) -> None:
        self.index = index  # among these lines
        self.number = number
        self.last_number = number  # with its underline or delimiter row
        self.start = start
        self.source = source
        self.block = block
        self.level = block.level  # as it is marked, or 0
        self.is_row = block.kind.is_table
        text = source if len(source) <= _LONGEST_SOURCE else f"{source[:LONGEST_TITLE]} {source[-LONGEST_TITLE:]}"
        self.text = _without_marks(text)  # only the two ends of a line that is too long for a title
        self.is_short = (
            0 < len(self.text) <= (MAX_TITLE if block.level else LONGEST_TITLE)
            and len(source) <= _LONGEST_SOURCE
            and not block.continues
        )

    @property
    def is_alone(self) -> bool:
        return self.block.start == self.start and self.block.end <= self.start + len(self.source)

    @property
    def is_bold(self) -> bool:
        if "**" not in self.source:
            return False
        parts = _without_tags(self.source).split("**")
        # Many CJK fonts have no bold, so only a title's number is.
        return len(parts) > 2 and _SPACED_LETTER.search("".join(parts[::2])) is None

    @property
    def ends_sentence(self) -> bool:
        return self.text.rstrip("\"'”’)").endswith(_STOPS)


def text_lines(document: Document) -> list[TextLine]:
    lines: list[TextLine] = []
    view = document.view
    for block in document.blocks:
        if block.level:
            last = block.line + view.count("\n", block.start, block.end)
            lines.append(TextLine(len(lines), block.line, block.start, view[block.start : block.head_end], block))
            lines[-1].last_number = last
        elif block.kind in (kinds.PARAGRAPH, kinds.TABLE, kinds.LOOSE_TABLE, kinds.INDENTED_CODE, kinds.OPENER):
            _add_lines(lines, view, block)
        elif not block.kind.is_between_pages and block.kind is not kinds.COMMENT:  # it only stands between others
            lines.append(TextLine(len(lines), block.line, block.start, "", block))
    return lines


def _add_lines(lines: list[TextLine], view: str, block: Block) -> None:
    start, is_table = block.start, block.kind.is_table
    for number, source in enumerate(view[block.start : block.end].split("\n"), block.line):
        if is_table and number > block.line and is_delimiter_row(source, 0, len(source)):
            lines[-1].last_number = number
        elif source and not source.isspace():
            lines.append(TextLine(len(lines), number, start, source, block))
        start += len(source) + 1


def _without_tags(text: str) -> str:
    return _TAG.sub("", text) if "<" in text else text


def _without_marks(source: str) -> str:
    text = _without_tags(source.lstrip().lstrip("#"))
    if "]" in text:
        text = _LINK_END.sub("", text)
    for mark in ("*", "_", "`", "\\", "[", "|"):
        if mark in text:
            text = text.replace(mark, " " if mark == "|" else "")
    return " ".join(text.split()) if "  " in text or not text.isprintable() else text.strip()


def letters(text: str) -> str:
    """For comparing titles, in which converters differ in case, punctuation and even spaces."""
    return _NOT_LETTERS.sub("", text.replace(" ", "")).casefold()
