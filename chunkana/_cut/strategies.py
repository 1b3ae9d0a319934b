"""A strategy is a few switches that the engine reads. None has an algorithm of its own."""

from typing import Final

from chunkana._outline.census import Census
from chunkana.config import ChunkConfig


class Strategy:
    def __init__(
        self,
        name: str,
        *,
        starts_chunk_level: int = 0,
        fills: bool = False,
        binds_code: bool = False,
        binds_lists: bool = False,
    ) -> None:
        self.name = name
        self.starts_chunk_level = starts_chunk_level  # headings down to it start a chunk, except after a small opening
        self.fills = fills  # sections join whenever they fit, whatever their size and kinship
        self.binds_code = binds_code  # code keeps its explanation and the code that is related to it
        self.binds_lists = binds_lists  # every list keeps its lead-in


CODE_AWARE: Final = Strategy("code_aware", binds_code=True)
LIST_AWARE: Final = Strategy("list_aware", starts_chunk_level=2, binds_lists=True)
STRUCTURAL: Final = Strategy("structural", starts_chunk_level=2)
FALLBACK: Final = Strategy("fallback", fills=True)

STRATEGIES: Final = {strategy.name: strategy for strategy in (CODE_AWARE, LIST_AWARE, STRUCTURAL, FALLBACK)}


class StrategyChoice:
    """The options that choose a strategy."""

    def __init__(self, config: ChunkConfig) -> None:
        self.override = STRATEGIES[config.strategy_override] if config.strategy_override else None
        self.code_threshold = float(config.code_threshold)
        self.structure_threshold = config.structure_threshold
        self.list_ratio_threshold = float(config.list_ratio_threshold)
        self.list_count_threshold = config.list_count_threshold

    def select(self, census: Census) -> Strategy:
        if self.override is not None:
            return self.override
        if census.fences or census.tables or census.share(census.code_chars) >= self.code_threshold:
            return CODE_AWARE
        structured = census.headings >= self.structure_threshold
        mostly_lists = census.share(census.list_chars) > self.list_ratio_threshold
        many_lists = census.lists >= self.list_count_threshold
        if (mostly_lists and many_lists) if structured else (mostly_lists or many_lists):
            return LIST_AWARE
        return STRUCTURAL if structured else FALLBACK
