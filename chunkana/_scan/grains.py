"""How fine a cut is."""

from typing import Final

from chunkana.chunk import ChunkType


class Grain:
    def __init__(self, name: ChunkType, fineness: int) -> None:
        self.name: ChunkType = name
        self.fineness = fineness


SECTION: Final = Grain("section", 0)
PARAGRAPH: Final = Grain("paragraph", 1)
SENTENCE: Final = Grain("sentence", 2)
FRAGMENT: Final = Grain("fragment", 3)
