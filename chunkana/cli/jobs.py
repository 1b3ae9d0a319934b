"""The command's work on its files: what it prints for each, on one core or several, in one order."""

import os
import signal
import sys
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from chunkana._read.files import read_text
from chunkana.chunk import Chunk, preview
from chunkana.chunker import MarkdownChunker
from chunkana.cli.terminal import printable, to_json
from chunkana.errors import ChunkanaError
from chunkana.renderers import render_for_embedding, render_with_context
from chunkana.visualization import PAGE_END, page_start, visualize

STREAM_ABOVE = 16 * 2**20  # bytes
_BATCH_BYTES = 2**19
_MOST_PROCESSES_ON_WINDOWS = 61  # a pool refuses more
_RENDERERS = {"context": render_with_context, "embedding": render_for_embedding}


@dataclass(frozen=True, slots=True)
class Source:
    name: str
    path: str

    @property
    def size(self) -> int:
        return os.path.getsize(self.path) if os.path.isfile(self.path) else 0


@dataclass(frozen=True, slots=True)
class Failure:
    message: str


Output = bytes | Failure


@dataclass(frozen=True)
class Job:
    chunker: MarkdownChunker
    format: str
    render: str | None
    tree: bool
    encoding: str

    def run(self, source: Source | Failure) -> Iterator[Output]:
        if isinstance(source, Failure):
            yield source
            return
        try:
            for text in self._texts(source):
                yield text.encode(errors="backslashreplace")
        except OSError as error:
            yield Failure(f"{source.name}: {error.strerror}")
        except ChunkanaError as error:
            cause = str(error).removeprefix(f"{source.path}: ").replace("encoding=", "--encoding")
            yield Failure(f"{source.name}: {cause}")

    def run_batch(self, sources: Sequence[Source | Failure]) -> list[Output]:
        outputs: list[Output] = []
        for source in sources:
            parts = list(self.run(source))
            outputs.append(b"".join(part for part in parts if isinstance(part, bytes)))
            outputs += [part for part in parts if isinstance(part, Failure)]
        return outputs

    def _texts(self, source: Source) -> Iterator[str]:
        chunks: Iterable[Chunk]
        if self.format != "html" and not self.tree and source.size > STREAM_ABOVE:
            chunks = self.chunker.chunk_file_streaming(source.path, encoding=self.encoding)
        else:
            text = read_text(source.path, self.encoding)
            chunks = self.chunker.chunk_hierarchical(text).chunks if self.tree else self.chunker.iter_chunks(text)
            if self.format == "html":
                yield visualize(text, {source.name: chunks}, self.chunker.config).body
                return
        if self.format == "text":
            yield f"{printable(source.name)}\n"
        for chunk in chunks:
            chunk.metadata.pop("stream_window_index", None)
            yield self._record(source, chunk) if self.format == "jsonl" else self._line(chunk)

    def _record(self, source: Source, chunk: Chunk) -> str:
        record = {"source": source.name, **chunk.to_dict()}
        if self.render:
            record["text"] = _RENDERERS[self.render]([chunk])[0]
        return to_json(record) + "\n"

    def _line(self, chunk: Chunk) -> str:
        metadata, lines = chunk.metadata, f"{chunk.start_line}-{chunk.end_line}"
        size = f"{self.chunker.measure(chunk.content)} {'tokens' if self.chunker.config.tokenizer else 'chars'}"
        path = "  " * metadata.get("hierarchy_level", 0) + metadata["header_path"]
        flag = " (oversize)" if "allow_oversize" in metadata else ""
        return printable(f"  {lines:>9} {size:>11}  {path}{flag}  │ {preview(chunk.content, 50)}") + "\n"


def run_all(job: Job, sources: Sequence[Source | Failure], processes: int) -> Iterator[Output]:
    if job.format == "html":
        yield page_start().encode()
    progress = None
    if len(sources) > 1 and sys.stderr.isatty():
        from tqdm import tqdm

        progress = tqdm(total=len(sources), unit="file", leave=False)
    try:
        batches = _in_parallel(job, sources, processes) if processes > 1 else ((1, job.run(s)) for s in sources)
        for count, outputs in batches:
            if progress is not None and sys.stdout.isatty():
                progress.clear()
            yield from outputs
            if progress is not None:
                sys.stdout.flush()
                progress.update(count)
    finally:
        if progress is not None:
            progress.close()
    if job.format == "html":
        yield PAGE_END.encode()


def _in_parallel(
    job: Job, sources: Sequence[Source | Failure], processes: int
) -> Iterator[tuple[int, Iterable[Output]]]:
    """Only a few batches are under way at once, so a slow reader doesn't fill the memory."""
    from concurrent.futures import Future, ProcessPoolExecutor

    if sys.platform == "win32":
        processes = min(processes, _MOST_PROCESSES_ON_WINDOWS)
    pool = ProcessPoolExecutor(processes, initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_IGN))
    waiting = deque[tuple[Sequence[Source | Failure], Future[list[Output]] | None]]()

    def oldest() -> tuple[int, Iterable[Output]]:
        due, future = waiting.popleft()
        return len(due), future.result() if future else chain.from_iterable(map(job.run, due))

    try:
        for batch, is_large in _batches(sources):
            waiting.append((batch, None if is_large else pool.submit(job.run_batch, batch)))
            if len(waiting) > 3 * processes:
                yield oldest()
        while waiting:
            yield oldest()
    finally:
        pool.shutdown(cancel_futures=True)


def _batches(sources: Sequence[Source | Failure]) -> Iterator[tuple[list[Source | Failure], bool]]:
    """Small files go together. One that is streamed goes alone, and stays in this process."""
    batch: list[Source | Failure] = []
    total = 0
    for source in sources:
        size = source.size if isinstance(source, Source) else 0
        if batch and total + size > _BATCH_BYTES:
            yield batch, total > STREAM_ABOVE
            batch, total = [], 0
        batch.append(source)
        total += size + 1000
    yield batch, total > STREAM_ABOVE
