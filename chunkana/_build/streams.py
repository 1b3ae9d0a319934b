"""Chunks from a stream: the same stages as for a whole text, over a window that slides."""

import sys
from collections.abc import Iterator

from chunkana._build.chunks import Builder
from chunkana._build.pipeline import chunks_of
from chunkana._cut.cutter import FAR, Cutter, usable_title
from chunkana._cut.plan import Options, Plan
from chunkana._outline.census import Census
from chunkana._outline.headings import Outline
from chunkana._outline.signs import Signs
from chunkana._read.windows import Windows
from chunkana._scan.document import Document
from chunkana._scan.front_matter import body_start, may_be_unfinished
from chunkana._scan.resuming import StreamScanner
from chunkana.chunk import Chunk
from chunkana.errors import ParseError
from chunkana.limits import MAX_CONVERTED


class Pass:
    """One reading of a stream."""

    def __init__(self, windows: Windows, options: Options) -> None:
        head = windows.read(0)
        while not windows.has_ended and may_be_unfinished(head):
            head += windows.read(len(head))
        self.windows = windows
        self.options = options
        self.document = Document(head, body_start(head))
        self.scanner = StreamScanner(self.document, options.reads_math)
        self.census = Census()
        self.signs = Signs(None)

    def survey(self) -> None:
        """Read it all, for what has to be known about the whole document."""
        while True:
            self._scan()
            if self.windows.has_ended:
                return
            self.scanner.forget(self.scanner.settled)
            self._read_more()

    def chunks(self, survey: "Pass | None", title: str) -> Iterator[Chunk]:
        """Without a survey, the first window has to stand for the whole."""
        if survey is not None:
            self.document.labels = survey.document.labels
        outline = Outline(self.document, self.options.strips_block_ids)
        outline.add(self._scan())
        while not self.document.blocks and not self.windows.has_ended:
            self._read_more()
            outline.add(self._scan())
        if (survey or self).signs.are_found and (survey is None or survey.census.chars <= MAX_CONVERTED):
            # Its outline depends on all of it.
            while not self.windows.has_ended and len(self.document.view) <= MAX_CONVERTED:
                self.document.append(self.windows.read(len(self.document.view)))
            if len(self.document.view) <= MAX_CONVERTED:
                for chunk in chunks_of(self.document.text, self.options, title):
                    chunk.metadata["stream_window_index"] = 0
                    yield chunk
                return
            outline.add(self._scan())
        plan = Plan(self.options, self.census if survey is None else survey.census)
        cutter = Cutter(outline, plan, usable_title(title, plan), "")
        builder, window = Builder(cutter), 0
        while not self.windows.has_ended:
            cutter.take_sections(self.scanner.settled)
            is_empty = True
            for chunk in builder.completed():
                chunk.metadata["stream_window_index"], is_empty = window, False
                yield chunk
            window += int(not is_empty)
            cutter.forget(self.scanner.forget(cutter.position))
            self._read_more()
            outline.add(self._scan())
        cutter.take_sections(FAR)
        for chunk in builder.finish():
            chunk.metadata["stream_window_index"] = window
            yield chunk

    def _scan(self) -> int:
        """Return the index of the first block that this settles."""
        first = len(self.document.blocks)
        self.scanner.scan(self.windows.has_ended)
        self.census.add(self.document, first, self.scanner.settled, self.options.adaptive is not None)
        self.signs.add(self.document, first)
        return first

    def _read_more(self) -> None:
        document, windows = self.document, self.windows
        unsettled = len(document.view) - self.scanner.settled
        width = sys.getsizeof(document.view) / len(document.view) if len(document.view) > 1000 else 1.0
        if float(unsettled - windows.buffer_size) * width > windows.max_bytes:
            line = self.scanner.largest_unsettled_line
            raise ParseError(f"line {line}: this block is larger than max_memory_mb={windows.max_memory_mb}")
        # While one block fills the window, doubling it keeps the rescans linear.
        document.append(windows.read(len(document.view) // 2 if unsettled < len(document.view) // 2 else unsettled))
