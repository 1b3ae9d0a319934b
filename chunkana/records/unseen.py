"""A record's text is verbatim, so what no reader sees is set apart by cuts: pages' furniture, and long comments."""

from bisect import bisect_left, bisect_right

from chunkana._cut.cuts import Cut
from chunkana._cut.cutter import Cutter
from chunkana._scan import grains, kinds
from chunkana._scan.blocks import Block
from chunkana._scan.divisions import comments_in
from chunkana._scan.document import Document
from chunkana._scan.labels import ends_with_colon
from chunkana._scan.pages import across_page_break, is_torn


def breaks_at_furniture(document: Document) -> list[int]:
    """Where furniture starts in a text of many pages, unless a cut there would part a sentence or leave a heading."""
    view, blocks = document.view, document.blocks
    breaks: list[int] = []
    for index, above in enumerate(blocks):
        below = -1 if above.kind.is_between_pages else across_page_break(view, blocks, index, 1)
        found = [block for block in blocks[index + 1 : max(0, below)] if _is_running(document, block)]
        if found and not (above.level or ends_with_colon(view, above.end) or is_torn(view, above, blocks[below])):
            breaks.append(found[0].start)
    return breaks


def _is_running(document: Document, block: Block) -> bool:
    """A page's marker, number or running header, and not just a picture's placeholder."""
    return block.kind is kinds.PAGE_BREAK or (block.kind is kinds.FURNITURE and block.line in document.verdicts)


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


def parted_comments(document: Document, cuts: list[Cut]) -> list[tuple[int, int]]:
    """The comments, scripts and styles that a cut falls in, each with any headings right above it."""
    found: list[tuple[int, int]] = []
    read, ends = -1, [cut.end for cut in cuts if cut.end_grain.fineness > grains.PARAGRAPH.fineness]
    for position in ends:
        index = document.index_at(position)
        if index == read or index == len(document.blocks) or document.blocks[index].level:
            continue
        read, block = index, document.blocks[index]
        for start, end in comments_in(document, block):
            if bisect_right(ends, start) < bisect_left(ends, end):
                has_stop = end < block.end and document.view[end] in ".,;"  # which would be a record of its own
                found.append(
                    (start if start > block.text_start else _with_headings(document.blocks, index), end + int(has_stop))
                )
    return found


def _with_headings(blocks: list[Block], index: int) -> int:
    while index and blocks[index - 1].level:
        index -= 1
    return blocks[index].start


def lies_in(cut: Cut, comments: list[tuple[int, int]]) -> bool:
    """There is a break at each end of a comment, so a cut that ends in one is all in it."""
    index = bisect_left(comments, (cut.end, 0))
    return index > 0 and cut.end <= comments[index - 1][1]


def cuts_with_text(cutter: Cutter, start: int) -> list[Cut]:
    """The cuts from `start` on, without those that are only furniture."""
    document = cutter.document
    has_pages = bool(document.pages or document.verdicts)
    return [
        cut
        for cut in cutter.all_cuts()
        if cut.start >= start
        and not (has_pages and all(block.kind.is_furniture for block in document.blocks_in(cut.start, cut.end)))
    ]
