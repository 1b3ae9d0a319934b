"""The counts that choose a document's strategy and its adaptive limit."""

from chunkana._native import i64, mypyc_attr
from chunkana._scan import kinds
from chunkana._scan.blocks import Block
from chunkana._scan.document import Document
from chunkana._scan.prose import count_stops


@mypyc_attr(acyclic=True, free_list_len=1)
class Census:
    def __init__(self) -> None:
        self.chars = 0
        self.headings = 0
        self.fences = 0
        self.tables = 0
        self.lists = 0
        self.sentences = 0
        self.code_chars = 0
        self.table_chars = 0
        self.list_chars = 0
        self.math_chars = 0

    def add(self, document: Document, first: int, end: int, counts_sentences: bool) -> None:
        """Count the blocks from index `first` on, in a text that goes up to `end`. A stream adds window by window."""
        blocks = document.blocks
        self.chars = end - document.start
        previous_end: i64 = 0
        if first:
            previous_end = blocks[first - 1].end
        for block in blocks[first:] if first else blocks:
            if block.kind is not kinds.PARAGRAPH:
                self._add_block(block)
            if block.container is not None and (outer_list := block.container.outer_list) is not None:
                is_first = outer_list.start == block.start
                self.lists += is_first
                self.list_chars += block.end - (block.start if is_first else previous_end)
            previous_end = block.end
            if counts_sentences and not block.kind.is_atomic:  # this reads all the prose, so it is done on request
                self.sentences += count_stops(document.view, block.start, block.end)

    def _add_block(self, block: Block) -> None:
        size = block.end - block.start
        if block.kind.is_code:
            self.fences += block.kind is kinds.FENCE
            self.code_chars += size
        elif block.kind.is_table:
            self.tables += 1
            self.table_chars += size
        elif block.kind is kinds.MATH:
            self.math_chars += size
        elif block.is_outline_heading():
            self.headings += 1

    def share(self, chars: int) -> float:
        return chars / self.chars if self.chars else 0.0

    def sentence_length(self) -> float:
        prose = self.chars - self.code_chars - self.table_chars - self.math_chars
        return max(0, prose) / max(1, self.sentences)


def take_census(document: Document, counts_sentences: bool) -> Census:
    census = Census()
    census.add(document, 0, len(document.view), counts_sentences)
    return census
