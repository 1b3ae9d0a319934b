"""From cuts to chunks. Lists, iterators and streams all come from `Builder.build`."""

from collections.abc import Iterator
from typing import Final

from chunkana._build.hints import hints_for
from chunkana._build.metadata import Description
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
        self._last_slice: Slice | None = None
        self._last_description: Description | None = None

    def build(self, sliced: Slice) -> Chunk:
        """The next chunk. This completes the one before."""
        previous, before = self._last_description, self._last_slice
        description = Description(self.cutter, sliced, 0 if previous is None else previous.index + 1)
        if previous is not None and before is not None:
            previous.next, previous.next_overlap = sliced.content, sliced.overlap
            description.previous, description.previous_overlap = before.content, before.overlap
        chunk: Chunk = _NEW(Chunk)  # these fields need none of the checks in `Chunk.__init__`
        chunk.content = sliced.content
        chunk.start_line = sliced.start_line
        chunk.end_line = sliced.end_line
        chunk.render_hints = hints_for(self.cutter.document, sliced)
        chunk._description = description
        self.last, self._last_slice, self._last_description = chunk, sliced, description
        return chunk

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
