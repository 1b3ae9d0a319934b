"""A contents page, as evidence of which lines are headings and how deep they are."""

import re
from dataclasses import dataclass
from itertools import pairwise
from typing import Final

from chunkana._outline.converted.lines import TextLine, letters
from chunkana._outline.converted.numbering import read_number

_ENTRY: Final = re.compile(r"(?:- )?(?P<title>.*?[^\s.…·])[\s.…·]++(?P<page>\d{1,4})")
_LEAST_ENTRIES: Final = 4
_LONGEST_GAP: Final = 3  # lines between entries, such as the first half of a long title
_OPENING: Final = 2  # letters
_MOST_SKIPPED: Final = 12  # entries without a heading


@dataclass(slots=True)
class Entry:
    line: TextLine
    page: int
    keys: tuple[str, str]  # its letters, with and without its number
    style: tuple[int, int, bool]  # the parts of its number, its indentation, and whether it is not bold


def find_contents(lines: list[TextLine]) -> list[Entry]:
    """The first run of lines that end with page numbers which never fall."""
    run: list[Entry] = []
    for line in lines:
        if run and line.index > run[-1].line.index + _LONGEST_GAP + 1:
            if _is_contents(run):
                break
            run = []
        if (
            line.text[-1:].isdigit()
            and not line.level
            and len(line.text) < 400
            and (found := _ENTRY.fullmatch(line.text))
        ):
            if run and int(found["page"]) < run[-1].page and _is_contents(run):
                continue
            run.append(_entry(line, found["title"], int(found["page"])))
    return run if _is_contents(run) else []


def _is_contents(run: list[Entry]) -> bool:
    recent = run[-50:]
    rising = sum(first.page <= second.page for first, second in pairwise(recent))
    return len(run) >= _LEAST_ENTRIES and rising >= 0.8 * (len(recent) - 1)


def _entry(line: TextLine, title: str, page: int) -> Entry:
    number, source = read_number(line, title), line.source.expandtabs(4).replace("&nbsp;", " ")
    indent = len(source) - len(source.lstrip("| \xa0")) if not source.startswith("| ") else 0
    depth = len(number.parts) if number else 0
    return Entry(
        line,
        page,
        (letters(title), letters(number.title if number else title)),
        (depth, indent // 2, not source.lstrip("|- ").startswith("**")),
    )


def depths_from_contents(entries: list[Entry], lines: list[TextLine]) -> dict[TextLine, int]:
    """The lines after the contents that its entries name, in its order. A depth is 0 if the entries all look alike."""
    styles = sorted({entry.style[1:] for entry in entries if not entry.style[0]})
    later = [line for line in lines if line.index > entries[-1].line.index and line.is_short]
    marked = {letters(line.text) for line in later if line.level}
    named = {key for entry in entries for key in entry.keys if key}
    openings = {key[:_OPENING] for key in named}
    depths: dict[TextLine, int] = {}
    upcoming = 0
    for line in later:
        opening = line.text[:_OPENING]
        if opening.isalpha() and opening.casefold()[:_OPENING] not in openings:
            continue  # finding all its letters costs far more
        key = letters(line.text)
        if key not in named or (not line.level and (key in marked or line.ends_sentence or line.text[0] in "-•")):
            continue
        for at, entry in enumerate(entries[upcoming : upcoming + _MOST_SKIPPED], upcoming):
            if key in entry.keys:
                depths[line] = entry.style[0] or (styles.index(entry.style[1:]) + 1 if len(styles) > 1 else 0)
                upcoming = at + 1
                break
    return depths if len(depths) >= 3 else {}


def sure_entries(entries: list[Entry], listed: dict[TextLine, int]) -> set[TextLine]:
    """Those whose heading was found. Another line near the contents may just end with a year."""
    found = {letters(line.text) for line in listed}
    return {entry.line for entry in entries if not found.isdisjoint(entry.keys)}
