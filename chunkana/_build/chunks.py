"""From cuts to chunks. Lists, iterators and streams all come from `Builder.build`."""

from collections.abc import Iterator
from math import ceil
from typing import Final

from chunkana._build.hints import hints_for
from chunkana._build.metadata import describe
from chunkana._build.slices import Slice, Slicer
from chunkana._cut.cuts import Cut
from chunkana._cut.cutter import Cutter
from chunkana._native import mypyc_attr
from chunkana.chunk import Chunk

_NEW: Final = object.__new__


@mypyc_attr(acyclic=True, free_list_len=1)
class Builder:
    def __init__(self, cutter: Cutter) -> None:
        self.cutter = cutter
        self.slicer = Slicer(cutter)
        self.last: Chunk | None = None  # it still lacks the start of the next chunk as its overlap
        self._count = 0

    def build(self, sliced: Slice) -> Chunk:
        """The next chunk. This completes the one before."""
        cutter = self.cutter
        metadata = describe(cutter.document, cutter.plan, sliced, self._count)
        if cutter.title:
            metadata["title"] = cutter.title
        if sliced.previous_tail:
            metadata["previous_content"] = sliced.previous_tail
            metadata["overlap_size"] = self._overlap_size(sliced)
        if self.last is not None and sliced.opening:
            self.last.metadata["next_content"] = sliced.opening
        chunk: Chunk = _NEW(Chunk)  # these fields need none of the checks in `Chunk.__init__`
        chunk.content = sliced.content
        chunk.start_line = sliced.start_line
        chunk.end_line = sliced.end_line
        chunk.metadata = metadata
        chunk.render_hints = hints_for(cutter.document, sliced)
        self.last = chunk
        self._count += 1
        return chunk

    def _overlap_size(self, sliced: Slice) -> int:
        options, length = self.cutter.plan.options, len(sliced.previous_tail)
        return length if options.scale.counts_characters else min(options.overlap, ceil(length / sliced.cut.ratio))

    def completed(self) -> Iterator[Chunk]:
        """Build as far as the cutter can go, and give each chunk when it is complete. `last` is never that."""
        while (cut := self.cutter.next_cut()) is not None:
            previous = self.last
            self.build(self.slicer.take(cut))
            if previous is not None:
                yield previous

    def finish(self) -> Iterator[Chunk]:
        """All the chunks that are left."""
        yield from self.completed()
        if self.last is not None:
            yield self.last


def build_all(cutter: Cutter, cuts: list[Cut] | None = None) -> list[Chunk]:
    builder = Builder(cutter)
    return [builder.build(builder.slicer.take(cut)) for cut in (cutter.all_cuts() if cuts is None else cuts)]
