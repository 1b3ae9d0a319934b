"""Memory and speed of streaming one large file, against chunking a tenth of it in memory."""

import multiprocessing
import tempfile
import time
from pathlib import Path

from benchmarks.common import table
from chunkana import ChunkConfig, analyze_markdown, chunk_file_streaming, iter_chunks
from chunkana.tools import read_text

CONFIG = ChunkConfig(1500)


def measure(path, streamed):
    start = time.perf_counter()
    for _ in chunk_file_streaming(path, CONFIG) if streamed else iter_chunks(read_text(path), CONFIG):
        pass
    rate = path.stat().st_size / (time.perf_counter() - start) / 1e6
    status = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    return rate, int(status["VmHWM"].split()[0]) / 1024


def in_new_process(path, streamed):
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(measure, (path, streamed))


def rows(texts, size):
    closed = [text for text in texts if all(block.is_closed for block in analyze_markdown(text).code_blocks)]
    paragraphs = [part for text in texts for part in text.split("\n\n") if part[:1].isalpha() and "\n" not in part]
    for name, parts in (("with headings", closed), ("plain paragraphs", paragraphs)):
        unit = "\n\n".join([*parts, ""]).encode()
        with tempfile.TemporaryDirectory() as folder:
            paths = Path(folder, "small.md"), Path(folder, "large.md")
            for path, wanted in zip(paths, (size // 10, size), strict=True):
                with path.open("wb") as file:
                    file.writelines([unit] * (1 + wanted // len(unit)))
            (whole, _), (rate, memory) = in_new_process(paths[0], False), in_new_process(paths[1], True)
        yield name, f"{memory:.0f}", f"{rate:.0f}", f"{rate / whole:.2f}x"


def main(texts, size=10**9):
    table("Streaming 1 GB", ["Text", "Peak MB", "MB/s", "Against in memory"], rows(texts, size))
