"""From cuts to chunks. Lists, iterators and streams all come from `Builder.build`."""

from collections.abc import Iterator
from math import ceil
from typing import Final

from chunkana._native import mypyc_attr
from chunkana._build.hints import hints_for
from chunkana._build.metadata import describe
from chunkana._build.overlap import head, tail
from chunkana._cut.cuts import Cut
from chunkana._cut.cutter import Cutter
from chunkana._scan.block_ids import block_ids_in, without_ranges
from chunkana._scan.blocks import Block
from chunkana.chunk import Chunk, ChunkMetadata

_NEW: Final = object.__new__


@mypyc_attr(acyclic=True, free_list_len=1)
class Builder:
    def __init__(self, cutter: Cutter) -> None:
        self.cutter = cutter
        self.document = cutter.document
        self.last: Chunk | None = None  # it still lacks the start of the next chunk as its overlap
        self._count = 0
        self._following = -1  # where the next chunk is expected to start
        self._line = 0  # at that place
        self._tail = ""

    def build(self, cut: Cut) -> Chunk:
        """The next chunk. This completes the one before."""
        document, plan = self.document, self.cutter.plan
        blocks = document.blocks_in(cut.start, cut.end)
        metadata = describe(document, plan, cut, blocks, self._count)
        if self.cutter.title:
            metadata["title"] = self.cutter.title
        removed = block_ids_in(document, cut.start, cut.end) if plan.options.strips_block_ids else None
        if removed is None:
            content = document.text[cut.start : cut.end]
        else:
            content = without_ranges(document.text, cut.start, cut.end, removed)

        chunk: Chunk = _NEW(Chunk)  # these fields need none of the checks in `Chunk.__init__`
        chunk.content = content
        if cut.start + document.offset != self._following:
            self._line = blocks[0].line + document.view.count("\n", blocks[0].start, cut.start)
        self._following = cut.following + document.offset
        chunk.start_line = self._line
        chunk.end_line = self._end_line(cut, blocks[-1])
        chunk.metadata = metadata
        chunk.render_hints = hints_for(document, cut, blocks, content, removed)
        self._add_overlap(content, metadata, cut)
        self.last = chunk
        self._count += 1
        return chunk

    def _end_line(self, cut: Cut, last: Block) -> int:
        """A chunk's lines run through the blank lines after it."""
        view, following = self.document.view, cut.following
        index = self.document.index_at(following)
        if index < len(self.document.blocks) and self.document.blocks[index].start >= cut.end:
            self._line = self.document.blocks[index].line
        elif last.start >= cut.start:
            self._line = last.line + view.count("\n", last.start, following)
        else:
            self._line += view.count("\n", cut.start, following)
        ends_line = following < len(view) and view.find("\n", cut.end, following) >= 0
        return self._line - int(ends_line)

    def _add_overlap(self, content: str, metadata: ChunkMetadata, cut: Cut) -> None:
        options = self.cutter.plan.options
        if self.last is None and cut.following == len(self.document.view):
            return
        wanted, most = options.overlap * cut.ratio, options.overlap_cap * len(content)
        reach = int(wanted if wanted < most else most)
        if self.last is not None and reach and (edge := head(content, reach)):
            self.last.metadata["next_content"] = edge
        if self._tail:
            metadata["previous_content"] = self._tail
            size = len(self._tail)
            metadata["overlap_size"] = size if options.scale.counts_characters else min(options.overlap, ceil(size / cut.ratio))
        self._tail = tail(content, reach) if reach and cut.following < len(self.document.view) else ""

    def completed(self) -> Iterator[Chunk]:
        """Build as far as the cutter can go, and give each chunk when it is complete. `last` is never that."""
        while (cut := self.cutter.next_cut()) is not None:
            previous = self.last
            self.build(cut)
            if previous is not None:
                yield previous

    def finish(self) -> Iterator[Chunk]:
        """All the chunks that are left."""
        yield from self.completed()
        if self.last is not None:
            yield self.last


def build_all(cutter: Cutter, cuts: list[Cut] | None = None) -> list[Chunk]:
    builder = Builder(cutter)
    return [builder.build(cut) for cut in (cutter.all_cuts() if cuts is None else cuts)]
