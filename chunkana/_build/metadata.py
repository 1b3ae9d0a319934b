"""What a chunk says about itself. docs/metadata.md describes each key."""

from math import ceil
from sys import intern
from typing import Final, cast

from chunkana._build.facts import PREAMBLE_PATH, CodeFacts, Contents, TableFacts, pages_of
from chunkana._build.overlap import opening, tail
from chunkana._build.slices import Slice
from chunkana._cut.carrying import NOTHING_CARRIED, Carried
from chunkana._cut.cutter import Cutter
from chunkana._native import mypyc_attr
from chunkana._outline.headings import path_text
from chunkana._scan import grains
from chunkana.chunk import ChunkMetadata

_USUAL_KEYS: Final = (
    "chunk_index content_type strategy header_path header_path_list start_index end_index has_code chunk_type "
    "header_level headings_shown"
)
# Copying a dict that has the keys is quicker than growing one, and interned keys are found by identity.
_TEMPLATE: Final = cast(ChunkMetadata, dict.fromkeys(map(intern, _USUAL_KEYS.split())))


@mypyc_attr(acyclic=True, free_list_len=1)
class Description:
    """A chunk's metadata until it is first read. It is far smaller than the dict, and doesn't hold the document."""

    def __init__(self, cutter: Cutter, sliced: Slice, index: int) -> None:
        document, plan, cut, contents = cutter.document, cutter.plan, sliced.cut, Contents(sliced.blocks)
        self.index = index
        # Not the plan itself: it leads to the caller's length function, and so perhaps back to the chunk.
        self.strategy = plan.strategy
        self.adaptive = plan.adaptive
        self.most_overlap = plan.options.overlap
        self.title = cutter.title
        self.start = cut.start + document.offset
        self.end = cut.end + document.offset
        self.owner = cut.place.owner
        self.shown = cut.place.shown
        self.others = cut.place.others
        self.content_type = contents.content_type(cut, plan)
        self.grain = cut.finest_grain()
        self.carried = cut.carried
        self.oversize = cut.oversize
        self.is_small = cut.size < plan.minimum
        self.ratio = cut.ratio
        self.code = CodeFacts(document.view, plan, cut, sliced.blocks) if contents.has_code else None
        self.tables = TableFacts(document, plan, cut, sliced.blocks[-1]) if contents.has_table else None
        self.pages = pages_of(document, sliced) if document.pages else None
        # The neighbours' contents, and how much of each may be overlap.
        self.previous = self.next = ""
        self.previous_overlap = self.next_overlap = 0

    def metadata(self) -> ChunkMetadata:
        metadata, path = _TEMPLATE.copy(), self.owner.path()
        metadata["chunk_index"] = self.index
        metadata["content_type"] = self.content_type
        metadata["strategy"] = self.strategy.name
        metadata["header_path"] = PREAMBLE_PATH if self.content_type == "preamble" else path_text(path)
        metadata["header_path_list"] = path
        metadata["start_index"] = self.start
        metadata["end_index"] = self.end
        metadata["has_code"] = self.code is not None
        metadata["chunk_type"] = self.grain.name
        if self.owner.level:
            metadata["header_level"] = self.owner.level
        else:
            del metadata["header_level"]
        if self.shown:
            metadata["headings_shown"] = self.shown
        else:
            del metadata["headings_shown"]
        if self.others is not None:
            metadata["sub_headers"] = self.others
        if self.pages is not None:
            metadata["start_page"], metadata["end_page"] = self.pages
        if self.carried is not NOTHING_CARRIED:
            _add_carried(metadata, self.carried)
        if self.tables is not None:
            _add_tables(metadata, self.tables)
        if self.code is not None:
            _add_code(metadata, self.code)
        self._add_size(metadata)
        if self.title:
            metadata["title"] = self.title
        self._add_overlap(metadata)
        return metadata

    def _add_size(self, metadata: ChunkMetadata) -> None:
        if self.oversize is not None:
            metadata["allow_oversize"] = True
            metadata["oversize_reason"] = self.oversize.value
        elif self.is_small:
            metadata["small_chunk"] = True
            metadata["small_chunk_reason"] = "cannot_merge" if self.grain is grains.SECTION else "cut_section"
        if self.adaptive is not None:
            metadata.update(self.adaptive)

    def _add_overlap(self, metadata: ChunkMetadata) -> None:
        if self.previous_overlap and (text := tail(self.previous, self.previous_overlap)):
            metadata["previous_content"] = text
            metadata["overlap_size"] = min(self.most_overlap, ceil(float(len(text)) / self.ratio))
        if self.next_overlap and (text := opening(self.next, self.next_overlap)):
            metadata["next_content"] = text


def _add_carried(metadata: ChunkMetadata, carried: Carried) -> None:
    if carried.open_fence:
        metadata["open_fence"] = carried.open_fence
    if carried.table_header:
        metadata["table_header"] = carried.table_header
        metadata["continues_table"] = True
    if carried.lead_in:
        metadata["lead_in"] = carried.lead_in


def _add_tables(metadata: ChunkMetadata, tables: TableFacts) -> None:
    if tables.header and "table_header" not in metadata:
        metadata["table_header"] = tables.header
    if tables.largest_group:
        metadata["is_table_group"] = True
        metadata["table_group_count"] = tables.largest_group


def _add_code(metadata: ChunkMetadata, code: CodeFacts) -> None:
    if code.role:
        metadata["code_role"] = code.role
    if code.relation is not None:
        metadata["code_relationship"] = code.relation.value
        metadata["related_code_count"] = code.related
    if code.language:
        metadata["code_language"] = code.language
