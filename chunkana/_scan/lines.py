"""A cursor over lines, and what the start of a line can be."""

from typing import Final

from chunkana._native import i64, mypyc_attr
from chunkana._scan import kinds
from chunkana._scan.blocks import Container
from chunkana._scan.text import FORM_FEED, NEWLINE, NINE, SPACE, TAB, ZERO, run_end

CODE_INDENT: Final = 4
CONTAINER_MARKS: Final = ">-*+0123456789"
_TAB_STOP: Final = 4
_LONGEST_NUMBER: Final = 9
# Most lines start with a character that can open nothing, and need no further look.
_MAY_OPEN: Final = bytes(chr(code) in CONTAINER_MARKS + "`~|:$\\<#[=_%{(ie" for code in range(128))


@mypyc_attr(acyclic=True, free_list_len=1)
class Line:
    """The line being read. `position` is its first non-blank character after the container marks read so far."""

    def __init__(self, view: str, start: i64, number: i64) -> None:
        """The first `advance` reads the line with that start and number."""
        self.view = view
        self.size: i64 = len(view)
        self.start = start
        self.end = start - 1  # its newline
        self.number = number - 1
        self.text_end = start
        self.position = start
        self.column: i64 = 0  # of `position`
        self.indent: i64 = 0  # from where the innermost container's content starts
        self.follows_empty = False  # `advance` passed an empty line
        self.is_blank = True  # from `position` on
        self.code: i64 = 0  # of the character at `position`
        self.is_plain = False  # that character can open nothing

    def advance(self, passes_empty: bool = False) -> bool:
        """Read the next line, or the next that is not empty. False at the end of the view."""
        view, size, start = self.view, self.size, self.end + 1
        first = start
        code: i64 = 0
        while start < size and (code := ord(view[start])) == NEWLINE and passes_empty:
            start += 1
        if start >= size:
            return False
        self.number += 1 + start - first
        self.follows_empty = start > first
        self.start = self.position = start
        end: i64 = view.find("\n", start)
        self.end = end = end if end >= 0 else size
        while end > start and not SPACE < ord(view[end - 1]) < 128 and view[end - 1].isspace():
            end -= 1
        self.text_end = end
        if code > SPACE and end > start:
            self.column = self.indent = 0
            self.code, self.is_blank, self.is_plain = code, False, code >= 128 or not _MAY_OPEN[code]
        else:
            self._move(start, 0)
        return True

    def put_back(self) -> None:
        """Let the next `advance` read this line again."""
        self.end = self.start - 1
        self.number -= 1

    def skip_to(self, mark: str) -> None:
        """Let the next `advance` read the next line that has `mark`, or else the last line."""
        view, found = self.view, self.view.find(mark, self.end)
        end = found - 1 if found > 0 and view[found - 1] == "\n" else view.rfind("\n", self.end, found)
        if end > self.end:
            self.number += view.count("\n", self.end, end)
            self.end = end

    def enter(self, containers: list[Container]) -> i64:
        """Pass the marks of the containers that this line goes on in, and return how many those are."""
        count: i64 = 0
        for container in containers:
            if container.kind is kinds.QUOTE:
                if self.is_blank or self.indent >= CODE_INDENT or self.view[self.position] != ">":
                    break
                self.pass_quote_mark()
            elif self.indent >= container.indent:
                self.indent -= container.indent
            elif not self.is_blank:
                break
            count += 1
        return count

    def pass_quote_mark(self) -> None:
        self._move(self.position + 1, self.column + 1)
        if self.indent:
            self.indent -= 1

    def pass_item_mark(self, mark_end: i64) -> i64:
        """Return the indentation of the item's content."""
        width = self.indent + mark_end - self.position
        self._move(mark_end, self.column + mark_end - self.position)
        starts_with_code = self.indent > CODE_INDENT
        gap = 1 if self.is_blank or starts_with_code else self.indent
        self.indent -= gap
        return width + gap

    def item_mark_end(self) -> i64:
        """The end of the bullet or number that stands here, or 0."""
        view, end, code = self.view, self.position, self.code
        if code == ord("-") or code == ord("*") or code == ord("+"):
            if not self._is_gap(end + 1) or self.is_rule():
                return 0
            return end + 1
        while end < self.text_end and ZERO <= ord(view[end]) <= NINE:
            end += 1
        if not 0 < end - self.position <= _LONGEST_NUMBER or end == self.text_end:
            return 0
        return end + 1 if (view[end] == "." or view[end] == ")") and self._is_gap(end + 1) else 0

    def heading_level(self) -> i64:
        if self.view[self.position] != "#":
            return 0
        end = run_end(self.view, self.position, self.text_end)
        return end - self.position if end - self.position <= 6 and self._is_gap(end) else 0

    def fence_length(self) -> i64:
        view, start = self.view, self.position
        if (
            start + 3 > self.text_end
            or ord(view[start + 1]) != self.code
            or (view[start] != "`" and view[start] != "~")
        ):
            return 0
        length = self.run_length()
        if length < 3 or (view[start] == "`" and view.find("`", start + length, self.end) >= 0):
            return 0
        return length

    def is_rule(self) -> bool:
        view = self.view
        if ord(view[self.text_end - 1]) != self.code or view[self.position] not in "-*_":
            return False
        count = 0
        for position in range(self.position, self.text_end):
            if ord(view[position]) == self.code:
                count += 1
            elif not self._is_gap(position):
                return False
        return count >= 3

    def run_length(self) -> i64:
        return run_end(self.view, self.position, self.text_end) - self.position

    def is_one_run(self) -> bool:
        return self.position + self.run_length() == self.text_end

    def _is_gap(self, position: i64) -> bool:
        return position >= self.text_end or self.view[position] == " " or self.view[position] == "\t"

    def _move(self, position: i64, margin: i64) -> None:
        """Go to the first non-blank character from `position` on, which is in column `margin`."""
        view, end, column = self.view, self.text_end, margin
        code: i64 = 0
        while position < end:
            code = ord(view[position])
            if code == SPACE:
                column += 1
            elif code == TAB:
                column += _TAB_STOP - column % _TAB_STOP
            elif code != FORM_FEED:  # it opens a page, and takes no room
                break
            position += 1
        self.position, self.column, self.indent = position, column, column - margin
        self.code, self.is_blank = code, position >= end
        self.is_plain = position < end and (code >= 128 or not _MAY_OPEN[code])
