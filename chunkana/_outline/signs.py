"""A quick look for signs that a document was converted. Only then is all its evidence weighed."""

from typing import Final

from chunkana._native import mypyc_attr
from chunkana._scan import kinds
from chunkana._scan.blocks import Block
from chunkana._scan.document import Document
from chunkana._scan.pages import LONGEST_PAGE, interrupts_text
from chunkana._scan.text import NINE, ZERO
from chunkana.limits import MAX_CONVERTED

_LEAST_BETWEEN_NUMBERS: Final = 200
_SHORTEST_WITH_PAGES: Final = 1200
_LONGEST_LINE: Final = 400
_MOST_NUMBERS: Final = 10_000
_MAY_BORDER_NUMBER: Final = bytes(chr(code) in "0123456789<>*|- " for code in range(128))


@mypyc_attr(acyclic=True, free_list_len=1)
class Signs:
    def __init__(self, size: int | None) -> None:
        """A longer document needs more signs. A stream's size is unknown, so the fewest do."""
        self._may_have_pages = size is None or size >= _SHORTEST_WITH_PAGES
        self._extra = 0 if size is None else size // (20 * LONGEST_PAGE)
        self._page_rules = 0
        self.are_found = False
        self._after_rule = ""
        self._dotted = 0
        self._last_dotted = 0
        self._numbers: dict[int, tuple[int, int]] | None = None  # where each was last seen, and the length of its run

    def add(self, document: Document, first: int) -> None:
        """Look at the blocks from index `first` on. A stream adds window by window."""
        view, blocks = document.view, document.blocks
        self.are_found = self.are_found or "\f" in view
        if document.offset > MAX_CONVERTED:
            return
        if 0 < first < len(blocks) and blocks[first - 1].kind is kinds.RULE:
            self._add_rule(view, blocks, first - 1)
        for index in range(first, len(blocks)):
            block = blocks[index]
            kind = block.kind
            if kind is kinds.PARAGRAPH:
                if block.container is None:
                    self._add_text(view, block, block.head_end, document.offset)
            elif kind is kinds.HEADING:
                title = block.text_start + block.level
                if title + 1 >= block.end or view[title] != " " or _may_border_number(view, title + 1):
                    self._add_opening(view, title, block.end)
                if block.head_end < block.end:  # what a rule underlines may be a page number
                    self._add_number(_last_number(view, block.text_start, block.head_end), block.end + document.offset)
            elif kind is kinds.RULE:
                if index + 1 < len(blocks):
                    self._add_rule(view, blocks, index)
            elif kind.is_table:
                self._add_text(view, block, view.find("\n", block.start), document.offset)
            elif kind is kinds.PAGE_BREAK or (kind is kinds.FENCE and not index and _is_markdown(block)):
                self.are_found = True
        self.are_found = self.are_found or self._dotted >= 2 + self._extra

    def _add_rule(self, view: str, blocks: list[Block], index: int) -> None:
        below = blocks[index + 1]
        opening = view[below.start : min(below.end, below.start + _LONGEST_LINE)]
        is_repeated = opening == self._after_rule
        self._page_rules += is_repeated or (index > 0 and interrupts_text(view, blocks, index))
        self.are_found = self.are_found or self._page_rules > 2 * self._extra
        self._after_rule = opening

    def _add_text(self, view: str, block: Block, line_end: int, offset: int) -> None:
        start, end = block.text_start, block.end
        if _may_border_number(view, start):
            self._add_opening(view, start, end)
            self._add_number(_first_number(view, start, end), start + offset)
        if _may_border_number(view, end - 1):
            if self._may_have_pages:
                self._add_number(_last_number(view, start, end), end + offset)
            self.are_found = self.are_found or (ZERO <= ord(view[end - 1]) <= NINE and _has_leader(view, start, end))
        if start < line_end < end and line_end < start + _LONGEST_LINE and self._may_have_pages:
            if _may_border_number(view, line_end - 1):
                self._add_number(_last_number(view, start, line_end), start + offset)
            line_start = view.rfind("\n", start, end) + 1
            if _may_border_number(view, line_start):
                self._add_number(_first_number(view, line_start, end), end + offset)

    def _add_opening(self, view: str, start: int, end: int) -> None:
        """Count numbers such as 2.1 that rise, as those of sections do and those of releases don't."""
        major = _first_number(view, start, end)
        if major > 0:
            dot = view.find(".", start, min(end, start + 60))
            if 0 < dot < end - 3 and view[dot - 1].isdigit() and view[dot + 1].isdigit():
                number = 1000 * major + _first_number(view, dot + 1, end)
                self._dotted += 1 if number > self._last_dotted else -1 if self._dotted else 0
                self._last_dotted = number

    def _add_number(self, number: int, position: int) -> None:
        if not (self._may_have_pages and 0 < number < _MOST_NUMBERS):
            return
        if self._numbers is None:
            self._numbers = {}
        before, run = self._numbers.get(number - 1, (position, 0))
        run = run + 1 if position - before >= _LEAST_BETWEEN_NUMBERS else 1
        self._numbers[number] = (position, run)
        self.are_found = self.are_found or run >= 3 + self._extra


def _may_border_number(view: str, position: int) -> bool:
    code = ord(view[position])
    return code < 128 and _MAY_BORDER_NUMBER[code] != 0


def _is_markdown(fence: Block) -> bool:
    return fence.language.lower() in ("markdown", "md")


def _has_leader(view: str, start: int, end: int) -> bool:
    return view.find("....", max(start, end - 12), end) >= 0 or view.find(". . .", max(start, end - 12), end) >= 0


def _first_number(view: str, position: int, end: int) -> int:
    """The number that the text opens with, after any markup, or 0."""
    end = min(end, position + _LONGEST_LINE)
    while position < end and not ZERO <= ord(view[position]) <= NINE:
        if view[position] == "<":
            position = max(position, view.find(">", position, end))
        elif view[position] != " " and view[position] != "*" and view[position] != "|" and view[position] != "-":
            return 0
        position += 1
    number = 0
    while position < end and ZERO <= ord(view[position]) <= NINE and number < _MOST_NUMBERS:
        number, position = 10 * number + ord(view[position]) - ZERO, position + 1
    return number


def _last_number(view: str, start: int, end: int) -> int:
    """The number that the text ends with, before any markup or a total as in "3 / 20", or 0."""
    start = max(start, end - _LONGEST_LINE)
    while end > start and not ZERO <= ord(view[end - 1]) <= NINE:
        if view[end - 1] == ">":
            end = max(start, view.rfind("<", start, end)) + 1
        elif view[end - 1] != " " and view[end - 1] != "*" and view[end - 1] != "|" and view[end - 1] != "-":
            return 0
        end -= 1
    first = end
    while first > start and ZERO <= ord(view[first - 1]) <= NINE:
        first -= 1
    before = view[max(start, first - 4) : first].rstrip()
    if first < end and before.endswith(("/", " of")):
        return _last_number(view, start, view.rfind("/" if before[-1] == "/" else " of", start, first))
    return _first_number(view, first, end)
