"""What is decided once for a whole document, before the first cut."""

from dataclasses import dataclass

from chunkana.census import Census
from chunkana.chunk import ChunkMetadata
from chunkana.config import AdaptiveSizeConfig, ChunkConfig
from chunkana.strategies import Strategy, select_strategy


@dataclass(slots=True)
class Rules:
    config: ChunkConfig
    strategy: Strategy
    limit: int
    minimum: int
    has_preamble: bool  # text before the first heading stays apart
    binds_code: bool
    chars_per_unit: float  # in typical text; 1 when sizes are in characters
    adaptive: ChunkMetadata | None


def decide_rules(census: Census, config: ChunkConfig, chars_per_unit: float) -> Rules:
    strategy = select_strategy(census, config)
    limit, minimum, metadata = config.max_chunk_size, config.min_chunk_size, None
    if config.use_adaptive_sizing:
        adaptive = config.adaptive_config or AdaptiveSizeConfig()
        complexity = census.complexity(adaptive)
        scale = adaptive.min_scale + complexity * (adaptive.max_scale - adaptive.min_scale)
        limit = max(1, min(limit, int(adaptive.base_size * scale)))
        minimum = minimum * limit // config.max_chunk_size
        metadata = ChunkMetadata(adaptive_size=limit, content_complexity=complexity, size_scale_factor=scale)
    has_preamble = config.extract_preamble and census.headings > 0
    binds_code = strategy.binds_code and config.enable_code_context_binding
    return Rules(config, strategy, limit, minimum, has_preamble, binds_code, chars_per_unit, metadata)
