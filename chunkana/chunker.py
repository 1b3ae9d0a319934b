"""The chunker: every entry point, each a few lines over the scanner and the pipeline."""

import os
from collections.abc import Iterator
from functools import partial
from time import perf_counter
from typing import Any, TextIO

from chunkana.analysis import ContentAnalysis
from chunkana.census import Census
from chunkana.chunk import Chunk
from chunkana.config import ChunkConfig, StreamingConfig
from chunkana.errors import ConfigValidationError
from chunkana.files import StrPath, read_checked, read_text
from chunkana.fitting import Fitter, Scale
from chunkana.pipeline import Pipeline
from chunkana.results import ChunkingMetrics, ChunkingResult
from chunkana.rules import decide_rules
from chunkana.streaming import Windows, stream_chunks, take_census
from chunkana.syntax.layout import Layout
from chunkana.syntax.scanner import scan
from chunkana.tokens import measure_for
from chunkana.tree import HierarchicalChunkingResult, build_tree

_DEFAULTS = ChunkConfig()
_CHARACTERS = Scale.calibrated(len)


class MarkdownChunker:
    """Chunks documents by one config. It keeps no state between calls, so threads can share it."""

    def __init__(self, config: ChunkConfig | None = None) -> None:
        if config is not None and not isinstance(config, ChunkConfig):
            raise ConfigValidationError(f"config must be a ChunkConfig, not {type(config).__name__}")
        self.config = config or _DEFAULTS
        self.measure = measure_for(self.config)
        self._scale = _CHARACTERS if self.measure is len else Scale.calibrated(self.measure)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.config,)  # a tokenizer is loaded again by name

    def chunk(self, text: str) -> list[Chunk]:
        return list(self.iter_chunks(text))

    def iter_chunks(self, text: str) -> Iterator[Chunk]:
        return self.pipeline(scan(text, self.config)).chunks()

    def analyze(self, text: str) -> ContentAnalysis:
        return ContentAnalysis(scan(text, self.config), self.config)

    def chunk_with_analysis(self, text: str) -> ChunkingResult:
        started = perf_counter()
        pipeline = self.pipeline(scan(text, self.config))
        chunks, analysis = list(pipeline.chunks()), ContentAnalysis(pipeline.layout, self.config)
        seconds = perf_counter() - started
        return ChunkingResult(chunks, pipeline.rules.strategy.name, seconds, len(text), analysis.total_lines, analysis)

    def chunk_with_metrics(self, text: str) -> tuple[list[Chunk], ChunkingMetrics]:
        pipeline = self.pipeline(scan(text, self.config))
        chunks, rules = list(pipeline.chunks()), pipeline.rules
        return chunks, ChunkingMetrics.from_chunks(chunks, rules.minimum, rules.limit, self.measure)

    def chunk_hierarchical(self, text: str) -> HierarchicalChunkingResult:
        pipeline = self.pipeline(scan(text, self.config))
        return build_tree(pipeline.layout, pipeline.rules, list(pipeline.chunks()))

    def chunk_file(self, path: StrPath, *, encoding: str = "utf-8") -> list[Chunk]:
        return self.chunk(read_text(path, encoding))

    def chunk_file_streaming(
        self, path: StrPath, streaming_config: StreamingConfig | None = None, *, encoding: str = "utf-8"
    ) -> Iterator[Chunk]:
        with open(path, encoding=encoding, newline="") as file:
            census = None
            if file.seekable():  # a pipe can be read only once
                census = take_census(self._windows(file, streaming_config, os.fspath(path)), self.config)
                file.seek(0)
            yield from stream_chunks(self._windows(file, streaming_config, os.fspath(path)), census, self.pipeline)

    def chunk_stream(self, stream: TextIO, streaming_config: StreamingConfig | None = None) -> Iterator[Chunk]:
        if not hasattr(stream, "read"):
            raise TypeError(f"stream must be a text stream, not {type(stream).__name__}")
        windows = self._windows(stream, streaming_config, str(getattr(stream, "name", "stream")))
        return stream_chunks(windows, None, self.pipeline)

    def pipeline(self, layout: Layout, census: Census | None = None, reserved: str = "") -> Pipeline:
        """For adapters: the run over one document, with room kept for `reserved` in front of each chunk."""
        config = self.config
        if census is None:
            census = Census()
            census.count_for_rules(layout, 1, len(layout.view), config)
        rules = decide_rules(census, config, 1 / self._scale.costs[0])
        is_plain = self.measure is len and not config.size_includes_context and not reserved
        return Pipeline(
            layout, rules, None if is_plain else Fitter(self._scale, layout, rules, reserved), layout.first_line
        )

    def _windows(self, stream: TextIO, streaming_config: StreamingConfig | None, name: str) -> Windows:
        read = partial(read_checked, stream.read, name=name, encoding=getattr(stream, "encoding", None))
        return Windows(read, self.config, streaming_config or StreamingConfig())


def chunk_markdown(text: str, config: ChunkConfig | None = None) -> list[Chunk]:
    """Cut Markdown into chunks."""
    return MarkdownChunker(config).chunk(text)


def iter_chunks(text: str, config: ChunkConfig | None = None) -> Iterator[Chunk]:
    """The same chunks as `chunk_markdown`, each built when it is asked for."""
    return MarkdownChunker(config).iter_chunks(text)


def analyze_markdown(text: str, config: ChunkConfig | None = None) -> ContentAnalysis:
    """Count and list a document's headings, code, tables, lists and math."""
    return MarkdownChunker(config).analyze(text)


def chunk_with_analysis(text: str, config: ChunkConfig | None = None) -> ChunkingResult:
    """The chunks, the strategy that made them and the analysis, from one scan."""
    return MarkdownChunker(config).chunk_with_analysis(text)


def chunk_with_metrics(text: str, config: ChunkConfig | None = None) -> tuple[list[Chunk], ChunkingMetrics]:
    """The chunks and statistics of their sizes."""
    return MarkdownChunker(config).chunk_with_metrics(text)


def chunk_hierarchical(text: str, config: ChunkConfig | None = None) -> HierarchicalChunkingResult:
    """The chunks as the leaves of the document's section tree."""
    return MarkdownChunker(config).chunk_hierarchical(text)


def chunk_file(path: StrPath, config: ChunkConfig | None = None, *, encoding: str = "utf-8") -> list[Chunk]:
    """Chunk a file, read without newline translation."""
    return MarkdownChunker(config).chunk_file(path, encoding=encoding)


def chunk_file_streaming(
    path: StrPath,
    config: ChunkConfig | None = None,
    streaming_config: StreamingConfig | None = None,
    *,
    encoding: str = "utf-8",
) -> Iterator[Chunk]:
    """The same chunks as `chunk_file`, in bounded memory. The file may be read twice."""
    return MarkdownChunker(config).chunk_file_streaming(path, streaming_config, encoding=encoding)


def chunk_stream(
    stream: TextIO, config: ChunkConfig | None = None, streaming_config: StreamingConfig | None = None
) -> Iterator[Chunk]:
    """Chunk a text stream in one pass. Its first window decides strategy, adaptive size and preamble."""
    return MarkdownChunker(config).chunk_stream(stream, streaming_config)
