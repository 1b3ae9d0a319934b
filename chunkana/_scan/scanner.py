"""The scanner: it reads each line once, and emits every block with its containers.

It follows CommonMark, except where docs/guarantees.md says otherwise. Each `_open_…` method looks at the current
line. If that opens its kind of block, the method takes all the block's lines and returns True.
"""

from typing import Final

from chunkana._scan import html, kinds, tables
from chunkana._scan.blocks import Block, Container, Document
from chunkana._scan.closers import Closers
from chunkana._scan.front_matter import body_start
from chunkana._scan.inline import unclosed_comment
from chunkana._scan.kinds import ContainerKind
from chunkana._scan.lines import CODE_INDENT, Line
from chunkana._scan.links import definition_end
from chunkana._scan.nesting import Nesting
from chunkana._scan.text import skip_space, trim
from chunkana.limits import LONG_REACH, MAX_NESTING, REACH

_LONGEST_LANGUAGE: Final = 80
_ADMONITION_MARKS: Final = ("!!!", "???", "=== ")
_NOTE_MARKS: Final = ("[^", ": ")


def scan(text: str, reads_math: bool) -> Document:
    """The blocks of a whole document."""
    return _scan(Document(text, body_start(text)), reads_math)


def scan_fragment(text: str, reads_math: bool = True) -> Document:
    """The blocks of a part of a document, which has no front matter."""
    return _scan(Document(text, 0), reads_math)


def _scan(document: Document, reads_math: bool) -> Document:
    Scanner(document, reads_math, Nesting(document), document.start, document.first_line()).scan()
    document.learn_labels(document.blocks)
    return document


