"""The chunker: every entry point, each a few lines that wire the stages together."""

import os
from collections.abc import Iterator
from time import perf_counter
from typing import Any, TextIO

from chunkana._build.branches import tree_nodes
from chunkana._build.chunks import Builder, build_all
from chunkana._build.pipeline import chunks_of, cutter_for, outline_of
from chunkana._build.streams import Pass
from chunkana._cut.cutter import Cutter
from chunkana._cut.plan import Options
from chunkana._cut.scale import Scale
from chunkana._read.files import StrPath, read_text
from chunkana._read.tokens import measure_for
from chunkana._read.windows import Windows
from chunkana.analysis import ContentAnalysis, analyze
from chunkana.chunk import Chunk
from chunkana.config import ChunkConfig, StreamingConfig
from chunkana.errors import ConfigValidationError
from chunkana.results import ChunkingMetrics, ChunkingResult
from chunkana.tree import HierarchicalChunkingResult

_DEFAULTS = ChunkConfig()


class MarkdownChunker:
    """Chunks documents by one config. It keeps no state between calls, so threads can share it.

    A `title` names the document. It goes into the context of every chunk, within the limit if that covers the context.
    """

    def __init__(self, config: ChunkConfig | None = None) -> None:
        if config is not None and not isinstance(config, ChunkConfig):
            raise ConfigValidationError(f"config must be a ChunkConfig, not {type(config).__name__}")
        self.config = config or _DEFAULTS
        self.measure = measure_for(self.config)
        self._options = Options(self.config, Scale(self.measure))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.config,)  # a tokenizer is loaded again by name

    def chunk(self, text: str, *, title: str | None = None) -> list[Chunk]:
        """As the function `chunk_markdown`."""
        text = text if type(text) is str else _checked_text(text)  # a call costs much beside a short note
        return chunks_of(text, self._options, "" if title is None else _checked_title(title))

    def iter_chunks(self, text: str, *, title: str | None = None) -> Iterator[Chunk]:
        """As the function `iter_chunks`."""
        return Builder(self._cutter(text, title)).finish()

    def analyze(self, text: str) -> ContentAnalysis:
        """As the function `analyze_markdown`."""
        return analyze(outline_of(_checked_text(text), self._options), self.config)

    def chunk_with_analysis(self, text: str, *, title: str | None = None) -> ChunkingResult:
        """As the function `chunk_with_analysis`."""
        started = perf_counter()
        cutter = self._cutter(text, title)
        chunks, analysis = build_all(cutter), analyze(cutter.outline, self.config)
        seconds = perf_counter() - started
        return ChunkingResult(chunks, cutter.plan.strategy.name, seconds, len(text), analysis.total_lines, analysis)

    def chunk_with_metrics(self, text: str, *, title: str | None = None) -> tuple[list[Chunk], ChunkingMetrics]:
        """As the function `chunk_with_metrics`."""
        cutter = self._cutter(text, title)
        chunks = build_all(cutter)
        return chunks, ChunkingMetrics.from_chunks(chunks, cutter.plan.minimum, cutter.plan.limit, self.measure)

    def chunk_hierarchical(self, text: str, *, title: str | None = None) -> HierarchicalChunkingResult:
        """As the function `chunk_hierarchical`."""
        cutter = self._cutter(text, title)
        cuts = cutter.all_cuts()
        nodes = tree_nodes(cutter.outline, cuts, build_all(cutter, cuts), self.config.include_document_summary)
        root_id = nodes[0].metadata["chunk_id"] if nodes else ""
        return HierarchicalChunkingResult(nodes, root_id, cutter.plan.strategy.name)

    def chunk_file(self, path: StrPath, *, encoding: str = "utf-8", title: str | None = None) -> list[Chunk]:
        """As the function `chunk_file`."""
        return self.chunk(read_text(path, encoding), title=title)

    def chunk_file_streaming(
        self,
        path: StrPath,
        streaming_config: StreamingConfig | None = None,
        *,
        encoding: str = "utf-8",
        title: str | None = None,
    ) -> Iterator[Chunk]:
        """As the function `chunk_file_streaming`."""
        with open(path, encoding=encoding, newline="") as file:
            survey = None
            if file.seekable():  # a pipe can be read only once
                survey = self._pass(file, os.fspath(path), streaming_config)
                survey.survey()
                file.seek(0)
            yield from self._pass(file, os.fspath(path), streaming_config).chunks(survey, _checked_title(title))

    def chunk_stream(
        self, stream: TextIO, streaming_config: StreamingConfig | None = None, *, title: str | None = None
    ) -> Iterator[Chunk]:
        """As the function `chunk_stream`."""
        if not hasattr(stream, "read"):
            raise TypeError(f"stream must be a text stream, not {type(stream).__name__}")
        name = str(getattr(stream, "name", "stream"))
        return self._pass(stream, name, streaming_config).chunks(None, _checked_title(title))

    def _cutter(self, text: str, title: str | None) -> Cutter:
        return cutter_for(_checked_text(text), self._options, _checked_title(title))

    def _pass(self, stream: TextIO, name: str, streaming_config: StreamingConfig | None) -> Pass:
        windows = Windows(stream, name, streaming_config or StreamingConfig())
        return Pass(windows, self._options)


