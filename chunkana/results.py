"""Chunks together with figures about them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import sqrt
from typing import Self

from chunkana.analysis import ContentAnalysis
from chunkana.chunk import Chunk


@dataclass(frozen=True)
class ChunkingResult:
    """A document's chunks and its analysis. `processing_time` is in seconds."""

    chunks: list[Chunk]
    strategy_used: str
    processing_time: float
    total_chars: int
    total_lines: int
    analysis: ContentAnalysis


@dataclass(frozen=True)
class ChunkingMetrics:
    """Statistics of chunks' sizes, in the limit's unit."""

    total_chunks: int
    avg_chunk_size: float
    std_dev_size: float
    min_size: int
    max_size: int
    undersize_count: int
    oversize_count: int

    @classmethod
    def from_chunks(
        cls, chunks: Sequence[Chunk], min_chunk_size: int, max_chunk_size: int, measure: Callable[[str], int] = len
    ) -> Self:
        """Measure any chunks against a minimum and a limit."""
        sizes = [measure(chunk.content) for chunk in chunks]
        if not sizes:
            return cls(0, 0.0, 0.0, 0, 0, 0, 0)
        mean = sum(sizes) / len(sizes)
        deviation = sqrt(sum((size - mean) ** 2 for size in sizes) / len(sizes))
        undersize, oversize = sum(size < min_chunk_size for size in sizes), sum(size > max_chunk_size for size in sizes)
        return cls(len(sizes), mean, deviation, min(sizes), max(sizes), undersize, oversize)
