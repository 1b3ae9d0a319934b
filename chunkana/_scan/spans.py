"""What the inline reader finds: the markup inside a block."""

from __future__ import annotations

from enum import Enum, auto

from chunkana._native import mypyc_attr


class Markup(Enum):
    CODE = auto()  # in backticks
    HTML_CODE = auto()  # in `<code>` or `<pre>`
    MATH = auto()
    LINK = auto()
    IMAGE = auto()
    WIKILINK = auto()
    AUTOLINK = auto()
    ESCAPE = auto()
    ENTITY = auto()
    EMPHASIS = auto()  # one run of marks, read only in titles
    LEADER = auto()  # a row of dots, read only in cleaning
    SUPERSCRIPT = auto()
    SUBSCRIPT = auto()
    TAG = auto()
    COMPONENT = auto()  # a tag that HTML doesn't have, whose attributes may be text that a site shows
    TEMPLATE = auto()  # a template tag, a shortcode or an MDX comment
    PAYLOAD = auto()  # a long `data:` URI outside any link
    UNSEEN = auto()  # a comment, a script, a style or an invisible character


@mypyc_attr(acyclic=True, free_list_len=1)
class Span:
    """A reader sees `text_start:text_end`. The rest is marks."""

    def __init__(self, kind: Markup, start: int, end: int, text_start: int, text_end: int) -> None:
        self.kind = kind
        self.start = start
        self.end = end
        self.text_start = text_start
        self.text_end = text_end
        self.inner: list[Span] | None = None  # the markup in its text
        self.name = ""  # of a tag
        self.payload_start = 0  # of a `data:` URI among its marks
        self.payload_end = 0

    def carries_file(self) -> bool:
        """Whether it is a link or an image with a `data:` URI, or holds one."""
        if self.payload_end:
            return self.kind is not Markup.PAYLOAD
        return self.inner is not None and any(span.carries_file() for span in self.inner)


def span_at(spans: list[Span], position: int) -> Span | None:
    low, high = 0, len(spans)
    while low < high:
        middle = (low + high) >> 1
        if spans[middle].end <= position:
            low = middle + 1
        else:
            high = middle
    return spans[low] if low < len(spans) and spans[low].start <= position else None


def span_across(spans: list[Span], position: int) -> Span | None:
    """The span that a cut at `position` would part."""
    span = span_at(spans, position)
    return span if span is not None and span.start < position else None
