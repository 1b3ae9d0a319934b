"""The scanner: it reads each line once, and emits every block with its containers.

It follows CommonMark, except where docs/guarantees.md says otherwise. Each `open_…` function looks at the current
line. If that opens its kind of block, it takes all the block's lines and returns True.
"""

from collections.abc import Callable
from typing import Final

from chunkana._scan import kinds
from chunkana._scan.blocks import Block
from chunkana._scan.document import Document, Verdict
from chunkana._scan.front_matter import body_start
from chunkana._scan.lines import CODE_INDENT, CONTAINER_MARKS
from chunkana._scan.nesting import Nesting
from chunkana._scan.open_atoms import open_fence, open_grid_table, open_math, open_table
from chunkana._scan.open_containers import open_admonition, open_container
from chunkana._scan.open_headings import open_heading, open_html_heading, open_rule, underline
from chunkana._scan.open_markup import open_comment, open_definition, open_html, open_marker, open_script, open_target
from chunkana._scan.state import ScanState

Opener = Callable[[ScanState], bool]

# What a line can open, by its first character and in the order in which it is tried.
# CommonMark sees indented code past four spaces, but admonitions and MDX put these blocks there.
_AT_ANY_INDENT: Final[dict[str, list[Opener]]] = {
    "`": [open_fence],
    "~": [open_fence],
    "|": [open_table],
    "-": [open_table],
    ":": [open_table, open_admonition],
    "$": [open_math],
    "\\": [open_math],
    "<": [open_html_heading, open_marker, open_html],
}
_UNINDENTED: Final[dict[str, list[Opener]]] = {
    "#": [open_heading],
    "=": [underline],
    "-": [open_marker, underline, open_rule],
    "*": [open_marker, open_rule],
    "_": [open_rule],
    "+": [open_grid_table],
    "[": [open_definition],
    "%": [open_comment],
    "{": [open_marker, open_script],
    "(": [open_target],
    "i": [open_script],
    "e": [open_script],
}
_OPENERS_AT_ANY_INDENT: Final = [_AT_ANY_INDENT.get(chr(code), []) for code in range(128)]
_OPENERS: Final = [_OPENERS_AT_ANY_INDENT[code] + _UNINDENTED.get(chr(code), []) for code in range(128)]
_IS_CONTAINER_MARK: Final = bytes(chr(code) in CONTAINER_MARKS for code in range(128))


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
    read_lines(ScanState(document, reads_math, Nesting(document), document.start, document.first_line()))
    document.learn_labels(document.blocks)
    return document


def read_lines(state: ScanState) -> None:
    """Read to the end of the view."""
    line, nesting = state.line, state.nesting
    if nesting.open_block is not None and line.advance():  # a stream goes on in a piece of a long block
        state.extend(nesting.open_block)
    containers, verdicts = nesting.containers, state.verdicts
    while line.advance(True):
        if line.follows_empty and (containers or nesting.open_block is not None):
            nesting.pass_empty_line()
        block = nesting.open_block
        if verdicts is not None and line.number in verdicts:
            _follow_verdict(state, verdicts[line.number])
            continue
        if line.is_plain and not line.column:
            if block is None and not containers:
                block = nesting.open_block = nesting.add_block(kinds.PARAGRAPH, line)
            if block is not None and block.kind is kinds.PARAGRAPH:
                state.extend(block)  # a paragraph goes on even without its containers' marks
                continue
        if containers:
            nesting.kept = line.enter(containers)
        if line.is_blank:
            _read_blank_line(state, block)
        elif block is None or block.kind is not kinds.HTML or not (nesting.keeps_all() and _read_html_line(state)):
            _read_line(state)
    nesting.close(0)
    state.document.last_line = line.number + line.size - line.end  # all that is left are empty lines


def _follow_verdict(state: ScanState, verdict: Verdict) -> None:
    line, nesting = state.line, state.nesting
    nesting.kept = 0 if verdict.level else len(nesting.containers)  # a list goes on after a page's furniture
    block = nesting.add_block(verdict.kind, line)
    while line.number < verdict.last_line and line.advance():
        block.end = line.text_end
    block.level, block.head_end = verdict.level, block.end


def _read_blank_line(state: ScanState, block: Block | None) -> None:
    line, nesting = state.line, state.nesting
    if line.text_end == line.start:
        nesting.pass_empty_line()
    elif block is not None and block.kind is kinds.INDENTED_CODE and nesting.keeps_all():
        block.end = line.text_end
    else:  # it has only the marks of quotes
        nesting.add_block(kinds.CLOSER, line)


def _read_html_line(state: ScanState) -> bool:
    """HTML runs to the next blank line. Only what must not be cut, or not be seen, interrupts it."""
    line, block = state.line, state.nesting.open_block
    if line.fence_length():
        state.nesting.close(state.nesting.kept)
        return False
    if block is not None and (line.is_plain or not _open_block(state, _OPENERS_AT_ANY_INDENT)):
        state.extend(block)
    return True


def _read_line(state: ScanState) -> None:
    line, view = state.line, state.view
    if line.position > line.start and view[line.start] == "\f":  # a new page opens a new block
        state.nesting.close(state.nesting.kept)
    while line.indent >= CODE_INDENT or (not line.is_plain and _IS_CONTAINER_MARK[line.code]):
        if not open_container(state):
            break
        if line.is_blank:
            state.nesting.add_block(kinds.OPENER, line)
            return
    if line.is_plain or not _open_block(state, _OPENERS if line.indent < CODE_INDENT else _OPENERS_AT_ANY_INDENT):
        _add_text(state)


def _open_block(state: ScanState, openers: list[list[Opener]]) -> bool:
    for opener in openers[state.line.code]:  # noqa: SIM110 - `any` is slower
        if opener(state):
            return True
    return False


def _add_text(state: ScanState) -> None:
    line, nesting = state.line, state.nesting
    block, kind = nesting.open_block, kinds.INDENTED_CODE if line.indent >= CODE_INDENT else kinds.PARAGRAPH
    if block is None or not (block.kind is kinds.PARAGRAPH or (block.kind is kind and nesting.keeps_all())):
        block = nesting.add_block(kind, line)
        nesting.open_block = block
    state.extend(block)