def _checked_text(text: str) -> str:
    if not isinstance(text, str):
        raise TypeError(f"text must be a str of Markdown, not {type(text).__name__}; chunk_file reads a path")
    return text


def _checked_title(title: str | None) -> str:
    if title is not None and not isinstance(title, str):
        raise TypeError(f"title must be a str, not {type(title).__name__}")
    return title or ""


_recent = [MarkdownChunker()]


def _chunker(config: ChunkConfig | None) -> MarkdownChunker:
    """A loop passes the same config each time, and setting one up costs more than chunking a short note."""
    chunker = _recent[0]
    if chunker.config is not (_DEFAULTS if config is None else config):
        chunker = _recent[0] = MarkdownChunker(config)
    return chunker


def chunk_markdown(text: str, config: ChunkConfig | None = None, *, title: str | None = None) -> list[Chunk]:
    """Cut Markdown into chunks. A `title` goes into the context of each."""
    return _chunker(config).chunk(text, title=title)


def iter_chunks(text: str, config: ChunkConfig | None = None, *, title: str | None = None) -> Iterator[Chunk]:
    """The same chunks as `chunk_markdown`, each built when it is asked for."""
    return _chunker(config).iter_chunks(text, title=title)


def analyze_markdown(text: str, config: ChunkConfig | None = None) -> ContentAnalysis:
    """Count and list a document's headings, code, tables, lists and math."""
    return _chunker(config).analyze(text)


def chunk_with_analysis(text: str, config: ChunkConfig | None = None, *, title: str | None = None) -> ChunkingResult:
    """The chunks, the strategy that made them and the analysis, from one scan."""
    return _chunker(config).chunk_with_analysis(text, title=title)


def chunk_with_metrics(
    text: str, config: ChunkConfig | None = None, *, title: str | None = None
) -> tuple[list[Chunk], ChunkingMetrics]:
    """The chunks and statistics of their sizes."""
    return _chunker(config).chunk_with_metrics(text, title=title)


def chunk_hierarchical(
    text: str, config: ChunkConfig | None = None, *, title: str | None = None
) -> HierarchicalChunkingResult:
    """The chunks as the leaves of the document's section tree."""
    return _chunker(config).chunk_hierarchical(text, title=title)


def chunk_file(
    path: StrPath, config: ChunkConfig | None = None, *, encoding: str = "utf-8", title: str | None = None
) -> list[Chunk]:
    """Chunk a file, read without newline translation."""
    return _chunker(config).chunk_file(path, encoding=encoding, title=title)


def chunk_file_streaming(
    path: StrPath,
    config: ChunkConfig | None = None,
    streaming_config: StreamingConfig | None = None,
    *,
    encoding: str = "utf-8",
    title: str | None = None,
) -> Iterator[Chunk]:
    """The same chunks as `chunk_file`, in bounded memory. The file is read twice."""
    return _chunker(config).chunk_file_streaming(path, streaming_config, encoding=encoding, title=title)


def chunk_stream(
    stream: TextIO,
    config: ChunkConfig | None = None,
    streaming_config: StreamingConfig | None = None,
    *,
    title: str | None = None,
) -> Iterator[Chunk]:
    """Chunk a text stream in one pass. Its first window decides strategy, adaptive size and preamble."""
    return _chunker(config).chunk_stream(stream, streaming_config, title=title)
