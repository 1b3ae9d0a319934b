"""Finding where a block closes, in time linear in the text however many openers are stray."""

import re
from collections import defaultdict

from chunkana.limits import HTML_TABLE_REACH, REACH
from chunkana.syntax.layout import line_end

_TABLE_TAG = re.compile(r"<(?P<closes>/)?(?P<name>)table(?=[\s>])", re.IGNORECASE)
_ENVIRONMENT_TAG = re.compile(r"\\(?:begin|(?P<closes>end))\{(?P<name>[^{}\n]{1,40})\}")
_MATH_CLOSERS = {"$$": re.compile(r"\$\$"), "\\[": re.compile(r"\\\]")}
_HEADING_OR_FENCE = re.compile(r"\n(?: {0,3}#{1,6}[ \t\n]|[ \t>]*+(?:```|~~~))")
_AFTER_FORMULA = re.compile(r"[ \t.,;]*+(?:\([^()\n]{1,40}\)|\{[^{}\n]{1,80}\}|\^[\w-]{1,40})?[ \t]*+$", re.MULTILINE)
_STARTS_A_BLOCK = re.compile(r"\n[ \t>]*+\n[ \t>]*+\Z")
_STARTS_A_FORMULA = re.compile(r"[ \t]*+\n?[ \t>]*+\S")
_CLOSING_TAGS = re.compile(r"[^>]{0,100}>(?:[ \t]*+</[\w-]++>){0,20}")


class UndecidedError(Exception):
    """The answer lies in text that a stream has not delivered yet."""

    def __init__(self, block_start: int | None) -> None:
        self.block_start = block_start  # if that is before the line at which the scanner stopped


class Closers:
    __slots__ = ("_partners", "_upcoming", "is_final", "view")

    def __init__(self, view: str, is_final: bool) -> None:
        self.view = view
        self.is_final = is_final
        self._upcoming: dict[re.Pattern[str], re.Match[str] | None] = {}
        self._partners: dict[re.Pattern[str], dict[int, int]] = {}

    def raw_html_end(self, start: int, closer: re.Pattern[str]) -> int | None:
        found = self._next(closer, start)
        end = self._within(start, found.end() if found else None, REACH)
        return end and line_end(self.view, end)

    def html_table_end(self, start: int) -> int | None:
        end = self._within(start, self._partner(_TABLE_TAG, start), HTML_TABLE_REACH)
        if end is None:
            return None
        last = line_end(self.view, end)
        self.expect_more(last)
        # Converters put several tables, and their wrappers, on one line.
        while (tag := _TABLE_TAG.search(self.view, end, last)) and not tag["closes"]:
            if not (further := self._within(start, self._partner(_TABLE_TAG, tag.start()), HTML_TABLE_REACH)):
                break
            end = further
            if end > last:
                last = line_end(self.view, end)
                self.expect_more(last)
        wrappers = _CLOSING_TAGS.match(self.view, end, last)
        return wrappers.end() if wrappers else end

    def math_end(self, start: int, opener: str) -> int | None:
        view, closer = self.view, _MATH_CLOSERS.get(opener)
        if closer:
            found = self._next(closer, start + 2)
            end = found.end() if found else None
        else:
            end = self._partner(_ENVIRONMENT_TAG, start)
        barrier = self._next(_HEADING_OR_FENCE, start)
        if barrier and (end is None or barrier.start() < end):
            return None
        if (end := self._within(start, end, REACH)) is None:
            return None
        last = line_end(view, end)
        self.expect_more(last + 2)
        if line_end(view, start) == last:
            return last if _AFTER_FORMULA.match(view, end) else None  # else it is inline, in a paragraph
        if opener == "$$" and _STARTS_A_BLOCK.search(view, max(start, end - 80), end - 2):
            self.expect_more(line_end(view, last + 1))
            if _STARTS_A_FORMULA.match(view, end):
                return None  # this `$$` opens the next formula, so ours is stray
        return last

    def expect_more(self, end: int, block_start: int | None = None) -> None:
        """What reaches the end of a stream's window may go on in the next."""
        if end >= len(self.view) and not self.is_final:
            raise UndecidedError(block_start)

    def _within(self, start: int, end: int | None, reach: int) -> int | None:
        if end is None:
            self.expect_more(start + reach + 1)
        return end if end is not None and end - start <= reach else None

    def _next(self, pattern: re.Pattern[str], position: int) -> re.Match[str] | None:
        """The next match. Positions only grow, so an answer holds until it is passed."""
        known = self._upcoming.get(pattern)
        if pattern not in self._upcoming or (known and known.start() < position):
            known = self._upcoming[pattern] = pattern.search(self.view, position)
        return known

    def _partner(self, tags: re.Pattern[str], start: int) -> int | None:
        """The end of the tag that closes the one at `start`. All tags are paired in one pass."""
        if tags not in self._partners:
            partners = self._partners[tags] = {}
            unclosed = defaultdict[str, list[int]](list)
            for tag in tags.finditer(self.view, start):
                if not tag["closes"]:
                    unclosed[tag["name"]].append(tag.start())
                elif unclosed[tag["name"]]:
                    partners[unclosed[tag["name"]].pop()] = tag.end()
        return self._partners[tags].get(start)
