"""A strategy is a few switches that the engine reads. None has an algorithm of its own."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from chunkana.census import Census
    from chunkana.config import ChunkConfig


@dataclass(frozen=True, slots=True)
class Strategy:
    name: str
    starts_chunk_level: int = 0  # headings down to this level start a chunk, except after a small opening
    fills: bool = False  # sections join whenever they fit, whatever their size and kinship
    binds_code: bool = False  # code keeps its explanation, output and twin
    binds_lists: bool = False  # a list that fits is never cut, and keeps its lead-in


CODE_AWARE = Strategy("code_aware", binds_code=True)
LIST_AWARE = Strategy("list_aware", starts_chunk_level=2, binds_lists=True)
STRUCTURAL = Strategy("structural", starts_chunk_level=2)
FALLBACK = Strategy("fallback", fills=True)

STRATEGIES = {strategy.name: strategy for strategy in (CODE_AWARE, LIST_AWARE, STRUCTURAL, FALLBACK)}


def select_strategy(census: "Census", config: "ChunkConfig") -> Strategy:
    if config.strategy_override:
        return STRATEGIES[config.strategy_override]
    if census.fences or census.tables or census.share(census.code_chars) >= config.code_threshold:
        return CODE_AWARE
    structured = census.headings >= config.structure_threshold
    mostly_lists = census.share(census.list_chars) > config.list_ratio_threshold
    many_lists = census.lists >= config.list_count_threshold
    if (mostly_lists and many_lists) if structured else (mostly_lists or many_lists):
        return LIST_AWARE
    return STRUCTURAL if structured else FALLBACK
