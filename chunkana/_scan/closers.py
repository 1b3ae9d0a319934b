"""Finding where a block closes, in time linear in the text however many openers are stray."""

import re
from sys import maxsize
from typing import Final

from chunkana._scan.comments import closes_comment
from chunkana._scan.html import TABLE_OPENER
from chunkana._scan.text import line_end
from chunkana.limits import LONG_REACH, REACH

_TABLE_TAG: Final = re.compile(r"<(?P<closes>/)?(?P<name>)table(?=[\s>])", re.IGNORECASE)
_ENVIRONMENT_TAG: Final = re.compile(r"\\(?:begin|(?P<closes>end))\{(?P<name>[^{}\n]{1,40})\}")
_DOLLARS: Final = re.compile(r"\$\$")
_CLOSING_BRACKET: Final = re.compile(r"\\\]")
_PERCENTS: Final = re.compile("%%")
_HEADING_OR_FENCE: Final = re.compile(r"\n(?: {0,3}#{1,6}[ \t\n]|[ \t>]*+(?:```|~~~))")
_FORMULA_LABEL: Final = r"\([^()\n]{1,40}\)|\{[^{}\n]{1,80}\}|\^[\w-]{1,40}"
_AFTER_FORMULA: Final = re.compile(rf"[ \t.,;]*+(?:{_FORMULA_LABEL})?[ \t]*+$", re.MULTILINE)
_BLANK_LINE_BEFORE: Final = re.compile(r"\n[ \t>]*+\n[ \t>]*+\Z")
_TEXT_FOLLOWS: Final = re.compile(r"[ \t]*+\n?[ \t>]*+\S")
_CLOSING_TAGS: Final = re.compile(r"[^>]{0,100}>(?:[ \t]*+</[\w-]++>){0,20}")


class Closers:
    """Each method takes the position of an opener, and gives the end of its closer or 0."""

    def __init__(self, view: str) -> None:
        self.view = view
        self.undecided = maxsize  # the first opener that more text could still close
        self._upcoming: dict[str, tuple[int, int]] = {}
        self._partners: dict[str, dict[int, int]] = {}

    def raw_html_end(self, start: int, closer: re.Pattern[str]) -> int:
        return self._within(start, self._next(closer, start)[1], LONG_REACH)

    def comment_end(self, start: int, reach: int) -> int:
        end = self._within(start, self._next(_PERCENTS, start + 2)[1], reach)
        return end if end and closes_comment(self.view, start, end - 2) else 0

    def html_table_end(self, start: int) -> int:
        """Converters put several tables, and their wrappers, on one line. Those count as one."""
        view, end, last = self.view, 0, 0
        opener = start
        while further := self._within(start, self._partner(_TABLE_TAG, opener), LONG_REACH):
            end = further
            if end > last:
                last = line_end(view, end)
            following = TABLE_OPENER.search(view, end, last)
            if following is None:
                break
            opener = following.start()
        wrappers = _CLOSING_TAGS.match(view, end, last)
        return end if wrappers is None else wrappers.end()

    def math_end(self, start: int) -> int:
        view, has_dollars = self.view, self.view[start] == "$"
        if view.startswith("\\begin", start):
            end = self._partner(_ENVIRONMENT_TAG, start)
        else:
            end = self._next(_DOLLARS if has_dollars else _CLOSING_BRACKET, start + 2)[1]
        if end and view.find("\n", start, end) < 0:  # it is inline, in a paragraph, if more text follows it
            return end if self._within(start, end, REACH) and _AFTER_FORMULA.match(view, end) else 0
        barrier, found = self._next(_HEADING_OR_FENCE, start)
        if (found and (not end or barrier < end)) or not self._within(start, end, REACH):
            return 0
        opens_next_formula = (
            has_dollars
            and _BLANK_LINE_BEFORE.search(view, max(start, end - 80), end - 2) is not None
            and _TEXT_FOLLOWS.match(view, end) is not None
        )
        return 0 if opens_next_formula else end

    def wait_for_more(self, start: int, reach: int) -> None:
        """What opens here depends on the next `reach` characters, so a stream must not settle it before them."""
        if start + reach >= len(self.view):
            self.undecided = min(self.undecided, start)

    def _within(self, start: int, end: int, reach: int) -> int:
        if not end:
            self.wait_for_more(start, reach)
        return end if end - start <= reach else 0

    def _next(self, pattern: re.Pattern[str], position: int) -> tuple[int, int]:
        """The range of the next match, with an end of 0 for none. Positions only grow, so it holds until passed."""
        known = self._upcoming.get(pattern.pattern)
        if known is not None and known[0] >= position:
            return known
        match = pattern.search(self.view, position)
        found = self._upcoming[pattern.pattern] = (maxsize, 0) if match is None else match.span()
        return found

    def _partner(self, tags: re.Pattern[str], start: int) -> int:
        """The end of the tag that closes the one at `start`. All tags are paired in one pass."""
        partners = self._partners.get(tags.pattern)
        if partners is None:
            partners = self._partners[tags.pattern] = {}
            unclosed: dict[str, list[int]] = {}
            for tag in tags.finditer(self.view, start):
                openers = unclosed.setdefault(tag["name"], [])
                if not tag["closes"]:
                    openers.append(tag.start())
                elif openers:
                    partners[openers.pop()] = tag.end()
        return partners.get(start, 0)
