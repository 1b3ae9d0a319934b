"""A source as the text that is cut, and the way back from positions in that text."""

from typing import Any

from chunkana._scan.text import unify_line_ends
from chunkana.records.options import RecordOptions
from chunkana.records.pages import page_numbers
from chunkana.records.payloads import Abridged
from chunkana.records.schema import front_matter_texts
from chunkana.records.sources import Source, head_in, headings_above, is_record, part_metadata

_PAGE_BREAK = "\n\f\n"


class Part:
    def __init__(self, source: Source, options: RecordOptions, page: int, first: "Part | None") -> None:
        """`first` is the first page, if this is a later one."""
        if not isinstance(source.text, str):
            raise TypeError(f"text must be a str of Markdown, not {type(source.text).__name__}")
        self.source = source
        self.page = page
        self.start = 0  # in the text that is cut
        self.end = 0
        self.first_line = 1
        # If the source is one of our own records:
        self.outer: dict[str, Any] | None = None  # our keys of its metadata
        self.above: list[tuple[int, str]] | None = None  # the headings that it stands under
        self.head = ""  # of the table or fence that it starts inside

        text, theirs = source.text, source.metadata
        if is_record(theirs, source.id):
            theirs, self.outer = part_metadata(theirs, options.metadata_keys)
            self.above = headings_above(self.outer)
            length = self.outer.get("context_length", 0)
            text, self.head = text[length:], head_in(source.context or text[:length])
        self.length = len(text)
        self.abridged = Abridged(text)
        self.front_matter: dict[str, str] = (
            first.front_matter if first else front_matter_texts("" if self.outer else text, options.front_matter_keys)
        )
        self.inherited: dict[Any, Any] = {**self.front_matter, **(theirs if source.copies_metadata else {})}

    def pages(self, marked: tuple[int, int]) -> tuple[int, int]:
        """A record's first and last page. `marked` are those that the text itself marks."""
        if self.outer is not None:
            return self.outer.get("start_page", 0), self.outer.get("end_page", 0)
        return (self.page, self.page) if self.page else marked

    def place(self, start: int, end: int, start_line: int, end_line: int) -> tuple[int, int, int, int]:
        """Offsets and lines in the source or, for a record, in the document that it came from."""
        start, end = self.abridged.original(start - self.start), self.abridged.original(end - self.start)
        start_line, end_line = start_line - self.first_line + 1, end_line - self.first_line + 1
        outer = self.outer
        if outer is None or "start_index" not in outer:
            return start, end, start_line, end_line
        offset, line = outer["start_index"], outer.get("start_line", 1)
        if outer.get("end_index", offset + self.length) - offset != self.length:  # its text was altered
            return offset, outer["end_index"], line, outer.get("end_line", line)
        return start + offset, end + offset, start_line + line - 1, end_line + line - 1


def parts_of(run: list[Source], options: RecordOptions) -> list[Part]:
    parts: list[Part] = []
    for source, page in zip(run, page_numbers(run), strict=True):
        parts.append(Part(source, options, page, parts[0] if parts else None))
    return parts


def join_parts(parts: list[Part]) -> str:
    """The text to cut. Each part learns its place in it."""
    pieces: list[str] = []
    position, line = 0, 1
    for part in parts:
        before = _PAGE_BREAK if pieces else part.head and part.head + "\n"
        if before:  # a CR at the end of a page is one line end with the LF after it
            line += unify_line_ends("".join(pieces[-1:]) + before).count("\n")
        has_bom = bool(pieces) and part.abridged.text.startswith("\ufeff")  # the break's last character stands for it
        part.start, part.first_line = position + len(before) - has_bom, line
        position = part.end = part.start + len(part.abridged.text)
        pieces += before, part.abridged.text[has_bom:]
    return "".join(pieces)
