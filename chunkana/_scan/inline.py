"""The one reader of inline markup, for titles, cuts and cleaning. What may be plain text is left as plain text.

Each `_read_…` method gets the position of a mark, adds a span if one starts there, and returns where to go on.
"""

import re
from html.entities import html5
from typing import Final

from chunkana._native import i64, mypyc_attr
from chunkana._scan import html, kinds, links, sites
from chunkana._scan.blocks import Block
from chunkana._scan.comments import closes_comment, opens_comment
from chunkana._scan.document import NO_LABELS, Document
from chunkana._scan.spans import Markup, Span
from chunkana._scan.text import ends_line, follows_word, line_end, run_end

# Markup starts with one of these, or is an invisible character: a soft hyphen, or a space of no width.
_IS_MARK: Final = bytes(chr(code) in "`$\\[]<&%:{\xad" for code in range(256))
_PUNCTUATION: Final = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"
_ENTITY: Final = re.compile(r"&(?:#[0-9]{1,7};|#[xX][0-9a-fA-F]{1,6};|(?P<name>\w{2,32};))")
_AUTOLINK: Final = re.compile(r"<(?:[a-zA-Z][\w+.-]++:[^\s<>]*+|[\w+.-]++@[\w.-]++)>")
_DOLLAR_MATH: Final = re.compile(r"\$\$[^$]++\$\$ | \$(?=[^\s$])[^$\n]++(?<=\S)\$(?!\d)", re.VERBOSE)
_LATEX: Final = re.compile(r"\\[a-zA-Z]|(?<!\\)[\^_]")  # tells `\(x^2\)` from escaped parentheses
_LONGEST_TICKS: Final = 10
_LONGEST_FORMULA: Final = 500
_LONGEST_COMPONENT: Final = 500
_LONGEST_SCRIPT: Final = 200  # a superscript or subscript
_DEEPEST_LABEL: Final = 8  # brackets


def read_spans(view: str, start: int, end: int, labels: set[str] = NO_LABELS) -> list[Span]:
    """The markup of one paragraph or row. `labels` are those that the document defines an address for."""
    first = _next_mark(view, start, end)
    return [] if first == end else InlineReader(view, start, end, labels).read(first)


def read_rows(view: str, start: int, end: int, labels: set[str] = NO_LABELS) -> list[Span]:
    """The markup of a table, in which none goes past a line's end."""
    spans: list[Span] = []
    while start < end:
        stop = min(end, line_end(view, start))
        spans += read_spans(view, start, stop, labels)
        start = stop + 1
    return spans


def spans_of(document: Document, block: Block) -> list[Span]:
    """A block's markup, which is read only once. Code and math have none."""
    view, labels = document.view, document.labels
    if block.spans is None:
        if block.kind.is_code or block.kind is kinds.MATH:
            block.spans = []
        elif block.kind.is_unseen:
            block.spans = [Span(Markup.UNSEEN, block.text_start, block.end, block.end, block.end)]
            links.find_payload(view, block.spans[0], block.text_start)
        elif block.kind is kinds.TABLE or block.kind is kinds.LOOSE_TABLE:
            block.spans = read_rows(view, block.text_start, block.end, labels)
        else:
            block.spans = read_spans(view, block.text_start, block.end, labels)
    return block.spans


def unclosed_comment(view: str, start: int, end: int) -> int:
    """Where a `%%` comment opens that goes on past `end`, or -1."""
    if view.find("%%", start, end) < 0:
        return -1
    reader = InlineReader(view, start, end, NO_LABELS)
    reader.read(start)
    return reader.open_comment


def _next_mark(view: str, position: i64, end: i64) -> i64:
    is_mark = _IS_MARK
    while position < end:
        code: i64 = ord(view[position])
        if code < 256:
            if is_mark[code]:
                break
        elif code == 0x200B or code == 0x2060 or code == 0xFEFF:
            break
        position += 1
    return position


