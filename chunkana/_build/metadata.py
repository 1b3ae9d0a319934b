"""What a chunk says about itself. docs/metadata.md describes each key."""

from sys import intern
from typing import Final, cast

from chunkana._build.slices import Slice
from chunkana._cut.carrying import NOTHING_CARRIED
from chunkana._cut.cuts import Cut
from chunkana._cut.plan import Plan
from chunkana._cut.table_groups import table_groups
from chunkana._native import mypyc_attr
from chunkana._scan import grains, kinds
from chunkana._scan.blocks import Block
from chunkana._scan.code_cues import Relation, code_role
from chunkana._scan.document import Document
from chunkana._scan.tables import header_rows
from chunkana._scan.text import skip_space
from chunkana.chunk import ChunkMetadata, ContentType

PREAMBLE_PATH: Final = "/__preamble__"
_USUAL_KEYS: Final = (
    "chunk_index content_type strategy header_path header_path_list start_index end_index has_code chunk_type "
    "header_level headings_shown"
)
# Copying a dict that has the keys is quicker than growing one, and interned keys are found by identity.
_TEMPLATE: Final = cast(ChunkMetadata, dict.fromkeys(map(intern, _USUAL_KEYS.split())))


def describe(document: Document, plan: Plan, sliced: Slice, index: int) -> ChunkMetadata:
    cut, blocks = sliced.cut, sliced.blocks
    place, owner, contents = cut.place, cut.place.owner, Contents(blocks)
    metadata = _TEMPLATE.copy()
    metadata["chunk_index"] = index
    if is_preamble(cut, plan):
        metadata["content_type"], metadata["header_path"] = "preamble", PREAMBLE_PATH
    else:
        metadata["content_type"], metadata["header_path"] = contents.content_type(), owner.path_text
    metadata["strategy"] = plan.strategy.name
    metadata["header_path_list"] = owner.path.copy()
    metadata["start_index"] = cut.start + document.offset
    metadata["end_index"] = cut.end + document.offset
    metadata["has_code"] = contents.has_code
    metadata["chunk_type"] = cut.finest_grain().name
    if owner.level:
        metadata["header_level"] = owner.level
    else:
        del metadata["header_level"]
    if place.shown:
        metadata["headings_shown"] = place.shown
    else:
        del metadata["headings_shown"]
    if place.others is not None:
        metadata["sub_headers"] = place.others
    if document.pages:
        metadata["start_page"], metadata["end_page"] = pages_of(document, sliced)
    if cut.carried is not NOTHING_CARRIED:
        _describe_carried(metadata, cut)
    if contents.has_table:
        _describe_tables(metadata, document, plan, cut, blocks[-1])
    if contents.has_fence:
        _describe_code(metadata, document.view, plan, cut, blocks)
    _describe_size(metadata, plan, cut)
    if plan.adaptive is not None:
        metadata.update(plan.adaptive)
    return metadata


@mypyc_attr(acyclic=True, free_list_len=1)
class Contents:
    """The kinds of thing that go with a chunk's prose."""

    def __init__(self, blocks: list[Block]) -> None:
        self.has_code = False
        self.has_fence = False
        self.has_table = False
        self.has_list = False
        for block in blocks:
            if block.kind.is_code:
                self.has_code = True
                self.has_fence = self.has_fence or block.kind is kinds.FENCE
            elif block.kind.is_table:
                self.has_table = True
            if block.container is not None and block.container.outer_list is not None:
                self.has_list = True

    def content_type(self) -> ContentType:
        if (self.has_code and (self.has_table or self.has_list)) or (self.has_table and self.has_list):
            return "mixed"
        return "code" if self.has_code else "table" if self.has_table else "list" if self.has_list else "text"


def is_preamble(cut: Cut, plan: Plan) -> bool:
    return cut.place.is_before_headings and plan.has_preamble


def pages_of(document: Document, sliced: Slice) -> tuple[int, int]:
    """Those of its text, without the markers and furniture at its ends."""
    cut, seen = sliced.cut, [block for block in sliced.blocks if not block.kind.is_between_pages] or sliced.blocks
    return document.page_at(max(cut.start, seen[0].text_start)), document.page_at(min(cut.end, seen[-1].end) - 1)


def _describe_carried(metadata: ChunkMetadata, cut: Cut) -> None:
    carried = cut.carried
    if carried.open_fence:
        metadata["open_fence"] = carried.open_fence
    if carried.table_header:
        metadata["table_header"] = carried.table_header
        metadata["continues_table"] = True
    if carried.lead_in:
        metadata["lead_in"] = carried.lead_in


def _describe_tables(metadata: ChunkMetadata, document: Document, plan: Plan, cut: Cut, last: Block) -> None:
    if last.kind.is_table and last.end > cut.end and last.start < last.head_end and not cut.carried.table_header:
        metadata["table_header"] = last.header or header_rows(document.text, last)
    if groups := table_groups(document, plan, cut.start, cut.end):
        metadata["is_table_group"] = True
        metadata["table_group_count"] = max([len(group) for group in groups])


def _describe_code(metadata: ChunkMetadata, view: str, plan: Plan, cut: Cut, blocks: list[Block]) -> None:
    previous: Block | None = None  # the last fence of this section
    text_start, language, related = cut.start, "", 1
    for block in blocks:
        if block.is_outline_heading():
            previous, text_start = None, skip_space(view, block.end)
        elif block.kind is kinds.FENCE:
            language = language or block.language
            if not plan.binds_code:
                continue
            if "code_role" not in metadata:
                metadata["code_role"] = code_role(view, block, text_start, _prose_end(block, blocks, cut.end))
            relation = None if previous is None else plan.options.cues.relation(view, previous, block, cut.start)
            if relation is not None:
                related += 1
                if relation is not Relation.SEQUENTIAL or related == 2:
                    metadata["code_relationship"] = relation.value
                metadata["related_code_count"] = related
            previous = block
    if language:
        metadata["code_language"] = language


def _prose_end(fence: Block, blocks: list[Block], end: int) -> int:
    """How far the text after a fence goes, if it is not more code."""
    index = blocks.index(fence) + 1
    return fence.end if index < len(blocks) and blocks[index].kind is kinds.FENCE else end


def _describe_size(metadata: ChunkMetadata, plan: Plan, cut: Cut) -> None:
    if cut.oversize is not None:
        metadata["allow_oversize"] = True
        metadata["oversize_reason"] = cut.oversize.value
    elif cut.size < plan.minimum:
        metadata["small_chunk"] = True
        metadata["small_chunk_reason"] = "cannot_merge" if cut.finest_grain() is grains.SECTION else "cut_section"
