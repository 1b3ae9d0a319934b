"""The context that goes in front of a chunk: what it carries over a cut, and how that is written."""

from __future__ import annotations

from typing import Final

from chunkana._cut.bindings import paragraph_before
from chunkana._scan import kinds
from chunkana._scan.blocks import Block, Document
from chunkana._scan.tables import header_rows, squeeze_header
from chunkana._scan.titles import lead_in_text
from chunkana.limits import MAX_LEAD_IN

SEPARATOR: Final = " > "


class Carried:
    """What a chunk needs to know about the block or list that it starts inside."""

    def __init__(self) -> None:
        self.lead_in = ""
        self.open_fence = ""
        self.table_header = ""


NOTHING_CARRIED: Final = Carried()


def carried_over(document: Document, start: int, cut: int, carried: Carried) -> Carried:
    """For the chunk that starts at `cut`. `start` and `carried` are the chunk before's; nothing earlier is read."""
    block = document.blocks[document.index_at(cut)]
    outer_list = block.outer_list()
    is_inside = block.start < cut and (block.kind.is_atomic or block.kind.is_code)
    if not is_inside and (outer_list is None or outer_list.start >= cut):
        return NOTHING_CARRIED
    found = Carried()
    if is_inside and block.kind is kinds.FENCE:
        found.open_fence = _opening_fence(document.view, block)
    elif is_inside and block.kind.is_table and block.start < block.head_end < cut:
        found.table_header = header_rows(document.text, block)
    outer_start = block.start if outer_list is None else outer_list.start
    is_older = outer_start < start or (outer_list is None and block.continues)
    found.lead_in = carried.lead_in if is_older else _lead_in(document, outer_start, start)
    return found


def _opening_fence(view: str, fence: Block) -> str:
    marks = view[fence.text_start : min(fence.head_end, fence.text_start + MAX_LEAD_IN)]
    return marks[: len(marks) - len(marks.lstrip(marks[0]))] + fence.language


def _lead_in(document: Document, position: int, low: int) -> str:
    index = document.index_at(position)
    start = paragraph_before(document, index, low, 10 * MAX_LEAD_IN)
    if start < 0:
        return ""
    paragraph = document.blocks[document.index_at(start)]
    if paragraph.kind is not kinds.PARAGRAPH and paragraph.kind is not kinds.HTML:
        return ""
    return lead_in_text(document, paragraph, start)


class Context:
    def __init__(self, title: str, trail: list[str], lead_in: str, head: str) -> None:
        self.title = title  # of the document
        self.trail = trail  # the headings that the chunk doesn't show
        self.lead_in = lead_in
        self.head = head  # the header rows or opening fence of a block that was cut

    def preface(self) -> str:
        """All but the head, ending in a blank line."""
        names = self.trail if "" not in self.trail else [name for name in self.trail if name]
        text = SEPARATOR.join(names)
        if self.title and not has_title(names, self.title):
            text = self.title + SEPARATOR + text if text else self.title
        if self.lead_in:
            text = f"{text}\n{self.lead_in}" if text else self.lead_in
        return text + "\n\n" if text else ""

    def reopening(self) -> str:
        return self.head + "\n" if self.head else ""

    def text(self) -> str:
        return self.preface() + self.reopening()

    def shorter_forms(self) -> list[Context]:
        """Ever shorter forms, down to the title alone. The head of a block is the last to go."""
        forms = [Context(self.title, self.trail, "", self.head)]
        for head in [squeeze_header(self.head), ""] if self.head else [""]:
            forms += [Context(self.title, self.trail[dropped:], "", head) for dropped in range(len(self.trail) + 1)]
        return forms


def full_context(title: str, path: list[str], shown: int, lead_in: str, head: str) -> Context:
    """`shown` counts the last titles of `path` that the chunk has itself."""
    unshown = len(path) - shown
    return Context("" if title and has_title(path[unshown:], title) else title, path[:unshown], lead_in, head)


def has_title(names: list[str], title: str) -> bool:
    folded = title.casefold()
    return any(name.casefold() == folded for name in names)
