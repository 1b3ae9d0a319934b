"""A cut's text and lines, which chunks and records both have."""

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
        self.overlap = 0  # the most characters that a neighbour takes from it as overlap

    def opening(self) -> str:
        return opening(self.content, self.overlap)

    def tail(self) -> str:
        return tail(self.content, self.overlap)


@mypyc_attr(acyclic=True, free_list_len=1)
class Slicer:
    """It takes one document's cuts in order."""

    def __init__(self, cutter: Cutter) -> None:
        self.document = cutter.document
        self.options = cutter.plan.options
        self._following = -1  # where the next slice is expected to start
        self._line = 0  # at that place

    def take(self, cut: Cut) -> Slice:
        document, options = self.document, self.options
        blocks, removed = document.blocks_in(cut.start, cut.end), None
        if options.strips_block_ids:
            removed = block_ids_in(document, cut.start, cut.end)
            content = without_ranges(document.text, cut.start, cut.end, removed)
        else:
            content = document.text[cut.start : cut.end]
        wanted, most = float(options.overlap) * cut.ratio, options.overlap_cap * float(len(content))
        sliced = Slice(cut, blocks, content, removed)
        sliced.overlap = int(wanted if wanted < most else most)
        if cut.start + document.offset != self._following:
            first = blocks[0]
            self._line = first.line + (
                document.view.count("\n", first.start, cut.start) if first.start < cut.start else 0
            )
        sliced.start_line = self._line
        sliced.end_line = self._end_line(cut, blocks[-1])
        self._following = cut.following + document.offset
        return sliced

    def _end_line(self, cut: Cut, last: Block) -> int:
        """A slice's lines run through the blank lines after it."""
        view, blocks, following = self.document.view, self.document.blocks, cut.following
        if following >= len(view):
            return self.document.last_line
        index = self.document.index_at(following)
        if index < len(blocks) and blocks[index].start >= cut.end:
            self._line = blocks[index].line
        elif last.start >= cut.start:
            self._line = last.line + view.count("\n", last.start, following)
        else:
            self._line += view.count("\n", cut.start, following)
        ends_line = view[following - 1] == "\n" or view.find("\n", cut.end, following) >= 0
        return self._line - 1 if ends_line else self._line


def slices_of(cutter: Cutter, cuts: list[Cut]) -> list[Slice]:
    slicer = Slicer(cutter)
    return [slicer.take(cut) for cut in cuts]
