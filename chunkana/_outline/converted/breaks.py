"""Where pages begin, and their numbers."""

import re
from bisect import bisect_left
from collections import Counter
from typing import Final

from chunkana._outline.converted.furniture import find_page_numbers
from chunkana._outline.converted.lines import TextLine
from chunkana._scan import kinds
from chunkana._scan.blocks import Block
from chunkana._scan.document import Document
from chunkana._scan.pages import LONGEST_PAGE, interrupts_text, page_after

_FORM_FEED: Final = re.compile("\f")
_SHORTEST_RULED_PAGE: Final = 600


def marked_pages(document: Document, rules: list[Block]) -> list[tuple[int, int]]:
    """The start and number of each page, or none if nothing marks them. The first page is number 1."""
    view = document.view
    markers = [block for block in document.blocks if block.kind is kinds.PAGE_BREAK]
    breaks: list[tuple[int, int]] = []
    for marker in markers:
        number, ends_page = page_after(view[marker.text_start : marker.end])
        breaks.append((marker.end if ends_page else marker.start, number))
    breaks = breaks or [(found.start(), 0) for found in _FORM_FEED.finditer(view)] or [(rule.end, 0) for rule in rules]
    if not breaks:
        return []
    pages = [(0, max(1, breaks[0][1] - 1))]
    for start, number in breaks:
        pages.append((start, number or pages[-1][1] + 1))
    return pages


def rules_between_pages(document: Document, lines: list[TextLine], numbers: list[TextLine]) -> list[Block]:
    """Some converters part pages with a rule, which makes a heading of a line right above it."""
    view, blocks = document.view, document.blocks
    ruled = [(at, block) for at, block in enumerate(blocks) if _rule_of(view, block)]
    if not ruled:
        return []
    spelling = Counter(_rule_of(view, block) for _, block in ruled).most_common(1)[0][0]
    ruled = [(at, block) for at, block in ruled if _rule_of(view, block) == spelling]
    rules = [block for _, block in ruled]
    if len(view) > LONGEST_PAGE * (len(rules) + 1):
        return []
    sudden = [
        at for at, rule in ruled if not rule.level and 0 < at < len(blocks) - 1 and interrupts_text(view, blocks, at)
    ]
    if 10 * len(sudden) >= len(rules):
        return rules
    starts = [line.start for line in lines]
    edges = [bisect_left(starts, rule.end) for rule in rules]
    numbers = numbers or find_page_numbers(lines, edges, len(view))
    beside = {edge + step for edge in edges for step in (-2, -1, 0, 1)}
    if numbers and 2 * sum(line.index in beside for line in numbers) > len(numbers):
        return rules
    return rules if are_pages_apart(rules, len(view)) and _share_a_header(lines, edges) else []


def are_pages_apart(rules: list[Block], size: int) -> bool:
    return size >= _SHORTEST_RULED_PAGE * len(rules)


def _rule_of(view: str, block: Block) -> str:
    is_underlined = block.level == 2 and block.head_end < block.end
    if block.container is not None or not (is_underlined or block.kind is kinds.RULE):
        return ""
    rule = view[block.head_end if is_underlined else block.start : block.end].strip()
    return rule if rule in ("---", "-----") else ""


def _share_a_header(lines: list[TextLine], edges: list[int]) -> bool:
    openings = [lines[edge] for edge in edges if edge < len(lines) and lines[edge].is_short]
    if len(openings) < 2:
        return False
    text, count = Counter(line.text for line in openings).most_common(1)[0]
    is_outermost = all(line.level == 1 or (not line.level and line.is_alone) for line in openings if line.text == text)
    count += lines[0].text == text
    is_title = " " in text and ":" not in text and text[-1] not in ".,!?"  # a diary's entries open alike too
    return count >= max(3, 0.8 * len(edges)) and is_outermost and is_title
