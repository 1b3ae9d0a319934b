"""What a chunk needs to know about the table, fence or list that it starts inside."""

from typing import Final

from chunkana._cut.bindings import paragraph_before
from chunkana._scan import kinds
from chunkana._scan.blocks import Block, Container
from chunkana._scan.document import Document
from chunkana._scan.headers import row_labels
from chunkana._scan.pages import MOST_BETWEEN_PAGES
from chunkana._scan.tables import header_rows
from chunkana._scan.text import skip_space
from chunkana._scan.titles import lead_in_text, short_label
from chunkana.limits import MAX_LEAD_IN


class Carried:
    def __init__(self) -> None:
        self.lead_in = ""  # the introduction, and then the items or row that the chunk stands under, a line each
        self.open_fence = ""
        self.table_header = ""
        self.introduction = ""
        self.items: dict[Container, str] = {}  # the label of each item that is open


NOTHING_CARRIED: Final = Carried()


def carried_over(document: Document, start: int, cut: int, carried: Carried) -> Carried:
    """For the chunk that starts at `cut`. `start` and `carried` are the chunk before's; no earlier block is read."""
    block = _first_text_block(document, cut)
    outer_list, kind = block.outer_list(), block.kind
    is_inside = bool(block.header) or (block.start < cut and (kind.is_atomic or kind.is_code or kind.is_table))
    if not is_inside and (outer_list is None or outer_list.start >= cut):
        return NOTHING_CARRIED
    found = Carried()
    outer_start = block.start if outer_list is None else outer_list.start
    is_older = outer_start < start or (outer_list is None and (block.continues or bool(block.header)))
    found.introduction = carried.introduction if is_older else _introduction(document, outer_start, start)
    labels = _parent_items(document, block, start, cut, carried, found)
    if is_inside and kind is kinds.FENCE:
        found.open_fence = block.fence_marks(document.view, MAX_LEAD_IN) + block.language
    elif is_inside and kind.is_table and (block.header or block.start < block.head_end < cut):
        found.table_header = block.header or header_rows(document.text, block)
        labels += [
            short_label(label, document.labels)
            for label in row_labels(document.view, block, skip_space(document.view, cut))[-3:]
        ]
    found.lead_in = "\n".join([line for line in [found.introduction, *labels[-3:]] if line])
    return found


def _first_text_block(document: Document, cut: int) -> Block:
    """A table that goes on from the page before may follow that page's furniture."""
    blocks, index = document.blocks, document.index_at(cut)
    if blocks[index].kind.is_between_pages:
        for block in blocks[index : index + MOST_BETWEEN_PAGES]:
            if not block.kind.is_between_pages:
                return block if block.header and block.start - cut < MAX_LEAD_IN else blocks[index]
    return blocks[index]


def _parent_items(
    document: Document, block: Block, start: int, cut: int, carried: Carried, found: Carried
) -> list[str]:
    """The labels of the items above a sub-item, outermost first."""
    labels: list[str] = []
    container, is_above = block.container, False
    while container is not None:
        if container.kind is kinds.ITEM and container.start < cut:
            label = carried.items.get(container, "") if container.start < start else _item_label(document, container)
            found.items[container] = label
            if is_above:
                labels.insert(0, label)
        is_above = is_above or container.kind is kinds.LIST
        container = container.parent
    return labels


def _item_label(document: Document, item: Container) -> str:
    first = document.blocks[document.index_at(item.start)]
    if first.kind is not kinds.PARAGRAPH or first.container is not item:
        return ""
    return short_label(
        document.view[first.text_start : min(first.end, first.text_start + 5 * MAX_LEAD_IN)], document.labels
    )


def _introduction(document: Document, position: int, low: int) -> str:
    index = document.index_at(position)
    start = paragraph_before(document, index, low, 10 * MAX_LEAD_IN)
    if start < 0:
        return ""
    paragraph = document.blocks[document.index_at(start)]
    if paragraph.kind is not kinds.PARAGRAPH and paragraph.kind is not kinds.HTML:
        return ""
    return lead_in_text(document, paragraph, start)
