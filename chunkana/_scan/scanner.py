"""The scanner: it reads each line once, and emits every block with its containers.

It follows CommonMark, except where docs/guarantees.md says otherwise. Each `_open_…` method looks at the current
line. If that opens its kind of block, the method takes all the block's lines and returns True.
"""

from typing import Final

from chunkana._scan import headers, html, kinds, pages, sites, tables
from chunkana._scan.blocks import Block, Document, Verdict
from chunkana._scan.closers import Closers
from chunkana._scan.front_matter import body_start
from chunkana._scan.inline import unclosed_comment
from chunkana._scan.kinds import ContainerKind
from chunkana._scan.lines import CODE_INDENT, Line
from chunkana._scan.links import definition_end
from chunkana._scan.nesting import Nesting
from chunkana._scan.text import ends_line, skip_space, trim
from chunkana.limits import LONG_REACH, MAX_NESTING, REACH

_LONGEST_LANGUAGE: Final = 80
_LONGEST_UNDERLINED: Final = 160
_ADMONITION_MARKS: Final = ("!!!", "???", "=== ")
_NOTE_MARKS: Final = ("[^", ": ")


def scan(text: str, reads_math: bool) -> Document:
    """The blocks of a whole document."""
    return _scan(Document(text, body_start(text)), reads_math)


def scan_fragment(text: str, reads_math: bool = True) -> Document:
    """The blocks of a part of a document, which has no front matter."""
    return _scan(Document(text, 0), reads_math)


def scan_again(document: Document, reads_math: bool, verdicts: dict[int, Verdict]) -> Document:
    again = Document(document.text, document.start)
    again.verdicts = verdicts
    return _scan(again, reads_math)


def _scan(document: Document, reads_math: bool) -> Document:
    Scanner(document, reads_math, Nesting(document), document.start, document.first_line()).scan()
    document.learn_labels(document.blocks)
    return document


