"""Which quotes and list items a line stands in, by CommonMark's rules.

This is the only code that reads line by line. The scanner calls it for the few lines whose meaning
depends on their surroundings, and it reads only from the last place where nothing was open.
"""

import re
from dataclasses import dataclass

from chunkana.limits import MAX_NESTING
from chunkana.syntax import html
from chunkana.syntax.layout import line_end

Containers = tuple[int, ...]  # outermost first: QUOTE, or the indentation that an item's content has
QUOTE = 0

MARKER = r"(?:[-+*]|[0-9]{1,9}[.)])"
# Three marks are spelt out and the rest is one character class, so a long line costs no backtracking stack.
RULE = r"(?:-[ \t]*+-[ \t]*+-[- \t]*+|\*[ \t]*+\*[ \t]*+\*[* \t]*+|_[ \t]*+_[ \t]*+_[_ \t]*+)$"

_QUOTE = re.compile(r" {0,3}> ?")
_CONTAINER = re.compile(rf" {{0,3}}(?:> ?|(?!{RULE})(?P<marker>{MARKER})(?:(?P<empty> *+$)| {{1,4}}(?! )| ))")
_NOT_PARAGRAPH = re.compile(rf" *+$| {{0,3}}(?:{RULE}|#{{1,6}}(?: |$))")
_CANNOT_OPEN_PARAGRAPH = re.compile(r""" {4}| {0,3}\[[^\]]{1,999}\]: *+\S++(?: ++["'(].*)? *+$""")
_LAST_FRESH_START = re.compile(r"(?s:.*)\n[ \t]*+(?=\n\S)")


@dataclass(slots=True)
class Line:
    containers: Containers
    text: str  # what follows their markers, with tabs expanded
    is_sibling: bool  # it has exactly the containers of the line before
    opens: bool  # it opens a container

    @property
    def indent(self) -> int:
        return len(self.text) - len(self.text.lstrip(" "))


@dataclass(slots=True)
class Nesting:
    """The state after every line that starts at or before `position`."""

    position: int = 0
    containers: Containers = ()
    paragraph: int | None = None  # where the open paragraph starts
    in_html: bool = False  # an HTML block is open, up to the next blank line

    def restart(self, position: int, containers: Containers = ()) -> None:
        self.position, self.containers, self.paragraph, self.in_html = position, containers, None, False

    def advance(self, view: str, stop: int) -> None:
        """Read the lines whose preceding newline lies before `stop`."""
        if fresh := _LAST_FRESH_START.match(view, self.position, stop):
            self.restart(fresh.end())
        while (newline := view.find("\n", self.position, stop)) >= 0:
            line = self.peek(view, newline + 1)
            self.position = line_end(view, newline + 1)
            if self.in_html and line.is_sibling and line.text:
                continue
            tag = html.OPENS_BLOCK.match(line.text)
            continues = self.paragraph is not None and not line.opens
            self.in_html = bool(tag) and not (continues and tag and tag["lone_tag"])
            if self.in_html or _NOT_PARAGRAPH.match(line.text):
                self.containers, self.paragraph = line.containers, None
            elif not continues:  # a line that continues a paragraph keeps its containers, even without their marks
                self.containers = line.containers
                self.paragraph = None if _CANNOT_OPEN_PARAGRAPH.match(line.text) else newline + 1

    def peek(self, view: str, start: int) -> Line:
        """Parse the next line, which starts at `start`, without consuming it."""
        text = _line(view, start)
        kept, column = _match(text, self.containers)
        containers, is_sibling = self.containers[:kept], kept == len(self.containers)
        if self.in_html and is_sibling:
            return Line(containers, text[column:], True, False)
        while len(containers) < MAX_NESTING and (opened := _CONTAINER.match(text, column)):
            marker, is_empty = opened["marker"], opened["empty"] is not None
            if marker and is_sibling and self.paragraph is not None and (is_empty or marker[:-1] not in ("", "1")):
                break  # only a filled bullet or "1." interrupts a paragraph
            width = (opened.end("marker") + 1 if is_empty else opened.end()) - column
            containers, column, is_sibling = (*containers, width if marker else QUOTE), opened.end(), False
        return Line(containers, text[column:], is_sibling, len(containers) > kept)


def find_line(
    view: str, position: int, containers: Containers, wanted: re.Pattern[str], stop: int | None = None
) -> tuple[int, bool]:
    """The newline before the first `wanted` line after `position`, or else where the containers end."""
    if not containers:
        found = wanted.search(view, position)
        return (found.start(), True) if found else (len(view), False)
    while (newline := view.find("\n", position, stop)) >= 0:
        text = _line(view, newline + 1)
        kept, column = _match(text, containers)
        if kept < len(containers):
            return newline, False
        if wanted.match("\n" + text[column:]):
            return newline, True
        position = newline + 1
    return stop or len(view), False


def _line(view: str, start: int) -> str:
    return view[start : line_end(view, start)].rstrip(" \t").expandtabs(4)


def _match(text: str, containers: Containers) -> tuple[int, int]:
    """How many of the containers a line continues, and the column after their markers."""
    column = 0
    for kept, width in enumerate(containers):
        if width == QUOTE:
            if not (quote := _QUOTE.match(text, column)):
                return kept, column
            column = quote.end()
        elif text[column : column + width].strip(" "):
            return kept, column
        else:
            column += width
    return len(containers), column
