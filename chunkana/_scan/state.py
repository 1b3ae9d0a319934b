"""Where a scan stands, and the ways in which a block takes further lines."""

from chunkana._native import i64, mypyc_attr
from chunkana._scan import kinds
from chunkana._scan.blocks import Block
from chunkana._scan.closers import Closers
from chunkana._scan.document import Document
from chunkana._scan.inline import unclosed_comment
from chunkana._scan.lines import CODE_INDENT, Line
from chunkana._scan.nesting import Nesting
from chunkana.limits import REACH


@mypyc_attr(acyclic=True, free_list_len=1)
class ScanState:
    def __init__(self, document: Document, reads_math: bool, nesting: Nesting, start: i64, line: i64) -> None:
        self.view = document.view
        self.document = document
        self.blocks = document.blocks
        self.verdicts = document.verdicts or None
        self.reads_math = reads_math
        self.nesting = nesting
        self.line = Line(document.view, start, line)
        self.closers: Closers | None = None  # few documents need it
        self._next_percent: i64 = -1  # looking on each line would cost more
        # The open block's last line, which a delimiter row below it turns into a table's header.
        self.last_line_start = self.last_text_start = start

    def extend(self, block: Block) -> None:
        line = self.line
        block.end = line.text_end
        self.last_line_start = line.start
        self.last_text_start = line.position
        if self._next_percent < line.end and block.kind is not kinds.INDENTED_CODE and self._has_percent():
            self.take_comments(block, line.position)

    def _has_percent(self) -> bool:
        if self._next_percent < self.line.position:
            found = self.view.find("%", self.line.position)
            self._next_percent = found if found >= 0 else len(self.view)
        return self._next_percent < self.line.end

    def take_comments(self, block: Block, position: int) -> None:
        """A `%%` comment that opens in the rest of this line takes its further lines into the block."""
        while (opener := unclosed_comment(self.view, position, self.line.text_end)) >= 0:
            position = self.get_closers().comment_end(opener, REACH)
            if not position:
                return
            self.take_through(block, position)
            self.last_line_start = self.last_text_start = self.line.text_end

    def least_indent(self) -> int:
        """A block that opens where CommonMark sees indented code ends with that indentation."""
        return CODE_INDENT if self.line.indent >= CODE_INDENT else 0

    def next_line_inside(self, least_indent: int) -> bool:
        """Read the next line, unless it leaves the open containers or has a verdict."""
        line, containers = self.line, self.nesting.containers
        if not line.advance():
            return False
        is_inside = not containers or line.enter(containers) == len(containers)
        is_inside = is_inside and (self.verdicts is None or line.number not in self.verdicts)
        if is_inside and (line.is_blank or line.indent >= least_indent):
            return True
        line.put_back()
        return False

    def take_through(self, block: Block, end: int) -> None:
        """Take the lines up to the one that holds the closer."""
        while self.line.end < end and self.line.advance():
            block.end = self.line.text_end

    def get_closers(self) -> Closers:
        if self.closers is None:
            self.closers = Closers(self.view)
        return self.closers

    def is_in_indented_code(self) -> bool:
        nesting = self.nesting
        return self.line.indent >= CODE_INDENT and not (nesting.is_open(kinds.HTML) or nesting.is_open(kinds.PARAGRAPH))
