"""Scanning a stream. Each window is scanned as if it were the end; what more text could change is then taken back."""

from sys import maxsize

from chunkana._scan import kinds
from chunkana._scan.blocks import Block
from chunkana._scan.document import Document
from chunkana._scan.nesting import Nesting
from chunkana._scan.pages import MOST_BETWEEN_PAGES
from chunkana._scan.scanner import read_lines
from chunkana._scan.state import ScanState


class StreamScanner:
    def __init__(self, document: Document, reads_math: bool) -> None:
        self.document = document
        self.settled = document.start  # no later text changes a block before this position
        self.line = document.first_line()  # at `settled`
        self.largest_unsettled_line = self.line  # where the block starts that most needs the memory
        self._reads_math = reads_math
        self._nesting = Nesting(document)

    def scan(self, is_final: bool) -> None:
        """Read what the document has gained, and add the blocks that this settles."""
        document, nesting = self.document, self._nesting
        blocks, first = document.blocks, len(document.blocks)
        if nesting.open_block is not None:
            nesting.open_block = self._next_piece(blocks[-1])
            blocks.append(nesting.open_block)
        state = ScanState(document, self._reads_math, nesting, self.settled, self.line)
        read_lines(state)
        if is_final:
            self.settled = len(document.view)
        elif len(blocks) > first:
            index = self._first_unsettled(first, maxsize if state.closers is None else state.closers.undecided)
            block = blocks[index]
            self.largest_unsettled_line = max(blocks[index:], key=lambda held: held.end - held.start).line
            del blocks[index:]
            nesting.reopen_around(block)
            nesting.open_block = block if block.continues else None
            self.settled, self.line = block.start, block.line
        document.learn_labels(blocks[first:])

    def forget(self, position: int) -> int:
        """Drop the blocks that end before `position`, and return by how much positions moved."""
        document = self.document
        # One more block stays, since a line's meaning can depend on the block above.
        index = nearest = document.index_at(position) - 1
        while index > max(0, nearest - MOST_BETWEEN_PAGES) and document.blocks[index].kind.is_between_pages:
            index -= 1
        distance = document.blocks[index].start if index > 0 else 0
        self.settled -= distance
        if distance:
            document.forget(distance)
        return distance

    def _next_piece(self, above: Block) -> Block:
        piece = Block(above.kind, self.settled, self.settled, self.settled, self.line, above.container)
        piece.continues = True
        return piece

    def _first_unsettled(self, first: int, undecided: int) -> int:
        blocks, last_line = self.document.blocks, self.document.view.rfind("\n") + 1
        index = len(blocks)
        while index > first and blocks[index - 1].start >= last_line and not blocks[index - 1].continues:
            index -= 1
        # The unfinished last line may join the block above it, or take that block's last line as a table's header.
        index = max(first, index - 2)
        while index > first and (blocks[index].start > undecided or not self._can_resume_at(index)):
            index -= 1
        return index

    def _can_resume_at(self, index: int) -> bool:
        """Whether a block reads the same when the block above it is no longer open."""
        view, block, above = self.document.view, self.document.blocks[index], self.document.blocks[index - 1]
        if block.continues:
            return True
        if view[block.start - 1] != "\n" or above.kind is kinds.TARGET:
            return False
        if above.container is not block.container:  # unless a formula, once it closes, goes on in the containers above
            return above.kind is not kinds.MATH or view[block.text_start] not in "$\\"
        if above.kind is kinds.INDENTED_CODE:
            return False
        return above.kind not in (kinds.PARAGRAPH, kinds.HTML) or view.count("\n", above.end, block.start) > 1
