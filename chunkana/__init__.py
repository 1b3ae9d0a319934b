"""Chunkana cuts Markdown into chunks for retrieval."""

from chunkana.analysis import ContentAnalysis
from chunkana.chunk import Chunk, ChunkMetadata
from chunkana.chunker import (
    MarkdownChunker,
    analyze_markdown,
    chunk_file,
    chunk_file_streaming,
    chunk_hierarchical,
    chunk_markdown,
    chunk_stream,
    chunk_with_analysis,
    chunk_with_metrics,
    iter_chunks,
)
from chunkana.config import AdaptiveSizeConfig, ChunkConfig, ChunkerConfig, StreamingConfig, TableGroupingConfig
from chunkana.elements import FencedBlock, Header, LatexBlock, ListBlock, TableBlock
from chunkana.errors import ChunkanaError, ChunkValidationError, ConfigValidationError, MissingExtraError, ParseError
from chunkana.front_matter import read_front_matter
from chunkana.passages import Hit, Passage, select_passages
from chunkana.records.batch import BATCH_SCHEMA, chunk_batch
from chunkana.records.schema import NO_ID
from chunkana.renderers import (
    render_dify_style,
    render_for_embedding,
    render_inline_metadata,
    render_json,
    render_with_context,
    render_with_embedded_overlap,
    render_with_prev_overlap,
)
from chunkana.results import ChunkingMetrics, ChunkingResult
from chunkana.tree import HierarchicalChunkingResult
from chunkana.validation import ValidationResult, validate_chunks
from chunkana.visualization import Visualization, visualize

__version__ = "0.1.0"

__all__ = [
    "BATCH_SCHEMA",
    "NO_ID",
    "AdaptiveSizeConfig",
    "Chunk",
    "ChunkConfig",
    "ChunkMetadata",
    "ChunkValidationError",
    "ChunkanaError",
    "ChunkerConfig",
    "ChunkingMetrics",
    "ChunkingResult",
    "ConfigValidationError",
    "ContentAnalysis",
    "FencedBlock",
    "Header",
    "HierarchicalChunkingResult",
    "Hit",
    "LatexBlock",
    "ListBlock",
    "MarkdownChunker",
    "MissingExtraError",
    "ParseError",
    "Passage",
    "StreamingConfig",
    "TableBlock",
    "TableGroupingConfig",
    "ValidationResult",
    "Visualization",
    "analyze_markdown",
    "chunk_batch",
    "chunk_file",
    "chunk_file_streaming",
    "chunk_hierarchical",
    "chunk_markdown",
    "chunk_stream",
    "chunk_with_analysis",
    "chunk_with_metrics",
    "iter_chunks",
    "read_front_matter",
    "render_dify_style",
    "render_for_embedding",
    "render_inline_metadata",
    "render_json",
    "render_with_context",
    "render_with_embedded_overlap",
    "render_with_prev_overlap",
    "select_passages",
    "validate_chunks",
    "visualize",
]
