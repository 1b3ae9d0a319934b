"""A source as the text that is cut, and the way back from positions in that text."""

from collections.abc import Mapping
from typing import Any

from chunkana._outline.headings import Heading
from chunkana.records.options import RecordOptions
from chunkana.records.payloads import Abridged
from chunkana.records.schema import front_matter_texts
from chunkana.records.sources import Source, headings_above, is_record, part_metadata


class Part:
    def __init__(self, source: Source, options: RecordOptions) -> None:
        self.source = source
        self.start = 0  # in the text that is cut
        self.first_line = 1  # likewise
        # If the source is one of our own records:
        self.outer: dict[str, Any] | None = None  # our keys of its metadata
        self.above: list[tuple[int, str]] | None = None  # the headings that it stands under
        self.head = ""  # of the table or fence that it starts inside

        text, theirs = source.text, source.metadata
        if is_record(theirs, source.id):
            theirs, self.outer = part_metadata(theirs, options.metadata_keys)
            self.above = headings_above(self.outer)
            length = self.outer.get("context_length", 0)
            text, self.head = text[length:], (source.context or text[:length]).rpartition("\n\n")[2].strip("\r\n")
        self.length = len(text)
        self.abridged = Abridged(text)
        self.inherited: Mapping[str, Any] = {
            **front_matter_texts("" if self.outer else text, options.front_matter_keys),
            **(theirs if source.copies_metadata else {}),
        }

    def is_whole_text(self) -> bool:
        return not self.start and self.outer is None and len(self.abridged.text) == self.length

    def anchor_of(self, heading: Heading) -> str:
        """A record knows its own anchor, with the number that a repeat has in the whole document."""
        is_own = self.outer is not None and heading.path_text == self.outer.get("header_path")
        return str(self.outer.get("anchor", heading.anchor)) if self.outer and is_own else heading.anchor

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
