"""The scanner: one pass over the text that stops only at lines that matter.

A whole text is scanned at once. A stream is scanned window by window with the same code:
the scanner stops at the first thing it can't decide yet, and resumes there when there is more.
"""

import re
from bisect import insort
from collections.abc import Callable

from chunkana.config import ChunkConfig
from chunkana.limits import MAX_TABLE_HEADER, MAX_TITLE, REACH
from chunkana.syntax import html, patterns
from chunkana.syntax.closers import Closers, UndecidedError
from chunkana.syntax.containers import Containers, Line, Nesting, find_line
from chunkana.syntax.data_uris import find_data_uris
from chunkana.syntax.front_matter import body_start
from chunkana.syntax.inline import plain_title
from chunkana.syntax.layout import ROOT, START, Block, Heading, Layout, Range, line_end, trim

Match = re.Match[str]
_CODE_INDENT = 4


def scan(text: str, config: ChunkConfig) -> Layout:
    """The layout of a whole document."""
    if not isinstance(text, str):
        raise TypeError(f"text must be a str of Markdown, not {type(text).__name__}; chunk_file reads a path")
    layout = Layout.of(text, body_start(text))
    Scanner(layout, config).scan()
    return layout


class Scanner:
    """A handler gets its match, the start of the line, and the start of the opener after any quote
    and list marks. It returns the position from which to go on, or None for the end of its match."""

    def __init__(self, layout: Layout, config: ChunkConfig) -> None:
        self.layout = layout
        self.config = config
        self.position = 0
        self.undecided_start = 0  # of the block that the last scan could not finish
        self._stops = patterns.STOPS
        self._section = ROOT
        self._nesting = Nesting()
        self._block_end = 0  # the end of the last block found
        self._containers: Containers = ()  # the containers that were open there
        self._run: Range | None = None  # the list or indented text that is still open
        self._open_colons: list[int] = []

    def scan(self, is_final: bool = True) -> int:
        """Add to the layout, and return the position before which more text can change nothing."""
        view = self.layout.view
        position: int | None = self.position
        self._closers = Closers(view, is_final)
        stop = len(view) if is_final else self._safe_stop()
        try:
            while position is not None:
                matches, position = self._stops(view, position), None
                for match in matches:
                    if (start := match.start() + 1) > stop:
                        break
                    if (position := _HANDLERS[match.lastgroup](self, match, start, start)) is not None:
                        break
            stop = max(stop, self._block_end)
            self.undecided_start = stop
        except UndecidedError as undecided:
            stop, self.undecided_start = start - 1, undecided.block_start or start
        if self._run:
            self._run.end = trim(view, stop) if is_final else stop
        if is_final:
            return stop
        self.position = stop
        self._read_to(stop)
        self._open_colons = [start for start in self._open_colons if start >= stop - REACH]
        # An underline or a delimiter row may yet turn the last paragraph into a heading or a table.
        return min([_last_paragraph(view, 0, stop), *self._open_colons[:1]])

    def slide(self, distance: int) -> None:
        """Forget the first `distance` characters of the view."""
        self.position -= distance
        self.undecided_start -= distance
        self._block_end -= distance
        self._open_colons = [start - distance for start in self._open_colons]
        self._nesting.position -= distance
        if self._nesting.paragraph is not None:
            self._nesting.paragraph -= distance
        self.layout.slide(distance)

    def _safe_stop(self) -> int:
        """How far a window can be scanned: not into its last paragraph, nor into an unfinished `data:` URI."""
        view = self.layout.view
        stop = _last_paragraph(view, self.position, len(view))
        for uri in find_data_uris(view, max(0, self.position - REACH, view.rfind("\n")), len(view), unfinished=True):
            if uri.end > stop:
                return max(self.position, min(stop, uri.start))
        return stop

    # The state of quotes and lists

    def _read_to(self, position: int) -> None:
        if self._block_end > self._nesting.position:
            self._nesting.restart(self._block_end, self._containers)
        self._nesting.advance(self.layout.view, position)

    def _line(self, start: int) -> Line:
        view = self.layout.view
        self._closers.expect_more(min(line_end(view, start), start + REACH))
        self._read_to(start - 1)
        return self._nesting.peek(view, start)

    def _found(self, start: int, end: int, containers: Containers) -> int | None:
        """Note a block, which ends the open list unless it is nested. The search must then start anew."""
        self._block_end = end
        self._containers = containers
        if self._run is None or containers:
            return None
        self._end_run(start)
        return end

    def _prefixed(self, match: Match, start: int, at: int) -> int:
        at = match.end("nested")
        opener = patterns.OPENER.match(match.string, at)
        return (opener and (_HANDLERS[opener.lastgroup](self, opener, start, at) or opener.end())) or at

    # Lists and indented text

    def _plain_list(self, match: Match, start: int, at: int) -> None:
        self._block_end = end = match.end()
        self._containers = ()
        self.layout.runs.append(Range(start, trim(match.string, end), "list"))

    def _item(self, match: Match, start: int, at: int) -> int:
        # A line of a paragraph may happen to start with a number, as in "1986. What a year".
        if match["number"] and not self._line(start).containers:
            return start
        return self._start_run(start, "list", patterns.STOPS_IN_LIST)

    def _indented(self, match: Match, start: int, at: int) -> int:
        view = match.string
        if start > 1 and not view[view.rfind("\n", 0, start - 1) : start].isspace():
            nested = patterns.NESTED.match(view, start)
            return self._prefixed(nested, start, at) if nested else start
        above = patterns.ADMONITION.match(view, max(0, start - 200), start)
        kind = "body" if above and above["opener"] else "indented"
        return self._start_run(start, kind, patterns.STOPS_IN_INDENTED)

    def _start_run(self, start: int, kind: str, stops: patterns.Stops) -> int:
        self._run = run = Range(start, start, kind)
        self._stops = stops
        self.layout.runs.append(run)
        return start - 1  # its first line may hold an opener

    def _run_end(self, match: Match, start: int, at: int) -> int:
        self._end_run(start - 1)
        return start - 1

    def _end_run(self, position: int) -> None:
        assert self._run
        self._run.end = trim(self.layout.view, position)
        self._run = None
        self._stops = patterns.STOPS

    # Headings and tables

    def _heading(self, match: Match, start: int, at: int) -> int | None:
        if match[1] is not None:
            before = start - 2
        elif self._is_top_level(match.string, start, at):
            before = trim(match.string, start)
        else:
            return None
        end, title = match.end(), match[3]
        if match[4] or end - start > MAX_TITLE:
            title = patterns.CLOSING_HASHES.sub("", f" {title}{match[4]}")
            title = plain_title(title, self.config.strip_obsidian_block_ids)
        else:
            title = title.replace("`", "").strip()
        return self._add_heading(before, start, end, match.end(5), len(match[2]) + 1, title)

    def _is_top_level(self, view: str, start: int, at: int) -> bool:
        """Whether a line stands outside code, quotes, lists and HTML blocks."""
        nesting = self._nesting
        if at > start and view[start:at] not in (" ", "  ", "   "):
            return False
        if (
            at > start
            or nesting.in_html
            or patterns.HTML_LINE.search(view, max(self._block_end, nesting.position), start)
        ):
            line = self._line(start)
            return not line.containers and not (line.is_sibling and nesting.in_html)
        return True

    def _add_heading(self, before: int, start: int, end: int, body: int, level: int, title: str) -> int | None:
        if not self._closers.is_final:
            self._closers.expect_more(body)
        parent = self._section
        while parent.level >= level:
            parent = parent.parent or ROOT
        self._section = heading = Heading(start, end, before, body, level, [*parent.path, title], parent)
        self.layout.headings.append(heading)
        return self._found(start, end, ())

    def _underline(self, match: Match, start: int, at: int) -> int | None:
        view, end = match.string, match.end()
        if "|" in match[0] or ":" in match[0]:
            return self._table(view, start, end)
        line, paragraph = self._line(start), self._nesting.paragraph
        if paragraph is None or not line.is_sibling or not patterns.UNDERLINE.fullmatch(line.text):
            return end
        if line.containers or start - paragraph > REACH:
            return self._found(start, end, line.containers)
        title = plain_title(" ".join(view[paragraph:start].split()), self.config.strip_obsidian_block_ids)
        body = patterns.end_of(patterns.BLANKS, view, end)
        if view[paragraph : paragraph + 4].lstrip(" ")[:1].isspace():  # Markdown takes a wide space for text; we don't
            paragraph = patterns.end_of(patterns.BLANKS, view, paragraph)
        return self._add_heading(trim(view, paragraph), paragraph, end, body, 1 + ("-" in line.text), title)

    def _table(self, view: str, delimiter_start: int, head_end: int) -> int:
        start = view.rfind("\n", max(0, delimiter_start - REACH), delimiter_start - 1) + 1
        if start <= max(self._block_end, 0):
            return head_end
        is_flush = view[start] == "|" == view[delimiter_start]
        line = Line((), view[delimiter_start:head_end], True, False) if is_flush else self._line(delimiter_start)
        header = view[patterns.end_of(patterns.CONTAINER_MARKS, view, start) : delimiter_start]
        if not (line.is_sibling and patterns.is_table_head(header, line.text)):
            return head_end
        containers = (*line.containers, line.indent) if line.indent >= _CODE_INDENT else line.containers
        end, _ = find_line(view, head_end, containers, patterns.TABLE_END)
        self._closers.expect_more(line_end(view, end + 1), start)
        self.layout.blocks.append(Block(start, trim(view, end), "table", head_end, self._section))
        return self._found(start, end, containers) or end

    # Code, math, HTML and `:::`

    def _closed_fence(self, match: Match, start: int, at: int) -> int | None:
        if at > start:
            return self._fence(match, start, at)
        end = match.end()
        self.layout.blocks.append(
            Block(start, end, "code", match.end(8), self._section, "`" + match[6], match[7], True)
        )
        return self._found(start, end, ())

    def _fence(self, match: Match, start: int, at: int) -> int:
        view = match.string
        ticks, language, head_end = (
            (match[6], match[7], match.end(8)) if match[6] else (match[10], match[11], match.end())
        )
        marker = ticks + ticks[0]
        containers: Containers = ()
        indent = 0
        if at > start:
            line = self._line(start)
            containers = line.containers
            if line.indent >= _CODE_INDENT:
                # CommonMark sees indented code here, but authors mean a fence in an admonition or in MDX.
                containers, indent = (*containers, _CODE_INDENT), line.text.index(marker) - _CODE_INDENT
            elif not line.text.startswith(marker, line.indent):
                return head_end
        end, closed = find_line(view, head_end, containers, patterns.closing_fence(marker, indent))
        last = view.find("\n", end + 1)
        if last < 0:
            self._closers.expect_more(last := len(view))
        if closed:
            end = last
        self.layout.blocks.append(
            Block(start, trim(view, end), "code", head_end, self._section, marker, language, closed)
        )
        return self._found(start, end, containers) or end

    def _math(self, match: Match, start: int, at: int) -> int:
        end = self.config.preserve_latex_blocks and self._closers.math_end(at, match[0].lstrip("\n"))
        return self._add_block(start, at, end, "math", at) if end else match.end()

    def _add_block(self, start: int, at: int, end: int, kind: str, head_end: int) -> int:
        containers: Containers = ()
        if at > start:
            line = self._line(start)
            containers = (*line.containers, _CODE_INDENT) if line.indent >= _CODE_INDENT else line.containers
        self.layout.blocks.append(Block(start, trim(self.layout.view, end), kind, head_end, self._section))
        return self._found(start, end, containers) or end

    def _html(self, match: Match, start: int, at: int) -> int:
        view, closers = match.string, self._closers
        if table := html.OPENS_TABLE.match(view, at):
            if not (end := closers.html_table_end(table.end() - len("<table>"))):
                return at
            head = html.FIRST_ROW.match(view, at, min(end, at + MAX_TABLE_HEADER))
            return self._add_block(start, at, end, "html_table", head.end() if head else start)
        line = self._line(start) if at > start else None
        closer, containers = html.raw_closer(view, at), line.containers if line else ()
        if not closer or (line and line.indent >= _CODE_INDENT) or not (end := closers.raw_html_end(at, closer)):
            return at
        if containers:
            end = find_line(view, at, containers, patterns.NO_LINE, end)[0]
        closers.expect_more(end)
        insort(self.layout.boxes, Range(start, trim(view, end), "box"), key=START)
        return self._found(start, end, containers) or end

    def _colons(self, match: Match, start: int, at: int) -> int:
        view = match.string
        end = line_end(view, at)
        self._closers.expect_more(end)
        if match["colons"]:
            self._open_colons.append(start)
        elif self._open_colons and start - (opener := self._open_colons.pop()) <= REACH:
            insort(self.layout.boxes, Range(opener, trim(view, end), "box"), key=START)
        if self._run and at == start:
            self._end_run(start)
        return end


_HANDLERS: dict[str | None, Callable[[Scanner, Match, int, int], int | None]] = {
    "prefixed": Scanner._prefixed,
    "plain_list": Scanner._plain_list,
    "item": Scanner._item,
    "indented": Scanner._indented,
    "run_end": Scanner._run_end,
    "heading": Scanner._heading,
    "underline": Scanner._underline,
    "closed_fence": Scanner._closed_fence,
    "backticks": Scanner._fence,
    "tildes": Scanner._fence,
    "dollars": Scanner._math,
    "latex": Scanner._math,
    "html": Scanner._html,
    "colons": Scanner._colons,
}


def _last_paragraph(view: str, low: int, high: int) -> int:
    """The newline before the last paragraph that has a whole line, at most REACH before `high`."""
    low = max(low, high - REACH)
    found = patterns.LAST_PARAGRAPH.match(view, low, high)
    return found.end() if found else low
