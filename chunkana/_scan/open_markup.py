"""Opening HTML, and the blocks that no reader sees: comments, definitions, markers and scripts."""

from chunkana._scan import headers, html, kinds, pages, sites
from chunkana._scan.inline import unclosed_comment
from chunkana._scan.lines import CODE_INDENT
from chunkana._scan.links import definition_end
from chunkana._scan.state import ScanState
from chunkana._scan.text import ends_line, skip_space, trim
from chunkana.limits import LONG_REACH


def open_html(state: ScanState) -> bool:
    view, line, nesting = state.view, state.line, state.nesting
    name = html.name_at(view, line.position, line.text_end)
    closer = html.raw_closer(view, line.position, name)
    if closer is None and name and _open_html_table(state):
        return True
    if line.indent >= CODE_INDENT and not nesting.is_open(kinds.HTML):
        return False
    if closer is not None and (end := state.get_closers().raw_html_end(line.position, closer)):
        block = nesting.add_block(kinds.COMMENT if closer is html.COMMENT_END else kinds.RAW_HTML, line)
        while line.end < end and state.next_line_inside(0):
            block.end = block.end if line.text_end == line.start else line.text_end
        return True
    if not name or (nesting.is_open(kinds.HTML) and nesting.keeps_all()):
        return False
    if name not in html.BLOCK_TAGS and (
        nesting.is_open(kinds.PARAGRAPH) or not html.is_one_tag(view, line.position, line.text_end)
    ):
        return False
    block = nesting.add_block(kinds.HTML, line)
    nesting.open_block = block
    state.extend(block)
    return True


def _open_html_table(state: ScanState) -> bool:
    view, line = state.view, state.line
    start = html.table_start(view, line.position, line.end)
    if start < 0 or state.is_in_indented_code() or not (end := state.get_closers().html_table_end(start)):
        return False
    table = state.nesting.add_block(kinds.HTML_TABLE, line)
    state.take_through(table, end)
    table.head_end = headers.html_head_end(view, table.start, end)
    if end < line.text_end:
        table.end = trim(view, end)
        rest = state.nesting.add_block(kinds.HTML, line)
        rest.start = rest.text_start = skip_space(view, end)
        state.nesting.open_block = rest
        state.last_line_start = state.last_text_start = line.text_end
    return True


def open_comment(state: ScanState) -> bool:
    line = state.line
    if unclosed_comment(state.view, line.position, line.text_end) != line.position:
        return False
    end = state.get_closers().comment_end(line.position, LONG_REACH)
    if end:
        block = state.nesting.add_block(kinds.COMMENT, line)
        state.take_through(block, end)
        state.take_comments(block, end)
    return end > 0


def open_definition(state: ScanState) -> bool:
    line = state.line
    end = 0 if state.nesting.is_open(kinds.PARAGRAPH) else definition_end(state.view, line.position, line.end)
    if end:
        state.take_through(state.nesting.add_block(kinds.DEFINITION, line), end)
    return end > 0


def open_target(state: ScanState) -> bool:
    line = state.line
    is_target = (
        state.nesting.open_block is None
        and state.nesting.innermost() is None
        and sites.is_target(state.view, line.position, line.text_end)
    )
    if is_target:
        state.nesting.add_block(kinds.TARGET, line)
    return is_target


def open_marker(state: ScanState) -> bool:
    line, nesting = state.line, state.nesting
    kind = pages.marker_kind(state.view, line.position, line.text_end)
    if kind is not None:
        nesting.kept = len(nesting.containers)
        nesting.add_block(kind, line)
    return kind is not None


def open_script(state: ScanState) -> bool:
    view, line, nesting = state.view, state.line, state.nesting
    if nesting.open_block is not None or nesting.innermost() is not None:
        return False
    if view[line.position] == "{":
        is_comment = view.startswith("{/*", line.position)
        end = state.get_closers().raw_html_end(line.position, sites.MDX_COMMENT_END) if is_comment else 0
        if not end or not ends_line(view, end):
            return False
        state.take_through(nesting.add_block(kinds.SCRIPT, line), end)
        return True
    is_at_top = not state.blocks or state.blocks[-1].kind is kinds.SCRIPT
    if not sites.opens_script(view, line.position, is_at_top):
        return False
    script = nesting.add_block(kinds.SCRIPT, line)
    while state.next_line_inside(0):
        if line.is_blank or not sites.goes_on_in_script(view, script.start, line.start):
            line.put_back()
            break
        script.end = line.text_end
    return True
