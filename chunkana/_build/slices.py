"""A cut's text, lines and overlap, which chunks and records both have."""

from chunkana._build.overlap import opening, tail
from chunkana._cut.cuts import Cut
from chunkana._cut.cutter import Cutter
from chunkana._native import mypyc_attr
from chunkana._scan.block_ids import block_ids_in, without_ranges
from chunkana._scan.blocks import Block


@mypyc_attr(acyclic=True, free_list_len=1)
class Slice:
    def __init__(self, cut: Cut, blocks: list[Block], content: str, removed: list[tuple[int, int]] | None) -> None:
        self.cut = cut
        self.blocks = blocks  # that it overlaps
        self.content = content
        self.removed = removed  # the ranges of the document that `content` leaves out
        self.start_line = 0
        self.end_line = 0
        self.previous_tail = ""  # the end of the slice before, as this one's overlap
        self.opening = ""  # its own start, as the overlap of the slice before


@mypyc_attr(acyclic=True, free_list_len=1)
class Slicer:
    """It takes one document's cuts in order."""

    def __init__(self, cutter: Cutter) -> None:
        self.document = cutter.document
        self.options = cutter.plan.options
        self._following = -1  # where the next slice is expected to start
        self._line = 0  # at that place
        self._tail = ""

    def take(self, cut: Cut) -> Slice:
        document = self.document
        blocks = document.blocks_in(cut.start, cut.end)
        if self.options.strips_block_ids:
            removed = block_ids_in(document, cut.start, cut.end)
            sliced = Slice(cut, blocks, without_ranges(document.text, cut.start, cut.end, removed), removed)
        else:
            sliced = Slice(cut, blocks, document.text[cut.start : cut.end], None)
        if cut.start + document.offset != self._following:
            self._line = blocks[0].line + document.view.count("\n", blocks[0].start, cut.start)
        sliced.start_line = self._line
        sliced.end_line = self._end_line(cut, blocks[-1])
        has_previous, has_next = self._following >= 0, cut.following < len(document.view)
        if has_previous or has_next:
            self._add_overlap(sliced, has_previous, has_next)
        self._following = cut.following + document.offset
        return sliced

    def _end_line(self, cut: Cut, last: Block) -> int:
        """A slice's lines run through the blank lines after it."""
        view, blocks, following = self.document.view, self.document.blocks, cut.following
        index = self.document.index_at(following)
        if index < len(blocks) and blocks[index].start >= cut.end:
            self._line = blocks[index].line
        elif last.start >= cut.start:
            self._line = last.line + view.count("\n", last.start, following)
        else:
            self._line += view.count("\n", cut.start, following)
        ends_line = following < len(view) and view.find("\n", cut.end, following) >= 0
        return self._line - 1 if ends_line else self._line

    def _add_overlap(self, sliced: Slice, has_previous: bool, has_next: bool) -> None:
        wanted, most = self.options.overlap * sliced.cut.ratio, self.options.overlap_cap * len(sliced.content)
        reach = int(wanted if wanted < most else most)
        if reach and has_previous:
            sliced.opening = opening(sliced.content, reach)
        sliced.previous_tail, self._tail = self._tail, tail(sliced.content, reach) if reach and has_next else ""


def slices_of(cutter: Cutter, cuts: list[Cut]) -> list[Slice]:
    slicer = Slicer(cutter)
    return [slicer.take(cut) for cut in cuts]
