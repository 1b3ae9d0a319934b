"""What the scanner finds: ranges in a view of the text."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import TypeVar


@dataclass(slots=True, eq=False)
class Span:
    start: int
    end: int


@dataclass(slots=True, eq=False)
class Range(Span):
    kind: str


@dataclass(slots=True, eq=False)
class Heading(Span):
    before: int  # the end of the text before it
    body: int  # the first non-blank character after it
    level: int
    path: list[str]  # the titles from the outermost heading down to this one
    parent: "Heading | None"
    is_boxed: bool = False  # it stands in a `:::` block that stays whole


ROOT = Heading(0, 0, 0, 0, 0, [], None)  # stands above the first heading


@dataclass(slots=True, eq=False)
class Block(Range):
    """An atomic block of whole lines: "code", "table", "html_table" or "math"."""

    head_end: int  # where its opening fence or header rows end
    section: Heading
    marker: str = ""
    language: str = ""
    closed: bool = True


@dataclass(slots=True)
class Layout:
    """Every list is sorted by start, and only boxes overlap their own kind.

    `view` is the text with each line end spelt as LF and one LF put in front, so that every
    pattern can start with a literal newline, which `re` finds far faster than `^`.
    A CRLF becomes a space and LF, so a position plus `offset` is an index into the document.
    """

    text: str  # the document, or the part of a stream that is held
    text_start: int  # the index of `text` in the document
    view: str
    offset: int
    first_line: int  # the line on which the body starts
    headings: list[Heading] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)
    runs: list[Range] = field(default_factory=list)  # "list", "indented" code, or the "body" of an admonition
    boxes: list[Range] = field(default_factory=list)  # `:::` and raw HTML

    @classmethod
    def of(cls, text: str, start: int = 0) -> "Layout":
        """An empty layout for the part of `text` from `start`."""
        first_line = 1 + unify_line_ends(text[:start]).count("\n") if start else 1
        return cls(text, 0, "\n" + unify_line_ends(text[start:]), start - 1, first_line)

    def slice(self, start: int, end: int) -> str:
        """The original text of a range of the view."""
        shift = self.offset - self.text_start
        return self.text[start + shift : end + shift]

    def slide(self, distance: int) -> None:
        """Forget the first `distance` characters, and what lies wholly in them."""
        self.view = self.view[distance:]
        self.offset += distance
        self.text = self.text[self.offset - self.text_start :]
        self.text_start = self.offset
        # The section that is still open keeps its heading, and the last boxed one after that.
        passed = self.headings[: bisect_right(self.headings, distance, key=START)]
        opening = next(([heading] for heading in reversed(passed) if not heading.is_boxed), [])
        self.headings[: len(passed)] = opening + [heading for heading in passed[-1:] if heading.is_boxed]
        for heading in {above for kept in self.headings for above in lineage(kept)}:
            heading.start -= distance
            heading.end -= distance
            heading.before -= distance
            heading.body -= distance
        for block in self.blocks:
            block.head_end -= distance
        for ranges in (self.blocks, self.runs, self.boxes):
            for item in ranges:
                item.start -= distance
                item.end -= distance
            ranges[:] = [item for item in ranges if item.end >= 0]  # type: ignore[misc]


AnyRange = TypeVar("AnyRange", bound=Span)
START, END = attrgetter("start"), attrgetter("end")


def range_at(ranges: Sequence[AnyRange], position: int) -> AnyRange | None:
    index = bisect_right(ranges, position, key=START)
    return ranges[index - 1] if index and position < ranges[index - 1].end else None


def ranges_in(ranges: Sequence[AnyRange], start: int, end: int) -> Sequence[AnyRange]:
    """The ranges that overlap `start:end`."""
    first = bisect_right(ranges, start, key=END)
    return ranges[first : bisect_left(ranges, end, first, key=START)]


def lineage(heading: Heading) -> list[Heading]:
    """The headings from the outermost one down to `heading`."""
    return [*lineage(heading.parent), heading] if heading.parent else []


def unify_line_ends(text: str) -> str:
    return text.replace("\r\n", " \n").replace("\r", "\n") if "\r" in text else text


def trim(view: str, end: int) -> int:
    """Move `end` back over white space."""
    while end and view[end - 1].isspace():
        end -= 1
    return end


def line_end(view: str, position: int) -> int:
    end = view.find("\n", position)
    return end if end >= 0 else len(view)
