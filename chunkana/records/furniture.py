"""Keeping the furniture at a page's top and foot out of that page's records."""

from chunkana._cut.cuts import Cut
from chunkana._cut.cutter import Cutter
from chunkana._scan.document import Document


def with_furniture_apart(document: Document, breaks: list[int]) -> list[int]:
    """The breaks, and more that set the furniture at each page's top and foot apart."""
    blocks, found = document.blocks, set(breaks)
    for position in [0, *breaks, len(document.view)]:
        first = last = document.index_at(position)
        while first and blocks[first - 1].kind.is_furniture:
            first -= 1
        while last < len(blocks) and blocks[last].kind.is_furniture:
            last += 1
        if first < last:
            found.update([block.start for block in blocks[first : first + 1] + blocks[last : last + 1]])
    return sorted(found)


def cuts_with_text(cutter: Cutter, start: int) -> list[Cut]:
    """The cuts from `start` on, without those that are only furniture."""
    document = cutter.document
    return [
        cut
        for cut in cutter.all_cuts()
        if cut.start >= start
        and not (document.pages and all(block.kind.is_furniture for block in document.blocks_in(cut.start, cut.end)))
    ]
