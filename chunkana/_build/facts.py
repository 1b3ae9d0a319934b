"""What is found out about a chunk while its document is at hand."""

from typing import Final

from chunkana._build.slices import Slice
from chunkana._cut.cuts import Cut
from chunkana._cut.plan import Plan
from chunkana._cut.table_groups import table_groups
from chunkana._native import mypyc_attr
from chunkana._scan import kinds
from chunkana._scan.blocks import Block
from chunkana._scan.code_cues import Relation, code_role
from chunkana._scan.document import Document
from chunkana._scan.tables import header_rows
from chunkana._scan.text import skip_space
from chunkana.chunk import ContentType

PREAMBLE_PATH: Final = "/__preamble__"


@mypyc_attr(acyclic=True, free_list_len=1)
class Contents:
    """The kinds of thing that go with a chunk's prose."""

    def __init__(self, blocks: list[Block]) -> None:
        self.has_code = False
        self.has_table = False
        self.has_list = False
        for block in blocks:
            if block.kind.is_code:
                self.has_code = True
            elif block.kind.is_table:
                self.has_table = True
            if block.container is not None and block.container.outer_list is not None:
                self.has_list = True

    def content_type(self, cut: Cut, plan: Plan) -> ContentType:
        if cut.place.is_before_headings and plan.has_preamble:
            return "preamble"
        if (self.has_code and (self.has_table or self.has_list)) or (self.has_table and self.has_list):
            return "mixed"
        return "code" if self.has_code else "table" if self.has_table else "list" if self.has_list else "text"


@mypyc_attr(acyclic=True, free_list_len=1)
class CodeFacts:
    """Of a chunk's fences. Only a plan that binds code gives them a role and relations."""

    def __init__(self, view: str, plan: Plan, cut: Cut, blocks: list[Block]) -> None:
        self.language = ""
        self.role = ""
        self.relation: Relation | None = None
        self.related = 1
        previous: Block | None = None  # the last fence of this section
        text_start = cut.start
        for block in blocks:
            if block.level and block.is_outline_heading():
                previous, text_start = None, skip_space(view, block.end)
            elif block.kind is kinds.FENCE:
                self.language = self.language or block.language
                if plan.binds_code:
                    self.role = self.role or code_role(view, block, text_start, _prose_end(block, blocks, cut.end))
                    if previous is not None:
                        self._relate(plan.options.cues.relation(view, previous, block, cut.start))
                    previous = block

    def _relate(self, relation: Relation | None) -> None:
        if relation is not None:
            self.related += 1
            if relation is not Relation.SEQUENTIAL or self.relation is None:
                self.relation = relation


def _prose_end(fence: Block, blocks: list[Block], end: int) -> int:
    """How far the text after a fence goes, if it is not more code."""
    index = blocks.index(fence) + 1
    return fence.end if index < len(blocks) and blocks[index].kind is kinds.FENCE else end


class TableFacts:
    def __init__(self, document: Document, plan: Plan, cut: Cut, last: Block) -> None:
        is_cut = last.kind.is_table and last.end > cut.end and last.start < last.head_end
        self.header = (last.header or header_rows(document.text, last)) if is_cut else ""  # of one that goes on
        self.largest_group = max([0, *[len(group) for group in table_groups(document, plan, cut.start, cut.end)]])


def pages_of(document: Document, sliced: Slice) -> tuple[int, int]:
    """Those of its text, without the markers and furniture at its ends."""
    cut, seen = sliced.cut, [block for block in sliced.blocks if not block.kind.is_between_pages] or sliced.blocks
    return document.page_at(max(cut.start, seen[0].text_start)), document.page_at(min(cut.end, seen[-1].end) - 1)
