"""A cursor over lines, and what the start of a line can be."""

from typing import Final

from chunkana._scan.blocks import Container, Nest
from chunkana._scan.text import line_end, run_end

CODE_INDENT: Final = 4
_TAB_STOP: Final = 4
_LONGEST_NUMBER: Final = 9


class Line:
    """The line being read. `position` is its first non-blank character after the container marks read so far."""

    def __init__(self, view: str, start: int, number: int) -> None:
        """The first `advance` reads the line with that start and number."""
        self.view = view
        self.start = start
        self.end = start - 1  # its newline
        self.number = number - 1
        self.text_end = start
        self.position = start
        self.column = 0  # of `position`
        self.margin = 0  # the column at which the innermost container's content starts

    def advance(self) -> bool:
        view, start = self.view, self.end + 1
        if start >= len(view):
            return False
        end = start if view[start] == "\n" else line_end(view, start)
        self.start, self.end = start, end
        self.number += 1
        while end > start and view[end - 1].isspace():
            end -= 1
        self.text_end = end
        self.margin = 0
        self._move(start, 0)
        return True

    def put_back(self) -> None:
        """Let the next `advance` read this line again."""
        self.end = self.start - 1
        self.number -= 1

    def is_blank(self) -> bool:
        return self.position >= self.text_end

    def indent(self) -> int:
        return self.column - self.margin

    def enter(self, containers: list[Container]) -> int:
        """Pass the marks of the containers that this line goes on in, and return how many those are."""
        for count in range(len(containers)):
            container = containers[count]
            if container.kind is Nest.QUOTE:
                if self.is_blank() or self.indent() >= CODE_INDENT or self.view[self.position] != ">":
                    return count
                self.pass_quote_mark()
            elif self.indent() >= container.indent:
                self.margin += container.indent
            elif not self.is_blank():
                return count
        return len(containers)

    def pass_quote_mark(self) -> None:
        after = self.column + 1
        self._move(self.position + 1, after)
        self.margin = after + 1 if self.column > after else after

    def pass_item_mark(self, mark_end: int) -> int:
        """Return the indentation of the item's content."""
        outer, after = self.margin, self.column + mark_end - self.position
        self._move(mark_end, after)
        starts_with_code = self.column - after > CODE_INDENT
        self.margin = after + 1 if self.is_blank() or starts_with_code else self.column
        return self.margin - outer

    def item_mark_end(self) -> int:
        """The end of the bullet or number that stands here, or 0."""
        view, end = self.view, self.position
        if view[end] == "-" or view[end] == "*" or view[end] == "+":
            if self.is_rule():
                return 0
        else:
            while end < self.text_end and ord("0") <= ord(view[end]) <= ord("9"):
                end += 1
            if not 0 < end - self.position <= _LONGEST_NUMBER or end == self.text_end:
                return 0
            if view[end] != "." and view[end] != ")":
                return 0
        return end + 1 if self._is_gap(end + 1) else 0

    def heading_level(self) -> int:
        if self.view[self.position] != "#":
            return 0
        level = self.run_length()
        return level if level <= 6 and self._is_gap(self.position + level) else 0

    def fence_length(self) -> int:
        view, start = self.view, self.position
        if view[start] != "`" and view[start] != "~":
            return 0
        length = self.run_length()
        if length < 3 or (view[start] == "`" and view.find("`", start + length, self.end) >= 0):
            return 0
        return length

    def is_rule(self) -> bool:
        view, start = self.view, self.position
        if view[start] != "-" and view[start] != "*" and view[start] != "_":
            return False
        mark, count = ord(view[start]), 0
        for position in range(start, self.text_end):
            if ord(view[position]) == mark:
                count += 1
            elif not self._is_gap(position):
                return False
        return count >= 3

    def run_length(self) -> int:
        return run_end(self.view, self.position, self.text_end) - self.position

    def is_one_run(self) -> bool:
        return self.position + self.run_length() == self.text_end

    def _is_gap(self, position: int) -> bool:
        return position >= self.text_end or self.view[position] == " " or self.view[position] == "\t"

    def _move(self, position: int, column: int) -> None:
        view, end = self.view, self.text_end
        while position < end:
            if view[position] == " ":
                column += 1
            elif view[position] == "\t":
                column += _TAB_STOP - column % _TAB_STOP
            else:
                break
            position += 1
        self.position, self.column = position, column
