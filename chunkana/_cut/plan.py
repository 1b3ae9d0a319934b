"""What is decided before the first cut: once for a config, and once for a document."""

from typing import Final

from chunkana._cut.scale import Scale
from chunkana._cut.strategies import StrategyChoice
from chunkana._native import mypyc_attr
from chunkana._outline.census import Census
from chunkana._scan.code_cues import CodeCues
from chunkana.chunk import ChunkMetadata
from chunkana.config import AdaptiveSizeConfig, ChunkConfig, TableGroupingConfig
from chunkana.limits import MAX_STRETCH

_LARGEST: Final = 1 << 40  # no text is as long, and sums of sizes still fit a machine word


class Options:
    """A config in the engine's terms. Compiled code reads these attributes far faster than a dataclass's."""

    def __init__(self, config: ChunkConfig, scale: Scale) -> None:
        self.scale = scale
        self.limit = min(_LARGEST, int(config.max_chunk_size))
        self.minimum = min(_LARGEST, int(config.min_chunk_size))
        self.overlap = min(_LARGEST, int(config.overlap_size))
        self.overlap_cap = float(config.overlap_cap_ratio)
        self.is_hard = not config.preserve_atomic_blocks
        self.counts_context = config.size_includes_context
        self.split_level = config.split_level or 0
        self.extracts_preamble = config.extract_preamble
        self.recovers_structure = config.recover_structure
        self.reads_math = config.preserve_latex_blocks
        self.keeps_inline_math = not config.latex_display_only
        self.strips_block_ids = config.strip_obsidian_block_ids
        self.choice = StrategyChoice(config)
        self.binds_code = config.enable_code_context_binding
        self.longest_lead_in = min(_LARGEST, config.max_context_chars_before)
        self.longest_math_lead_in = min(_LARGEST, config.latex_max_context_chars)
        self.longest_afterword = min(_LARGEST, config.max_context_chars_after)
        self.cues = CodeCues(
            min(_LARGEST, config.related_block_max_gap),
            2 * self.longest_lead_in + 100,
            config.bind_output_blocks,
            config.preserve_before_after_pairs,
        )
        self.grouping = (config.table_grouping_config or TableGroupingConfig()) if config.group_related_tables else None
        self.adaptive = (config.adaptive_config or AdaptiveSizeConfig()) if config.use_adaptive_sizing else None


@mypyc_attr(acyclic=True, free_list_len=1)
class Plan:
    def __init__(self, options: Options, census: Census) -> None:
        self.options = options
        self.strategy = options.choice.select(census)
        self.has_preamble = options.extracts_preamble and census.headings > 0  # text before them stays apart
        self.binds_code = self.strategy.binds_code and options.binds_code
        self.limit = options.limit
        self.minimum = options.minimum
        self.adaptive: ChunkMetadata | None = None
        if options.adaptive is not None:
            self._adapt(options.adaptive, census)

    def typical_chars(self, size: int) -> int:
        """How many characters of typical text have this size."""
        scale = self.options.scale
        return size if scale.counts_characters else int(size * scale.typical_ratio)

    def longest_chunk(self) -> int:
        """The most characters that a chunk within the limit can hold."""
        return (
            self.limit if self.options.scale.counts_characters else max(1, self.typical_chars(self.limit * MAX_STRETCH))
        )

    def _adapt(self, adaptive: AdaptiveSizeConfig, census: Census) -> None:
        weighted_shares: list[tuple[float, float]] = [
            (float(adaptive.code_weight), census.share(census.code_chars)),
            (float(adaptive.table_weight), census.share(census.table_chars)),
            (float(adaptive.list_weight), census.share(census.list_chars)),
            (float(adaptive.sentence_length_weight), census.sentence_length() / 100),
        ]
        complexity = min(1.0, sum([weight * min(1.0, share) for weight, share in weighted_shares], 0.0))
        factor = adaptive.min_scale + complexity * (adaptive.max_scale - adaptive.min_scale)
        self.limit = max(1, min(self.limit, int(adaptive.base_size * factor)))
        self.minimum = self.minimum * self.limit // self.options.limit
        self.adaptive = {"adaptive_size": self.limit, "content_complexity": complexity, "size_scale_factor": factor}