@mypyc_attr(acyclic=True, free_list_len=1)
class InlineReader:
    def __init__(self, view: str, start: int, end: int, labels: set[str]) -> None:
        self.view = view
        self.start = start
        self.end = end
        self.labels = labels
        self.spans: list[Span] = []
        self.in_code = False  # inside `<code>` or `<pre>`, where only HTML is markup
        self.open_comment = -1
        self._brackets: list[int] = []
        self._unpaired_ticks = 0  # a bit for each length of run that has no closer
        self._upcoming: dict[str, int] | None = None

    def read(self, position: int) -> list[Span]:
        view, end = self.view, self.end
        while (position := _next_mark(view, position, end)) < end:
            if view[position] == "<":
                position = self._read_angle(position)
            elif view[position] == "&":
                position = self._read_entity(position)
            elif self.in_code:
                position += 1
            else:
                position = self._read_markdown(position)
        return self.spans

    def _read_markdown(self, at: int) -> int:
        view = self.view
        if view[at] == "`":
            return self._read_code(at)
        if view[at] == ":":
            return self._read_payload(at)
        if view[at] == "[":
            return self._read_bracket(at)
        if view[at] == "]":
            return self._read_link(at)
        if view[at] == "\\":
            return self._read_backslash(at)
        if view[at] == "$":
            return self._read_math(at)
        if view[at] == "%":
            return self._read_comment(at)
        if view[at] == "{":
            return self._read_template(at)
        return self._add_unseen(at, at + 1)

    def _read_template(self, start: int) -> int:
        if start + 4 >= self.end or self.view[start + 1] not in "{%/":
            return start + 1
        closer = sites.template_closer(self.view, start)
        end = self._find(closer, start + 2) if closer else -1
        is_text = end < 0 or (closer == "%}" and self.view.find("`", start, min(end, start + _LONGEST_COMPONENT)) >= 0)
        return start + 1 if is_text else self._add(sites.template_span(self.view, start, end + len(closer)))

    def _read_code(self, start: int) -> int:
        view, end = self.view, self.end
        text_start = position = run_end(view, start, end)
        length = text_start - start
        if length > _LONGEST_TICKS or self._unpaired_ticks & (1 << length):
            return text_start
        while (closer := view.find("`", position, end)) >= 0:
            position = run_end(view, closer, end)
            if position - closer == length:
                return self._add(Span(Markup.CODE, start, position, text_start, closer))
        self._unpaired_ticks |= 1 << length
        return text_start

    def _read_math(self, start: int) -> int:
        found = _DOLLAR_MATH.match(self.view, start, self.end)
        if found is None or "`" in found[0] or "](http" in found[0] or "<!--" in found[0]:  # between two prices
            return run_end(self.view, start, self.end)
        return self._add(Span(Markup.MATH, start, found.end(), start, found.end()))

    def _read_backslash(self, start: int) -> int:
        view = self.view
        after = start + 2 if view.startswith("\\\\", start, self.end) else start + 1
        if after < self.end and view[after].isspace() and ends_line(view, after):  # a hard line break
            return self._add_unseen(start, after)
        if start + 1 == self.end or view[start + 1] not in _PUNCTUATION:
            return start + 1
        if view[start + 1] == "(" or view[start + 1] == "[":
            closer = self._find("\\)" if view[start + 1] == "(" else "\\]", start)
            if start < closer < start + _LONGEST_FORMULA and _LATEX.search(view, start + 2, closer):
                return self._add(Span(Markup.MATH, start, closer + 2, start, closer + 2))
        return self._add(Span(Markup.ESCAPE, start, start + 2, start + 1, start + 2))

    def _read_entity(self, start: int) -> int:
        found = _ENTITY.match(self.view, start, self.end)
        if found is None or (found["name"] is not None and found["name"] not in html5):
            return start + 1
        return self._add(Span(Markup.ENTITY, start, found.end(), start, found.end()))

    def _read_comment(self, start: int) -> int:
        if not opens_comment(self.view, start):
            return run_end(self.view, start, self.end)
        closer = self.view.find("%%", start + 2, self.end)
        if closer < 0:
            self.open_comment = start
        elif closes_comment(self.view, start, closer):
            return self._add_unseen(start, closer + 2)
        return start + 2

    def _read_payload(self, colon: int) -> int:
        start = colon - len("data")
        if start < self._free() or self.view[start] != "d":
            return colon + 1
        span = links.bare_payload_at(self.view, start, self.end)
        return colon + 1 if span is None else self._add(span)

    # Links

    def _read_bracket(self, start: int) -> int:
        if start + 1 < self.end and self.view[start + 1] == "[":
            span = links.wikilink_at(self.view, start, self.end)
            if span is not None and span.start >= self._free():
                return self._add(span)
        if len(self._brackets) == _DEEPEST_LABEL:
            del self._brackets[0]
        self._brackets.append(start)
        return start + 1

    def _read_link(self, closer: int) -> int:
        view = self.view
        if not self._brackets:
            return closer + 1
        bracket, end = self._brackets.pop(), 0
        if closer + 1 < self.end and view[closer + 1] == "(":
            end = links.target_end(view, bracket, closer + 1, self.end)
        elif closer + 1 < self.end and view[closer + 1] == "[" and self.labels:
            label, end = links.reference_at(view, bracket, closer, self.end)
            end = end if label in self.labels and not follows_word(view, bracket) else 0
        if not end:
            return closer + 1
        inner = self._take_spans_from(bracket)
        is_image = bracket > self._free() and view[bracket - 1] == "!"
        span = Span(Markup.IMAGE if is_image else Markup.LINK, bracket - int(is_image), end, bracket + 1, closer)
        if (
            sites.is_placeholder(view, span)
            if is_image
            else sites.is_permalink(view, bracket + 1, closer, bracket, end)
        ):
            span.text_start, inner = closer, None
        span.inner = inner
        links.find_payload(view, span, closer)
        return self._add(span)

    def _take_spans_from(self, position: int) -> list[Span] | None:
        spans = self.spans
        first = len(spans)
        while first and spans[first - 1].start >= position:
            first -= 1
        if first == len(spans):
            return None
        taken = spans[first:]
        del spans[first:]
        return taken

    # HTML

    def _read_angle(self, start: int) -> int:
        view = self.view
        if start + 1 < self.end and view[start + 1] == "!" and view.startswith("<!--", start, self.end):
            closer = self._find("-->", start + 2)
            return start + 4 if closer < 0 else self._add_unseen(start, closer + 3)
        if tag := html.TAG.match(view, start, self.end):
            return self._read_tag(start, tag.end(), tag["name"])
        if self.in_code or (address := _AUTOLINK.match(view, start, self.end)) is None:
            return start + 1
        span = Span(Markup.AUTOLINK, start, address.end(), start + 1, address.end() - 1)
        links.find_payload(view, span, start)
        if span.payload_end:
            span.text_end = span.text_start + len("data:")
        return self._add(span)

    def _read_tag(self, start: int, end: int, spelling: str) -> int:
        """A bare tag that nothing closes may be a type, as in `Vec<u8>`, or a placeholder. It is text."""
        view, name = self.view, spelling.lower()
        if self.in_code and name not in html.HIGHLIGHT_TAGS:
            return start + 1
        is_opening = view[start + 1] != "/" and view[end - 2] != "/"
        is_known = name in html.KNOWN_TAGS and (spelling == name or spelling.isupper() or name in html.VOID_TAGS)
        closer = -1
        if is_opening and is_known:
            closer = self._find(f"</{spelling}>", end)
        elif is_opening:  # there is no end to such names, so they aren't remembered
            closer = view.find(f"</{spelling}>", end, min(self.end, end + _LONGEST_COMPONENT))
        if closer >= 0 and not self.in_code and (after := self._read_element(start, end, closer, name)):
            return after
        if is_opening and closer < 0 and view.find("=", start, end) < 0 and not self._stands_alone(start, end, name):
            return start + 1
        span = Span(Markup.TAG if is_known else Markup.COMPONENT, start, end, end, end)
        span.name = name
        links.find_payload(view, span, start)
        return self._add(span)

    def _read_element(self, start: int, text_start: int, closer: int, name: str) -> int:
        """An element that changes how its whole text reads, or 0."""
        view, end = self.view, closer + len(name) + len("</>")
        if name in html.UNSEEN_TAGS:
            is_mention = start > self.start and view[start - 1] == " " and view[text_start] in " ,"
            return 0 if is_mention and view[closer - 1] == " " else self._add_unseen(start, end)
        if name == "a" and sites.is_permalink(view, text_start, closer, start, end):
            return self._add_unseen(start, end)
        if name in html.CODE_TAGS:
            kind = Markup.HTML_CODE
        elif (name == "sup" or name == "sub") and closer - text_start <= _LONGEST_SCRIPT:
            kind = Markup.SUPERSCRIPT if name == "sup" else Markup.SUBSCRIPT
        else:
            return 0
        reader = InlineReader(view, text_start, closer, self.labels)
        reader.in_code = kind is Markup.HTML_CODE
        span = Span(kind, start, end, text_start, closer)
        span.name, span.inner = name, reader.read(text_start)
        return self._add(span)

    def _stands_alone(self, start: int, end: int, name: str) -> bool:
        """Whether a bare tag is markup even so: it needs no closing tag, or it opens a block."""
        if name in html.VOID_TAGS:
            return True
        if name not in html.BLOCK_TAGS or (len(name) == 1 and self.view[start + 1].isupper()):
            return False
        return start == self.start or self.view[start - 1] in "\n>" or self.view[self.start] == "<"

    # Helpers

    def _add(self, span: Span) -> int:
        self.spans.append(span)
        return span.end

    def _add_unseen(self, start: int, end: int) -> int:
        return self._add(Span(Markup.UNSEEN, start, end, end, end))

    def _free(self) -> int:
        """Where the text starts that no span has taken."""
        return self.spans[-1].end if self.spans else self.start

    def _find(self, closer: str, position: int) -> int:
        """The next `closer`, or -1. It is remembered, so a run of stray openers costs linear time."""
        if self._upcoming is None:
            self._upcoming = {}
        known = self._upcoming.get(closer, 0)
        if 0 <= known <= position:
            known = self._upcoming[closer] = self.view.find(closer, position, self.end)
        return known
