"""Opening fences, tables and math."""

from typing import Final

from chunkana._scan import headers, html, kinds, pages, tables
from chunkana._scan.blocks import Block
from chunkana._scan.lines import CODE_INDENT, Line
from chunkana._scan.open_containers import open_fenced_admonition
from chunkana._scan.state import ScanState
from chunkana._scan.text import trim
from chunkana.limits import REACH

_LONGEST_LANGUAGE: Final = 80


def open_fence(state: ScanState) -> bool:
    view, line = state.view, state.line
    length = line.fence_length()
    if not length:
        return False
    language = _first_word(view, line.position + length, line.text_end)
    if not language.isalnum() and open_fenced_admonition(state, length, language):
        return True
    fence = state.nesting.add_block(kinds.FENCE, line)
    fence.head_end, fence.is_closed, fence.language = line.end, False, language
    mark, least_indent = view[line.position], state.least_indent()
    closer_indent = line.indent + CODE_INDENT if least_indent else CODE_INDENT
    while not fence.is_closed:
        if fence.container is None and not least_indent and state.verdicts is None:  # then only its closer can end it
            line.skip_to(mark)
        if not state.next_line_inside(least_indent):
            break
        if not (line.is_plain or line.is_blank) and view[line.position] == mark:
            is_long_enough = line.text_end - line.position >= length
            fence.is_closed = line.indent < closer_indent and is_long_enough and line.is_one_run()
    fence.end = line.text_end if fence.is_closed else trim(view, line.end)
    fence.end_line = line.number - (0 if fence.is_closed else view.count("\n", fence.end, line.end))
    return True


def open_table(state: ScanState) -> bool:
    view, line, nesting, above = state.view, state.line, state.nesting, state.nesting.open_block
    if above is None or not nesting.keeps_all():
        return False
    header, has_delimiter = state.last_text_start, tables.is_delimiter_row(view, line.position, line.text_end)
    if line.start - state.last_line_start > REACH or view.find("\n", header) != line.start - 1:
        return False
    kind = tables.table_kind(view, header, above.end, line.position, line.text_end, has_delimiter)
    if kind is None or (kind is kinds.LOOSE_TABLE and above.kind is not kinds.PARAGRAPH):
        return False
    if above.start >= state.last_line_start:
        state.blocks.pop()
        nesting.open_block = None
    else:
        above.end = trim(view, state.last_line_start)
    table = nesting.add_block(kind, line)
    table.start, table.text_start, table.line = state.last_line_start, header, line.number - 1
    table.head_end = line.end if has_delimiter else line.start - 1
    _take_rows(state, table, "|" if kind is kinds.LOOSE_TABLE else "")
    headers.find_header(state.document, table)
    return True


def open_grid_table(state: ScanState) -> bool:
    view, line = state.view, state.line
    if not tables.opens_grid(view, line.position, line.end):
        return False
    table = state.nesting.add_block(kinds.LOOSE_TABLE, line)
    _take_rows(state, table, "|+")
    table.head_end = tables.grid_head_end(view, table.start, table.end)
    return True


def _take_rows(state: ScanState, table: Block, marks: str) -> None:
    """Each row starts with one of `marks`, if there are any."""
    line, least_indent = state.line, state.least_indent()
    while state.next_line_inside(least_indent):
        if (
            line.is_blank
            or (line.indent >= CODE_INDENT and not least_indent)
            or (state.view[line.position] not in marks if marks else _interrupts_table(line))
        ):
            line.put_back()
            break
        table.end = line.text_end


def open_math(state: ScanState) -> bool:
    view, at = state.view, state.line.position
    if not state.reads_math or not view[at : at + 7].startswith(("$$", "\\[", "\\begin{")):
        return False
    end = state.get_closers().math_end(at)
    if end:
        if _is_right_under_text(state):  # like a line of a paragraph, it needs none of its containers' marks
            state.nesting.kept = len(state.nesting.containers)
        state.take_through(state.nesting.add_block(kinds.MATH, state.line), end)
    return end > 0


def _is_right_under_text(state: ScanState) -> bool:
    if not state.blocks or state.blocks[-1].kind not in (kinds.PARAGRAPH, kinds.MATH):
        return False
    return state.view.count("\n", state.blocks[-1].end, state.line.start) == 1


def _first_word(view: str, start: int, stop: int) -> str:
    word = view[start:stop]
    return (word.split()[0] if word and not word.isalnum() else word)[:_LONGEST_LANGUAGE]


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
