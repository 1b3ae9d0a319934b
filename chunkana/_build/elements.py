"""The elements of a document that an analysis lists."""

from chunkana._cut.bindings import is_prose, paragraph_before
from chunkana._scan import kinds
from chunkana._scan.blocks import Block, Container
from chunkana._scan.code_cues import code_role
from chunkana._scan.document import Document
from chunkana._scan.inline import spans_of
from chunkana._scan.spans import Markup
from chunkana._scan.tables import table_shape
from chunkana.config import ChunkConfig
from chunkana.elements import FencedBlock, LatexBlock, ListBlock, TableBlock


def fenced_blocks(document: Document, config: ChunkConfig) -> list[FencedBlock]:
    blocks = document.blocks
    return [_fenced(document, index, config) for index in range(len(blocks)) if blocks[index].kind is kinds.FENCE]


def _fenced(document: Document, index: int, config: ChunkConfig) -> FencedBlock:
    view, blocks, fence = document.view, document.blocks, document.blocks[index]
    before = paragraph_before(document, index, document.start, config.max_context_chars_before)
    after = blocks[min(index + 1, len(blocks) - 1)]
    has_after = is_prose(after) and after.end - after.start <= config.max_context_chars_after
    code_end = view.rfind("\n", 0, fence.end) if fence.is_closed else fence.end
    return FencedBlock(
        fence.language or None,
        document.text[fence.head_end + 1 : code_end].removesuffix("\r"),
        fence.line,
        _last_line(view, fence),
        fence.start,
        fence.end,
        view[fence.text_start],
        len(fence.fence_marks(view)),
        fence.is_closed,
        code_role(view, fence, before if before >= 0 else fence.start, after.end if has_after else fence.end),
        before >= 0,
        has_after,
    )


def table_blocks(document: Document) -> list[TableBlock]:
    found: list[TableBlock] = []
    for table in document.blocks:
        if table.kind.is_table:
            columns, rows = table_shape(document.view, table)
            source = document.text[table.start : table.end]
            found.append(TableBlock(source, table.line, _last_line(document.view, table), columns, rows))
    return found


def list_blocks(document: Document) -> list[ListBlock]:
    found: list[ListBlock] = []
    for block in document.blocks:
        outer = block.outer_list()
        if outer is not None and outer.start == block.start:
            found.append(_list_block(document, outer))
    return found


def _list_block(document: Document, outer: Container) -> ListBlock:
    view, blocks = document.view, document.blocks_in(outer.start, outer.end)
    count, depth, has_checkbox = 0, 0, False
    for block in blocks:
        items = _items_around(block)
        opened = len([item for item in items if item.start == block.start])
        count, depth = count + opened, max(depth, len(items))
        if opened and view[block.text_start : block.text_start + 4].rstrip() in ("[ ]", "[x]", "[X]"):
            has_checkbox = True
    kind = "checkbox" if has_checkbox else "numbered" if _items_around(blocks[0])[-1].is_numbered else "bullet"
    return ListBlock(
        document.text[outer.start : outer.end], blocks[0].line, _last_line(view, blocks[-1]), count, depth, kind
    )


def _items_around(block: Block) -> list[Container]:
    items: list[Container] = []
    container = block.container
    while container is not None:
        if container.kind is kinds.ITEM:
            items.append(container)
        container = container.parent
    return items


def latex_blocks(document: Document, with_inline: bool) -> list[LatexBlock]:
    view = document.view
    found: list[LatexBlock] = []
    for block in document.blocks:
        if block.kind is kinds.MATH:
            kind = "environment" if view.startswith("\\begin", block.text_start) else "display"
            found.append(LatexBlock(document.text[block.start : block.end], block.line, _last_line(view, block), kind))
        elif with_inline and not block.kind.is_atomic:
            position, line = block.start, block.line
            for span in spans_of(document, block):
                if span.kind is Markup.MATH and not view.startswith("$$", span.start):
                    position, line = span.start, line + view.count("\n", position, span.start)
                    last = line + view.count("\n", span.start, span.end)
                    found.append(LatexBlock(document.text[span.start : span.end], line, last, "inline"))
    return found


def _last_line(view: str, block: Block) -> int:
    return block.line + view.count("\n", block.start, block.end)
