"""Obsidian's block ids: ` ^name` at the end of a line."""

import re
from typing import Final

from chunkana._scan.document import Document

BLOCK_ID: Final = re.compile(r" \^[A-Za-z0-9-]++(?=[ \t]*+$)", re.MULTILINE)
_LONGEST_ID: Final = 80  # the search goes on past a cut, so that part of an id is not taken for one


def block_ids_in(document: Document, start: int, end: int) -> list[tuple[int, int]]:
    """Their ranges. In code they mean nothing, and one that is all of the text stays."""
    view = document.view
    ranges: list[tuple[int, int]] = []
    for block in document.blocks_in(start, end):
        if not block.kind.is_code:
            for found in BLOCK_ID.finditer(view, max(start, block.start), min(block.end, end + _LONGEST_ID)):
                if found.end() <= end and (ranges or view[start : found.start()].strip()):
                    ranges.append(found.span())
    return ranges


def without_ranges(text: str, start: int, end: int, ranges: list[tuple[int, int]]) -> str:
    parts: list[str] = []
    for gap_start, gap_end in ranges:
        parts.append(text[start:gap_start])
        start = gap_end
    return ("".join(parts) + text[start:end]).rstrip()
