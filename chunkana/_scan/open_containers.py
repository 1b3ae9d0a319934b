"""Opening quotes, items, indented bodies and admonitions."""

from typing import Final

from chunkana._scan import html, kinds, sites
from chunkana._scan.kinds import ContainerKind
from chunkana._scan.lines import CODE_INDENT
from chunkana._scan.state import ScanState
from chunkana.limits import MAX_NESTING

_ADMONITION_MARKS: Final = ("!!!", "???", "=== ")
_NOTE_MARKS: Final = ("[^", ": ")


def open_container(state: ScanState) -> bool:
    line, nesting = state.line, state.nesting
    if nesting.depth() >= MAX_NESTING:
        return False
    if line.indent >= CODE_INDENT:
        body = _body_kind(state)
        if body is not None:
            nesting.add_container(body, line.start, CODE_INDENT)
            line.indent -= CODE_INDENT
        return body is not None
    if state.view[line.position] == ">":
        nesting.add_container(kinds.QUOTE, line.start, 0)
        line.pass_quote_mark()
        return True
    mark_end = line.item_mark_end()
    if not mark_end:
        return False
    if nesting.keeps_all() and nesting.is_open(kinds.PARAGRAPH):
        number = state.view[line.position : mark_end - 1]
        if mark_end == line.text_end or (number and int(number) != 1):  # as in "1986. What a year"
            return False
    is_numbered = mark_end - line.position > 1
    nesting.add_item(line.start, line.pass_item_mark(mark_end), is_numbered)
    return True


def _body_kind(state: ScanState) -> ContainerKind | None:
    """What an indented line opens, if what stands above it makes it prose rather than code."""
    view, nesting, container = state.view, state.nesting, state.nesting.innermost()
    is_fresh = nesting.open_block is None
    if is_fresh and container is not None and container.kind is kinds.TAG_BODY:
        return kinds.TAG_BODY
    if not state.blocks or (above := state.blocks[-1]).container is not container or above.continues:
        return None
    if above.kind is kinds.PARAGRAPH:
        opening = view[above.text_start : above.text_start + 4]
        if opening.startswith(_ADMONITION_MARKS) or (is_fresh and opening.startswith(_NOTE_MARKS)):
            return kinds.BODY
    if is_fresh and above.kind is kinds.HTML and html.ends_with_opening_tag(view, above.start, above.end):
        return kinds.TAG_BODY
    return None


def open_admonition(state: ScanState) -> bool:
    line, nesting = state.line, state.nesting
    if state.view[line.position] != ":" or line.run_length() < 3 or nesting.is_open(kinds.INDENTED_CODE):
        return False
    if not line.is_one_run():
        if nesting.depth() < MAX_NESTING // 4:  # stray openers must leave room for lists
            nesting.add_container(kinds.ADMONITION, line.start, 0)
        nesting.add_block(kinds.OPENER, line)
        return True
    nesting.add_closer(nesting.admonition(), line)
    return True


def open_fenced_admonition(state: ScanState, length: int, language: str) -> bool:
    line, nesting = state.line, state.nesting
    if not language:
        opened = nesting.admonition() if nesting.kept else None
        if opened is None or not opened.fence or not state.view.startswith(opened.fence, line.position):
            return False
        nesting.add_closer(opened, line)
    elif sites.is_prose_directive(language) and nesting.depth() < MAX_NESTING // 4:
        nesting.add_container(kinds.ADMONITION, line.start, 0)
        nesting.containers[-1].fence = state.view[line.position : line.position + length]
        nesting.add_block(kinds.OPENER, line)
    else:
        return False
    return True