class Scanner:
    def __init__(self, document: Document, reads_math: bool, nesting: Nesting, start: int, line: int) -> None:
        self.view = document.view
        self.document = document
        self.blocks = document.blocks
        self.verdicts = document.verdicts or None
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
            if self.verdicts is not None and line.number in self.verdicts:
                self._follow_verdict(self.verdicts[line.number])
                continue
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

    def _follow_verdict(self, verdict: Verdict) -> None:
        line, nesting = self.line, self.nesting
        nesting.kept = 0 if verdict.level else len(nesting.containers)  # a list goes on after a page's furniture
        block = nesting.add_block(verdict.kind, line)
        while line.number < verdict.last_line and line.advance():
            block.end = line.text_end
        block.level, block.head_end = verdict.level, block.end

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
        if line.position > line.start and self.view[line.start] == "\f":  # a new page opens a new block
            self.nesting.close(self.nesting.kept)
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
        return view[at] == "<" and (self._open_html_heading() or self._open_marker() or self._open_html())

    def _open_unindented(self) -> bool:
        view, at = self.view, self.line.position
        if view[at] == "#":
            return self._open_heading()
        if view[at] == "i" or view[at] == "e":
            return self._open_script()
        if view[at] == "+":
            return self._open_grid_table()
        if (view[at] == "{" or view[at] == "-" or view[at] == "*") and (self._open_marker() or self._open_script()):
            return True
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
        nesting.add_closer(nesting.admonition(), line)
        return True

    def _open_fenced_admonition(self, length: int, language: str) -> bool:
        line, nesting = self.line, self.nesting
        if not language:
            opened = nesting.admonition() if nesting.kept else None
            if opened is None or not opened.fence or not self.view.startswith(opened.fence, line.position):
                return False
            nesting.add_closer(opened, line)
        elif sites.is_prose_directive(language) and nesting.kept < MAX_NESTING // 4:
            nesting.add_container(kinds.ADMONITION, line.start, 0)
            nesting.containers[-1].fence = self.view[line.position : line.position + length]
            nesting.add_block(kinds.OPENER, line)
        else:
            return False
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
            if heading.container is not None and self._is_callout_title(heading):
                heading.kind, heading.level = kinds.OPENER, 0
        return level > 0

    def _is_callout_title(self, heading: Block) -> bool:
        above = self.blocks[-2] if len(self.blocks) > 1 else heading
        container = heading.container
        is_first = container is not None and container.kind is kinds.ADMONITION and container.start == above.start
        return is_first and sites.opens_callout(self.view, above.text_start, above.end)

    def _open_html_heading(self) -> bool:
        view, line = self.view, self.line
        if line.position + 3 >= line.text_end or view[line.position + 1] not in "hH" or self._is_in_indented_code():
            return False
        level, end = sites.html_heading_at(view, line.position)
        if level:
            heading = self.nesting.add_block(kinds.HEADING, line)
            self._take_through(heading, end)
            heading.level, heading.head_end = level, heading.end
        return level > 0

    def _underline(self) -> bool:
        line, nesting, block = self.line, self.nesting, self.nesting.open_block
        if block is None or block.kind is not kinds.PARAGRAPH or not nesting.keeps_all() or not line.is_one_run():
            return False
        if block.continues or line.text_end - block.start > REACH:
            return False
        if self.view[line.position] == "-" and _is_too_long_for_title(
            self.view, block
        ):  # it is a page's last paragraph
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

    # What converters and sites add

    def _open_marker(self) -> bool:
        line, nesting = self.line, self.nesting
        kind = pages.marker_kind(self.view, line.position, line.text_end)
        if kind is not None:
            nesting.kept = len(nesting.containers)
            nesting.add_block(kind, line)
        return kind is not None

    def _open_script(self) -> bool:
        view, line, nesting = self.view, self.line, self.nesting
        if nesting.open_block is not None or nesting.kept:
            return False
        if view[line.position] == "{":
            is_comment = view.startswith("{/*", line.position)
            end = self._closers().raw_html_end(line.position, sites.MDX_COMMENT_END) if is_comment else 0
            if not end or not ends_line(view, end):
                return False
            self._take_through(nesting.add_block(kinds.SCRIPT, line), end)
            return True
        is_at_top = not self.blocks or self.blocks[-1].kind is kinds.SCRIPT
        if not sites.opens_script(view, line.position, is_at_top):
            return False
        script = nesting.add_block(kinds.SCRIPT, line)
        while self._next_line_inside(0):
            if line.is_blank or not sites.goes_on_in_script(view, script.start, line.start):
                line.put_back()
                break
            script.end = line.text_end
        return True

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
        table.head_end = headers.html_head_end(view, table.start, end)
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
        language = _first_word(view, line.position + length, line.text_end)
        if self._open_fenced_admonition(length, language):
            return True
        fence = self.nesting.add_block(kinds.FENCE, line)
        fence.head_end, fence.is_closed, fence.language = line.end, False, language
        mark, least_indent = view[line.position], self._least_indent()
        closer_indent = line.indent + CODE_INDENT if least_indent else CODE_INDENT
        while not fence.is_closed:
            if (
                fence.container is None and not least_indent and self.verdicts is None
            ):  # then only its closer can end it
                line.skip_to(mark)
            if not self._next_line_inside(least_indent):
                break
            if not (line.is_plain or line.is_blank) and view[line.position] == mark:
                fence.is_closed = line.indent < closer_indent and line.run_length() >= length and line.is_one_run()
        fence.end = line.text_end if fence.is_closed else trim(view, line.end)
        return True

    def _open_table(self) -> bool:
        view, line, nesting, above = self.view, self.line, self.nesting, self.nesting.open_block
        if above is None or not nesting.keeps_all():
            return False
        header, has_delimiter = self._last_text_start, tables.is_delimiter_row(view, line.position, line.text_end)
        if line.start - self._last_line_start > REACH or view.find("\n", header) != line.start - 1:
            return False
        kind = tables.table_kind(view, header, above.end, line.position, line.text_end, has_delimiter)
        if kind is None or (kind is kinds.LOOSE_TABLE and above.kind is not kinds.PARAGRAPH):
            return False
        if above.start >= self._last_line_start:
            self.blocks.pop()
            nesting.open_block = None
        else:
            above.end = trim(view, self._last_line_start)
        table = nesting.add_block(kind, line)
        table.start, table.text_start, table.line = self._last_line_start, header, line.number - 1
        table.head_end = line.end if has_delimiter else line.start - 1
        self._take_rows(table, "|" if kind is kinds.LOOSE_TABLE else "")
        headers.find_header(self.document, table)
        return True

    def _open_grid_table(self) -> bool:
        view, line = self.view, self.line
        if not tables.opens_grid(view, line.position, line.end):
            return False
        table = self.nesting.add_block(kinds.LOOSE_TABLE, line)
        self._take_rows(table, "|+")
        table.head_end = tables.grid_head_end(view, table.start, table.end)
        return True

    def _take_rows(self, table: Block, marks: str) -> None:
        """Each row starts with one of `marks`, if there are any."""
        line, least_indent = self.line, self._least_indent()
        while self._next_line_inside(least_indent):
            if (
                line.is_blank
                or (line.indent >= CODE_INDENT and not least_indent)
                or (self.view[line.position] not in marks if marks else _interrupts_table(line))
            ):
                line.put_back()
                break
            table.end = line.text_end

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

    def _take_through(self, block: Block, end: int) -> None:
        """Take the lines up to the one that holds the closer."""
        while self.line.end < end and self.line.advance():
            block.end = self.line.text_end

    def _closers(self) -> Closers:
        if self.closers is None:
            self.closers = Closers(self.view)
        return self.closers


def _is_too_long_for_title(view: str, paragraph: Block) -> bool:
    length = paragraph.end - paragraph.text_start
    return length > _LONGEST_UNDERLINED or (2 * length > _LONGEST_UNDERLINED and view[paragraph.end - 1] in ".。")


def _first_word(view: str, start: int, stop: int) -> str:
    start = end = min(stop, skip_space(view, start)) if start < stop else stop
    while end < stop and end - start < _LONGEST_LANGUAGE and not view[end].isspace():
        end += 1
    return view[start:end]


def _interrupts_table(line: Line) -> bool:
    view, at = line.view, line.position
    if line.is_plain or view[at] == "|":
        return False
    if pages.marker_kind(view, at, line.text_end) is not None:
        return True
    if view[at] == "<":
        name = html.name_at(view, at, line.text_end)
        return name in html.BLOCK_TAGS or html.raw_closer(view, at, name) is not None
    if view[at : at + 3].startswith((">", ":::", "$$", "%%")):
        return True
    return line.fence_length() > 0 or line.heading_level() > 0 or line.item_mark_end() > 0 or line.is_rule()
