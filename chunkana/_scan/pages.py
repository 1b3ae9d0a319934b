"""The marks that converters leave between pages, and the sentences that those tear."""

import re
from typing import Final

from chunkana._scan import kinds
from chunkana._scan.blocks import Block

_PAGE_BREAK: Final = re.compile(
    r"""--- \ end\ of\ page(?:\.page_number=(?P<ended>\d{1,6}) | =(?P<ended_from_0>\d{1,6}))\ ---
    | \{(?P<opened_from_0>\d{1,6})\}-{20,}
    | <!--\ ?(?:page[\ _-]?break | (?:page|slide\ number):?\ (?P<opened>\d{1,6}))\ ?-->""",
    re.VERBOSE | re.IGNORECASE,
)
_PLACEHOLDER: Final = re.compile(
    r"\*\*(?:==> picture \[[\d x]*\] intentionally omitted <==|-+ \w+ of picture text -+)\*\*(?:<br>)?"
)
LONGEST_PAGE: Final = 15_000
MOST_BETWEEN_PAGES: Final = 8  # blocks


def marker_kind(view: str, start: int, end: int) -> kinds.Kind | None:
    """If the line is a page break, or stands for a picture."""
    if view[start] == "*":
        is_placeholder = (
            view[start + 2 : start + 3] in ("=", "-") and _PLACEHOLDER.fullmatch(view, start, end) is not None
        )
        return kinds.FURNITURE if is_placeholder else None
    is_likely = end - start < 100 and view[end - 1] in "->" and (view[start] != "<" or view[start + 1] == "!")
    return kinds.PAGE_BREAK if is_likely and _PAGE_BREAK.fullmatch(view, start, end) else None


def page_after(marker: str) -> tuple[int, bool]:
    """The number, from 1, of the page that follows a marker, or 0; and whether the marker ends the page before."""
    found = _PAGE_BREAK.fullmatch(marker)
    if found is None or found.lastgroup is None:
        return 0, True
    spelling = found.lastgroup
    page = int(found[spelling]) + (1 if spelling.endswith("from_0") else 0)
    return (page + 1, True) if spelling.startswith("ended") else (page, False)


def across_page_break(view: str, blocks: list[Block], index: int, step: int) -> int:
    """The index of the nearest block in one direction, if only the edge of a page lies between the two, or -1."""
    other = index + step
    while 0 <= other < len(blocks) and blocks[other].kind.is_between_pages and abs(other - index) < MOST_BETWEEN_PAGES:
        other += step
    if not 0 <= other < len(blocks):
        return -1
    first = blocks[min(index, other)]
    return (
        other if abs(other - index) > 1 or view.find("\f", first.end, blocks[max(index, other)].text_start) >= 0 else -1
    )


def is_torn(view: str, above: Block, below: Block) -> bool:
    """Whether a sentence goes on from one paragraph in the other."""
    if above.kind is not kinds.PARAGRAPH or below.kind is not kinds.PARAGRAPH or below.start < below.text_start - 1:
        return False
    last, first = view[above.end - 1], view[below.text_start]
    if first.islower():
        return last not in ".!?:"
    return last in ",，、" or (
        first.isalnum() and last.isalpha() and not last.isupper() and above.end - above.start > 60
    )


def interrupts_text(view: str, blocks: list[Block], index: int) -> bool:
    """Whether a rule stands where no author would put one: between two lines, or inside a sentence or a table."""
    above, below = blocks[index - 1], blocks[index + 1]
    opening = view[below.text_start : below.text_start + 1]
    may_start_sentence = opening.isupper() or opening.isdigit()  # and the author may just have left out a full stop
    if below.header or (above.end - above.start > 80 and not may_start_sentence and is_torn(view, above, below)):
        return True
    return above.kind is kinds.PARAGRAPH and above.container is None and view.count("\n", above.end, below.start) == 2
