"""Opening headings: with hashes, underlined, and in HTML. An underline with no text above it is a rule."""

from typing import Final

from chunkana._scan import kinds, sites
from chunkana._scan.blocks import Block
from chunkana._scan.state import ScanState
from chunkana.limits import REACH

_LONGEST_UNDERLINED: Final = 160


def open_heading(state: ScanState) -> bool:
    level = state.line.heading_level()
    if level:
        heading = state.nesting.add_block(kinds.HEADING, state.line)
        heading.level = level
        if heading.container is not None and _is_callout_title(state, heading):
            heading.kind, heading.level = kinds.OPENER, 0
    return level > 0


def _is_callout_title(state: ScanState, heading: Block) -> bool:
    above = state.blocks[-2] if len(state.blocks) > 1 else heading
    container = heading.container
    is_first = container is not None and container.kind is kinds.ADMONITION and container.start == above.start
    return is_first and sites.opens_callout(state.view, above.text_start, above.end)


def open_html_heading(state: ScanState) -> bool:
    view, line = state.view, state.line
    if line.position + 3 >= line.text_end or view[line.position + 1] not in "hH" or state.is_in_indented_code():
        return False
    level, end = sites.html_heading_at(view, line.position)
    if view[line.position + 2].isdigit():
        state.get_closers().wait_for_more(line.position, sites.HTML_HEADING_REACH)
    if level:
        heading = state.nesting.add_block(kinds.HEADING, line)
        state.take_through(heading, end)
        heading.level, heading.head_end = level, heading.end
    return level > 0


def underline(state: ScanState) -> bool:
    line, nesting, block = state.line, state.nesting, state.nesting.open_block
    if block is None or block.kind is not kinds.PARAGRAPH or not nesting.keeps_all() or not line.is_one_run():
        return False
    if block.continues or line.text_end - block.start > REACH:
        return False
    if state.view[line.position] == "-" and _is_too_long_for_title(state.view, block):  # it is a page's last paragraph
        return False
    block.kind, block.level = kinds.HEADING, 1 if state.view[line.position] == "=" else 2
    block.head_end, block.end = block.end, line.text_end
    nesting.open_block = None
    return True


def open_rule(state: ScanState) -> bool:
    is_rule = state.line.is_rule()
    if is_rule:
        state.nesting.add_block(kinds.RULE, state.line)
    return is_rule


def _is_too_long_for_title(view: str, paragraph: Block) -> bool:
    length = paragraph.end - paragraph.text_start
    return length > _LONGEST_UNDERLINED or (2 * length > _LONGEST_UNDERLINED and view[paragraph.end - 1] in ".。")
