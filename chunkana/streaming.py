"""Windows over a stream. They feed the same scanner and pipeline as a whole text does."""

import sys
from collections.abc import Callable, Iterator

from chunkana.census import Census
from chunkana.chunk import Chunk
from chunkana.config import ChunkConfig, StreamingConfig
from chunkana.errors import ParseError
from chunkana.pipeline import Pipeline
from chunkana.syntax.front_matter import body_start, may_be_unfinished
from chunkana.syntax.layout import Layout, range_at, unify_line_ends
from chunkana.syntax.scanner import Scanner

_MARGIN = 4096  # characters kept before the place where work goes on, for patterns that look back


class Windows:
    """Iterating reads and scans more, and gives the position up to which the layout is settled."""

    def __init__(self, read: Callable[[int], str], config: ChunkConfig, streaming: StreamingConfig) -> None:
        self._read, self._streaming = read, streaming
        self.is_final = False
        head = self._more(0)
        while not self.is_final and may_be_unfinished(head):
            head += self._more(len(head))
        self.layout = Layout.of(head, body_start(head))
        self._line = self.layout.first_line  # of the view's position 1
        self._scanner = Scanner(self.layout, config)

    def __iter__(self) -> Iterator[int]:
        layout = self.layout
        while True:
            settled = self._scanner.scan(self.is_final)
            yield settled
            if self.is_final:
                return
            # While one block fills the window, doubling it keeps the rescans linear.
            more = self._more(max(0, len(layout.view) - settled))
            layout.text += more
            layout.view += unify_line_ends(more)
            self._check_memory()

    def forget(self, position: int) -> int:
        """Drop what is no longer needed before `position`, and return by how much positions moved."""
        layout = self.layout
        block = range_at(layout.blocks, position)
        distance = min(block.start if block else position, self._scanner.position) - _MARGIN
        if distance < max(1, len(layout.view) // 4):  # sliding copies the rest, so it has to be worth it
            return 0
        self._line += layout.view.count("\n", 1, distance + 1)
        self._scanner.slide(distance)
        return distance

    def _more(self, at_least: int) -> str:
        room = int(self._streaming.max_memory_mb * 2**20)
        text = self._read(max(self._streaming.buffer_size, min(at_least, room // 4)))
        while text.endswith("\r") and (following := self._read(1)):  # a CRLF must not be torn
            text += following
        self.is_final = not text
        return text

    def _check_memory(self) -> None:
        layout, streaming = self.layout, self._streaming
        start = self._scanner.undecided_start
        width = sys.getsizeof(layout.view) / len(layout.view) if len(layout.view) > _MARGIN else 1
        if (len(layout.view) - start - streaming.buffer_size) * width > streaming.max_memory_mb * 2**20:
            line = self._line + layout.view.count("\n", 1, start)
            raise ParseError(f"line {line}: this block is larger than max_memory_mb={streaming.max_memory_mb}")


def take_census(windows: Windows, config: ChunkConfig) -> Census:
    """Read a stream for as long as more of it could change the document's rules."""
    census, start = Census(), 1
    for settled in windows:
        end = len(windows.layout.view) if windows.is_final else max(start, settled)
        census.count_for_rules(windows.layout, start, end, config)
        has_strategy = config.strategy_override or census.fences or census.tables
        if has_strategy and (census.headings or not config.extract_preamble) and not config.use_adaptive_sizing:
            break
        start = end - windows.forget(end)
    return census


def stream_chunks(
    windows: Windows, census: Census | None, start_pipeline: Callable[[Layout, Census | None], Pipeline]
) -> Iterator[Chunk]:
    """Without a census of the whole text, the first window has to stand for it."""
    layout, pipeline, index = windows.layout, None, 0
    for settled in windows:
        if pipeline is None:
            if census is None and settled <= 1 and not windows.is_final:
                continue
            pipeline = start_pipeline(layout, census)
        is_empty = True
        for chunk in pipeline.chunks(None if windows.is_final else settled):
            chunk.metadata["stream_window_index"], is_empty = index, False
            yield chunk
        index += not is_empty
        pipeline.position -= windows.forget(min(settled, pipeline.position))
