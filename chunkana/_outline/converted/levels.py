"""The headings of a converted document, and their levels."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from typing import Final

from chunkana._outline.converted.lines import TextLine
from chunkana._outline.converted.numbering import Numbered, Rank
from chunkana._scan.labels import is_caption

_OUTER_SECTIONS: Final = re.compile(
    r"abstract|summary|executive summary|preface|foreword|introduction|(?:table of )?contents|acknowledge?ments?|"
    r"references|bibliography|glossary|index|appendix|appendices|contenidos?|[ií]ndice.*|inhalt\w*|literatur\w*|"
    r"table des matières|références|referencias|bibliograf[ií]a|"
    r"содержание|оглавление|литература|目录|目次|摘要|参考文献",
    re.IGNORECASE,
)
_WITHIN_CHAPTERS: Final = ("summary", "introduction")
_BOLD, _PLAIN = 7, 8  # below every marked level
_DEEPEST: Final = 6
_TITLE_REACH: Final = 2000
_FRONT_PAGES: Final = 20_000  # characters
_LONG_SECTION: Final = 6000


@dataclass(slots=True, eq=False)
class Found:
    """A heading."""

    lines: list[TextLine]
    size: float  # its marked level, or how it would rank among those
    number: Numbered | None = None
    listed_depth: int = 0  # in the contents
    level: int = 0


def find_headings(
    lines: list[TextLine],
    numbered: list[Numbered],
    listed: dict[TextLine, int],
    entries: set[TextLine],
    page_openers: set[TextLine] | None,
) -> list[Found]:
    """`listed` are the lines that the contents name, and `entries` the lines that name them.

    `page_openers` are the first lines of pages that follow a short one. It is None if there are no pages.
    Then a bold or plain line without a number is no heading.
    """
    promotes = page_openers is not None
    by_line = {number.lines[0]: number for number in numbered}
    plain_until = _end_of_unmarked_text(lines, numbered, len(listed)) if promotes else 0
    marks_none = len(numbered) >= 3 and not any(number.lines[0].level or number.lines[0].is_bold for number in numbered)
    headings: list[Found] = []
    for at, line in enumerate(lines):
        if headings and line in headings[-1].lines:
            continue
        if number := by_line.get(line):
            headings.append(Found(number.lines, min(part.level or _BOLD for part in number.lines), number))
        elif line in listed or (line.block.is_outline_heading() and line.text and not (marks_none and _is_code(line))):
            headings.append(Found([line], line.level or _BOLD, None, listed.get(line, 0)))
        elif line in entries:
            continue
        elif promotes and line.is_bold and line.is_alone:
            if _stands_like_title(lines, at):
                headings.append(Found([line], _BOLD))
        elif line.start < plain_until and _stands_like_title(lines, at) and _reads_like_title(lines, at):
            headings.append(Found([line], _PLAIN))
    _rank_lookalikes(headings, {line: at for at, line in enumerate(lines)}, page_openers or set())
    _set_levels(headings)
    return headings


def _end_of_unmarked_text(lines: list[TextLine], numbered: list[Numbered], listed: int) -> int:
    """Plain lines are taken for headings only where nothing else divides the text."""
    size = lines[-1].start if lines else 0
    known = listed + sum(line.level > 0 or line.is_bold for line in lines if line.is_short)
    if known * _LONG_SECTION > size:
        return 0
    return size if (known + len(numbered)) * _LONG_SECTION <= size else numbered[0].lines[0].start


def _is_code(line: TextLine) -> bool:
    """Where a converter marks no headings, `# make install` is a prompt or a comment."""
    return not line.text[0].isupper() and line.text[0].isascii()


def _stands_like_title(lines: list[TextLine], at: int) -> bool:
    line = lines[at]
    if not line.is_short or at + 1 == len(lines) or line.is_row or (line.block.container and line.is_alone):
        return False
    is_phrase = len(line.text) <= 80 and (not line.ends_sentence or line.text.endswith("?")) and line.text[-1] != ","
    if not is_phrase or line.text[0].islower():
        return False
    has_words = sum(map(str.isalpha, line.text)) > len(line.text) / 2 and 2 * line.text.count(" ") < len(line.text) - 2
    return has_words and not is_caption(line.text, 0) and not _names_columns(line, lines[at + 1 : at + 3])


def _names_columns(line: TextLine, below: list[TextLine]) -> bool:
    """Where a converter finds no table, each cell of its header is a bold run, and the rows are lines with numbers."""
    columns = line.source.count("**") // 2
    return columns > 1 and len(below) == 2 and all(_is_row_of(columns, row) for row in below)


def _is_row_of(columns: int, line: TextLine) -> bool:
    cells = line.text.split()
    numbers = sum(any(map(str.isdigit, cell)) for cell in cells)
    return numbers >= columns - 1 and 2 * numbers >= len(cells) and not (line.is_bold or line.level)


def _reads_like_title(lines: list[TextLine], at: int) -> bool:
    """A short line between the end of one paragraph and the start of the next, or right above such a line."""

    def opens_text(index: int) -> bool:
        return index < len(lines) and len(lines[index].text) > 60 and lines[index].text[0].isupper()

    line = lines[at]
    if len(line.text) > 60 or not line.text[0].isalpha():
        return False
    is_after_text = not at or lines[at - 1].ends_sentence or (line.is_alone and lines[at - 1].is_alone)
    is_above_title = at + 2 < len(lines) and line.is_alone and _stands_like_title(lines, at + 1) and opens_text(at + 2)
    return is_after_text and (opens_text(at + 1) or is_above_title)


def _rank_lookalikes(headings: list[Found], position: dict[TextLine, int], page_openers: set[TextLine]) -> None:
    """Among headings that look alike, one that a page ended early for is above the rest, a bare one above the next."""
    sizes = Counter(heading.size for heading in headings if heading.number is None)
    if not sizes or any(heading.listed_depth for heading in headings):
        return
    usual, count = sizes.most_common(1)[0]
    alike = [heading for heading in headings if heading.size == usual and heading.number is None]
    is_flat = usual == min(sizes) and count >= 0.7 * sizes.total()
    openers = [heading for heading in alike if heading.lines[0] in page_openers]
    for heading in openers if is_flat and 3 <= len(openers) <= len(alike) // 3 else ():
        heading.size -= 0.5
    for heading, following in pairwise(alike) if is_flat or usual >= _BOLD else ():
        if position[following.lines[0]] == position[heading.lines[-1]] + 1 and following.size == heading.size:
            following.size += 0.1


def _set_levels(headings: list[Found]) -> None:
    title, outer_size = _title_among(headings), _size_of_chapters(headings)
    enclosed = _within_chapters(headings)
    counts = Counter(heading.lines[0].text for heading in headings)
    opened: list[Found] = []
    for heading in headings:
        is_outer = heading.number is None and heading not in enclosed and _is_outer(heading, outer_size, opened, counts)
        while opened and opened[-1] is not title and (is_outer or not _holds(opened[-1], heading)):
            opened.pop()
        opened = [] if heading is title else opened
        heading.level = min(_DEEPEST, len(opened) + 1)
        opened.append(heading)


def _within_chapters(headings: list[Found]) -> set[Found]:
    """The headings that a later section of the same chapter follows."""
    enclosed: set[Found] = set()
    is_enclosed = False
    for heading in reversed(headings):
        if heading.number:
            is_enclosed = len(heading.number.parts) > 1
        elif is_enclosed:
            enclosed.add(heading)
    return enclosed


def _title_among(headings: list[Found]) -> Found | None:
    """The largest heading at the start, if numbered or listed ones follow soon."""
    first = next((at for at, heading in enumerate(headings) if heading.number or heading.listed_depth), 0)
    if first and headings[first].lines[0].start > max(_FRONT_PAGES, headings[-1].lines[0].start // 4):
        return None
    early = [heading for heading in headings[:first] if heading.lines[0].start < _TITLE_REACH]
    early = [heading for heading in early if not _OUTER_SECTIONS.fullmatch(heading.lines[0].text)]
    return min(early, key=lambda heading: round(heading.size), default=None)


def _size_of_chapters(headings: list[Found]) -> float:
    """The marked level of the outermost numbered headings, if it sets them apart from all other numbered ones, or 0."""
    ranked = [
        ((heading.number.rank, len(heading.number.parts)), heading.size) for heading in headings if heading.number
    ]
    top = min(ranked)[0] if ranked else None
    size = max((size for rank, size in ranked if rank == top), default=0)
    marked = [int(heading.size) for heading in headings if heading.size < _BOLD and not heading.number]
    others = [size for rank, size in ranked if rank != top]
    is_set_apart = size < min(others) < _BOLD if others else 2 * sum(level > size for level in marked) > len(marked)
    return size if is_set_apart else 0


def _is_outer(heading: Found, outer_size: float, opened: list[Found], counts: Counter[str]) -> bool:
    text = heading.lines[0].text
    if heading.listed_depth or not any(above.number for above in opened):
        return False
    return heading.size <= outer_size or (
        counts[text] == 1 and text.casefold() not in _WITHIN_CHAPTERS and bool(_OUTER_SECTIONS.fullmatch(text))
    )


def _holds(above: Found, heading: Found) -> bool:
    outer, inner = above.number, heading.number
    if outer and inner:
        is_prefix = len(outer.parts) < len(inner.parts) and inner.parts[: len(outer.parts)] == outer.parts
        return outer.rank < inner.rank or (outer.rank is inner.rank is Rank.CHAPTER and is_prefix)
    outer_depth = len(outer.parts) if outer and outer.rank is Rank.CHAPTER else above.listed_depth
    if inner:
        return 0 < above.listed_depth < len(inner.parts)
    if heading.listed_depth:
        return 0 < outer_depth < heading.listed_depth or (outer is not None and outer.rank is Rank.PART)
    return outer is not None or above.listed_depth > 0 or above.size < heading.size