class Scanner:
    def __init__(self, document: Document, reads_math: bool, nesting: Nesting, start: int, line: int) -> None:
        self.view = document.view
        self.blocks = document.blocks
        self.reads_math = reads_math
        self.nesting = nesting
        self.line = Line(document.view, start, line)
        self.closers: Closers | None = None  # few documents need it
        self._next_percent = -1  # looking on each line would cost more
        # The open block's last line, which a delimiter row below it turns into a table's header.
        self._last_line_start = self._last_text_start = start

    def scan(self) -> None:
        """Read to the end of the view."""
        line, nesting = self.line, self.nesting
        if nesting.open_block is not None and line.advance():  # a stream goes on in a piece of a long block
            self._extend(nesting.open_block)
        while line.advance():
            block = nesting.open_block
            if line.is_plain and not line.column and block is not None and block.kind is kinds.PARAGRAPH:
                self._extend(block)  # a paragraph goes on even without its containers' marks
                continue
            if nesting.containers:
                nesting.kept = line.enter(nesting.containers)
            if line.is_blank:
                self._read_blank_line(block)
            elif block is None or block.kind is not kinds.HTML or not (nesting.keeps_all() and self._read_html_line()):
                self._read_line()
        nesting.close(0)

    def _read_blank_line(self, block: Block | None) -> None:
        line, nesting = self.line, self.nesting
        if block is not None and block.kind is kinds.INDENTED_CODE and nesting.keeps_all():
            block.end = line.text_end if line.text_end > line.start else block.end
        elif line.text_end > line.start:
            nesting.add_block(kinds.CLOSER, line)
        elif block is not None or nesting.containers:
            nesting.close(nesting.kept)

    def _read_html_line(self) -> bool:
        """HTML runs to the next blank line. Only what must not be cut, or not be seen, interrupts it."""
        line, block = self.line, self.nesting.open_block
        if line.fence_length():
            self.nesting.close(self.nesting.kept)
            return False
        if block is not None and not self._open_at_any_indent():
            self._extend(block)
        return True

    def _read_line(self) -> None:
        line = self.line
        while line.may_open_container() and self.nesting.has_room() and self._open_container():
            if line.is_blank:
                self.nesting.add_block(kinds.OPENER, line)
                return
        if line.is_plain or not (self._open_at_any_indent() or (line.indent < CODE_INDENT and self._open_unindented())):
            self._add_text()

    def _open_at_any_indent(self) -> bool:
        """CommonMark sees indented code past four spaces, but admonitions and MDX put real blocks there."""
        view, at = self.view, self.line.position
        if view[at] == "`" or view[at] == "~":
            return self._open_fence()
        if view[at] == "|" or view[at] == "-" or view[at] == ":":
            return self._open_table() or self._open_admonition()
        if view[at] == "$" or view[at] == "\\":
            return self._open_math()
        return view[at] == "<" and self._open_html()

    def _open_unindented(self) -> bool:
        view, at = self.view, self.line.position
        if view[at] == "#":
            return self._open_heading()
        if view[at] == "[":
            return self._open_definition()
        if view[at] == "%":
            return self._open_comment()
        if (view[at] == "=" or view[at] == "-") and self._underline():
            return True
        if self.line.is_rule():
            self.nesting.add_block(kinds.RULE, self.line)
            return True
        return False

    # Containers

    def _open_container(self) -> bool:
        line, nesting = self.line, self.nesting
        if line.indent >= CODE_INDENT:
            body = self._body_kind()
            if body is not None:
                nesting.add_container(body, line.start, CODE_INDENT)
                line.indent -= CODE_INDENT
            return body is not None
        if self.view[line.position] == ">":
            nesting.add_container(kinds.QUOTE, line.start, 0)
            line.pass_quote_mark()
            return True
        mark_end = line.item_mark_end()
        if not mark_end:
            return False
        if nesting.keeps_all() and nesting.is_open(kinds.PARAGRAPH):
            number = self.view[line.position : mark_end - 1]
            if mark_end == line.text_end or (number and int(number) != 1):  # as in "1986. What a year"
                return False
        nesting.add_item(line.start, line.pass_item_mark(mark_end))
        return True

    def _body_kind(self) -> ContainerKind | None:
        """What an indented line opens, if what stands above it makes it prose rather than code."""
        view, nesting, container = self.view, self.nesting, self.nesting.innermost()
        is_fresh = nesting.open_block is None
        if is_fresh and container is not None and container.kind is kinds.TAG_BODY:
            return kinds.TAG_BODY
        if not self.blocks or (above := self.blocks[-1]).container is not container or above.continues:
            return None
        if above.kind is kinds.PARAGRAPH:
            opening = view[above.text_start : above.text_start + 4]
            if opening.startswith(_ADMONITION_MARKS) or (is_fresh and opening.startswith(_NOTE_MARKS)):
                return kinds.BODY
        if is_fresh and above.kind is kinds.HTML and html.ends_with_opening_tag(view, above.start, above.end):
            return kinds.TAG_BODY
        return None

    def _open_admonition(self) -> bool:
        line, nesting = self.line, self.nesting
        if self.view[line.position] != ":" or line.run_length() < 3 or nesting.is_open(kinds.INDENTED_CODE):
            return False
        if not line.is_one_run():
            if nesting.kept < MAX_NESTING // 4:  # stray openers must leave room for lists
                nesting.add_container(kinds.ADMONITION, line.start, 0)
            nesting.add_block(kinds.OPENER, line)
            return True
        container: Container | None = nesting.add_block(kinds.CLOSER, line).container
        while container is not None and container.kind is not kinds.ADMONITION:
            container = container.parent
        if container is not None:
            container.has_closer = True
            nesting.close(nesting.containers.index(container))
        return True

    # Text

    def _add_text(self) -> None:
        line, nesting = self.line, self.nesting
        block, kind = nesting.open_block, kinds.INDENTED_CODE if line.indent >= CODE_INDENT else kinds.PARAGRAPH
        if block is None or not (block.kind is kinds.PARAGRAPH or (block.kind is kind and nesting.keeps_all())):
            block = nesting.add_block(kind, line)
            nesting.open_block = block
        self._extend(block)

    def _extend(self, block: Block) -> None:
        line = self.line
        block.end = line.text_end
        self._last_line_start = line.start
        self._last_text_start = line.position
        if self._next_percent < line.end and block.kind is not kinds.INDENTED_CODE and self._has_percent():
            self._take_comments(block, line.position)

    def _open_heading(self) -> bool:
        level = self.line.heading_level()
        if level:
            heading = self.nesting.add_block(kinds.HEADING, self.line)
            heading.level, heading.head_end = level, heading.end
        return level > 0

    def _underline(self) -> bool:
        line, nesting, block = self.line, self.nesting, self.nesting.open_block
        if block is None or block.kind is not kinds.PARAGRAPH or not nesting.keeps_all() or not line.is_one_run():
            return False
        if block.continues or line.text_end - block.start > REACH:
            return False
        block.kind, block.level = kinds.HEADING, 1 if self.view[line.position] == "=" else 2
        block.head_end, block.end = block.end, line.text_end
        nesting.open_block = None
        return True

    def _open_definition(self) -> bool:
        line = self.line
        end = 0 if self.nesting.is_open(kinds.PARAGRAPH) else definition_end(self.view, line.position, line.end)
        if end:
            self._take_through(self.nesting.add_block(kinds.DEFINITION, line), end)
        return end > 0

    # Comments and HTML

    def _has_percent(self) -> bool:
        if self._next_percent < self.line.position:
            found = self.view.find("%", self.line.position)
            self._next_percent = found if found >= 0 else len(self.view)
        return self._next_percent < self.line.end

    def _open_comment(self) -> bool:
        line = self.line
        if unclosed_comment(self.view, line.position, line.text_end) != line.position:
            return False
        end = self._closers().comment_end(line.position, LONG_REACH)
        if end:
            block = self.nesting.add_block(kinds.COMMENT, line)
            self._take_through(block, end)
            self._take_comments(block, end)
        return end > 0

    def _take_comments(self, block: Block, position: int) -> None:
        """A `%%` comment that opens in the rest of this line takes its further lines into the block."""
        while (opener := unclosed_comment(self.view, position, self.line.text_end)) >= 0:
            position = self._closers().comment_end(opener, REACH)
            if not position:
                return
            self._take_through(block, position)
            self._last_line_start = self._last_text_start = self.line.text_end

    def _open_html(self) -> bool:
        view, line, nesting = self.view, self.line, self.nesting
        name = html.name_at(view, line.position, line.text_end)
        closer = html.raw_closer(view, line.position, name)
        if closer is None and name and self._open_html_table():
            return True
        if line.indent >= CODE_INDENT and not nesting.is_open(kinds.HTML):
            return False
        if closer is not None and (end := self._closers().raw_html_end(line.position, closer)):
            block = nesting.add_block(kinds.COMMENT if closer is html.COMMENT_END else kinds.RAW_HTML, line)
            while line.end < end and self._next_line_inside(0):
                block.end = block.end if line.text_end == line.start else line.text_end
            return True
        if not name or (nesting.is_open(kinds.HTML) and nesting.keeps_all()):
            return False
        if name not in html.BLOCK_TAGS and (
            nesting.is_open(kinds.PARAGRAPH) or html.TAG.fullmatch(view, line.position, line.text_end) is None
        ):
            return False
        block = nesting.add_block(kinds.HTML, line)
        nesting.open_block = block
        self._extend(block)
        return True

    def _open_html_table(self) -> bool:
        view, line = self.view, self.line
        start = html.table_start(view, line.position, line.end)
        if start < 0 or self._is_in_indented_code() or not (end := self._closers().html_table_end(start)):
            return False
        table = self.nesting.add_block(kinds.HTML_TABLE, line)
        self._take_through(table, end)
        table.head_end = tables.html_head_end(view, table.start, end)
        if end < line.text_end:
            table.end = trim(view, end)
            rest = self.nesting.add_block(kinds.HTML, line)
            rest.start = rest.text_start = skip_space(view, end)
            self.nesting.open_block = rest
            self._last_line_start = self._last_text_start = line.text_end
        return True

    def _is_in_indented_code(self) -> bool:
        nesting = self.nesting
        return self.line.indent >= CODE_INDENT and not (nesting.is_open(kinds.HTML) or nesting.is_open(kinds.PARAGRAPH))

    # Atomic blocks

    def _open_fence(self) -> bool:
        view, line = self.view, self.line
        length = line.fence_length()
        if not length:
            return False
        fence = self.nesting.add_block(kinds.FENCE, line)
        fence.head_end, fence.is_closed = line.end, False
        fence.language = _first_word(view, line.position + length, line.text_end)
        mark, least_indent = view[line.position], self._least_indent()
        closer_indent = line.indent + CODE_INDENT if least_indent else CODE_INDENT
        while not fence.is_closed:
            if fence.container is None and not least_indent:  # then only its closer can end it
                line.skip_to(mark)
            if not self._next_line_inside(least_indent):
                break
            if not (line.is_plain or line.is_blank) and view[line.position] == mark:
                fence.is_closed = line.indent < closer_indent and line.run_length() >= length and line.is_one_run()
        fence.end = line.text_end if fence.is_closed else trim(view, line.end)
        return True

    def _open_table(self) -> bool:
        view, line, nesting, above = self.view, self.line, self.nesting, self.nesting.open_block
        if above is None or not nesting.keeps_all() or not self._is_under_header(above):
            return False
        if above.start >= self._last_line_start:
            self.blocks.pop()
            nesting.open_block = None
        else:
            above.end = trim(view, self._last_line_start)
        table = nesting.add_block(kinds.TABLE, line)
        table.start, table.text_start = self._last_line_start, self._last_text_start
        table.line, table.head_end = line.number - 1, line.end
        least_indent = self._least_indent()
        while self._next_line_inside(least_indent):
            if line.is_blank or (line.indent >= CODE_INDENT and not least_indent) or _interrupts_table(line):
                line.put_back()
                break
            table.end = line.text_end
        return True

    def _is_under_header(self, above: Block) -> bool:
        view, line, header = self.view, self.line, self._last_text_start
        return (
            tables.is_delimiter_row(view, line.position, line.text_end)
            and line.start - self._last_line_start <= REACH
            and view.find("\n", header) == line.start - 1
            and view.find("|", header, above.end) >= 0
            and tables.count_cells(view, header, above.end) == tables.count_cells(view, line.position, line.text_end)
        )

    def _open_math(self) -> bool:
        view, at = self.view, self.line.position
        if not self.reads_math or not view[at : at + 7].startswith(("$$", "\\[", "\\begin{")):
            return False
        end = self._closers().math_end(at)
        if end:
            if self._is_right_under_text():  # like a line of a paragraph, it needs none of its containers' marks
                self.nesting.kept = len(self.nesting.containers)
            self._take_through(self.nesting.add_block(kinds.MATH, self.line), end)
        return end > 0

    def _is_right_under_text(self) -> bool:
        if not self.blocks or self.blocks[-1].kind not in (kinds.PARAGRAPH, kinds.MATH):
            return False
        return self.view.count("\n", self.blocks[-1].end, self.line.start) == 1

    # Taking lines

    def _least_indent(self) -> int:
        """A block that opens where CommonMark sees indented code ends with that indentation."""
        return CODE_INDENT if self.line.indent >= CODE_INDENT else 0

    def _next_line_inside(self, least_indent: int) -> bool:
        """Read the next line, unless it leaves the open containers."""
        line, containers = self.line, self.nesting.containers
        if not line.advance():
            return False
        is_inside = not containers or line.enter(containers) == len(containers)
        if is_inside and (line.is_blank or line.indent >= least_indent):
            return True
        line.put_back()
        return False

    def _take_through(self, block: Block, end: int) -> None:
        """Take the lines up to the one that holds the closer."""
        while self.line.end < end and self.line.advance():
            block.end = self.line.text_end

    def _closers(self) -> Closers:
        if self.closers is None:
            self.closers = Closers(self.view)
        return self.closers


def _first_word(view: str, start: int, stop: int) -> str:
    start = end = min(stop, skip_space(view, start)) if start < stop else stop
    while end < stop and end - start < _LONGEST_LANGUAGE and not view[end].isspace():
        end += 1
    return view[start:end]


def _interrupts_table(line: Line) -> bool:
    view, at = line.view, line.position
    if line.is_plain or view[at] == "|":
        return False
    if view[at] == "<":
        name = html.name_at(view, at, line.text_end)
        return name in html.BLOCK_TAGS or html.raw_closer(view, at, name) is not None
    if view[at : at + 3].startswith((">", ":::", "$$", "%%")):
        return True
    return line.fence_length() > 0 or line.heading_level() > 0 or line.item_mark_end() > 0 or line.is_rule()
