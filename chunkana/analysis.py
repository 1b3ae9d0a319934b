"""What a document is made of. The lists are built when first read."""

from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from chunkana.bindings import TABLE_KINDS
from chunkana.census import Census
from chunkana.config import ChunkConfig
from chunkana.syntax import details
from chunkana.syntax.code_cues import code_role
from chunkana.syntax.layout import START, Block, Layout, Span, trim, unify_line_ends
from chunkana.syntax.units import next_start, paragraph_after, paragraph_before


@dataclass(frozen=True)
class Header:
    level: int
    text: str
    line: int
    pos: int


@dataclass(frozen=True)
class FencedBlock:
    language: str | None
    content: str  # between the fences
    start_line: int
    end_line: int
    start_pos: int
    end_pos: int
    fence_char: str
    fence_length: int
    is_closed: bool
    context_role: str
    has_explanation_before: bool
    has_explanation_after: bool


@dataclass(frozen=True)
class TableBlock:
    content: str
    start_line: int
    end_line: int
    column_count: int
    row_count: int  # without the header


@dataclass(frozen=True)
class ListBlock:
    content: str
    start_line: int
    end_line: int
    item_count: int
    max_depth: int  # 1 for a flat list
    list_type: str  # "bullet", "numbered" or "checkbox"


@dataclass(frozen=True)
class LatexBlock:
    content: str
    start_line: int
    end_line: int
    latex_type: str  # "display", "environment" or "inline"


class ContentAnalysis:
    """Counts, ratios and elements of a document. Ratios are shares of the text after any front matter."""

    def __init__(self, layout: Layout, config: ChunkConfig) -> None:
        self._layout, self._config = layout, config
        census = self._census = Census()
        census.count(layout, 1, len(layout.view), thorough=True)
        self.total_chars = len(layout.text)
        self.total_lines = layout.first_line + layout.view.count("\n", 1) if layout.text else 0
        self.code_ratio = census.share(census.code_chars)
        self.list_ratio = census.share(census.list_chars)
        self.latex_ratio = census.share(census.math_chars)
        self.code_block_count = census.fences
        self.header_count = census.headings
        self.table_count = census.tables
        self.list_count = census.lists
        self.max_header_depth = max((heading.level for heading in layout.headings), default=0)
        self.has_preamble = bool(layout.headings) and trim(layout.view, layout.headings[0].start) > 0

    @property
    def preamble_end_line(self) -> int:
        """The line before the first heading, or 0 if there is no preamble."""
        return self._line(self._layout.headings[0].start) - 1 if self.has_preamble else 0

    @property
    def list_item_count(self) -> int:
        return sum(block.item_count for block in self.list_blocks)

    @property
    def max_list_depth(self) -> int:
        return max((block.max_depth for block in self.list_blocks), default=0)

    @property
    def has_checkbox_lists(self) -> bool:
        return any(block.list_type == "checkbox" for block in self.list_blocks)

    @property
    def latex_block_count(self) -> int:
        return len(self.latex_blocks)

    @cached_property
    def avg_sentence_length(self) -> float:
        self._census.count_sentences(self._layout, 1, len(self._layout.view))
        return self._census.sentence_length

    @cached_property
    def headers(self) -> list[Header]:
        offset = self._layout.offset
        return [Header(h.level, h.path[-1], self._line(h.start), h.start + offset) for h in self._layout.headings]

    @cached_property
    def code_blocks(self) -> list[FencedBlock]:
        return [self._fenced(block) for block in self._layout.blocks if block.kind == "code"]

    @cached_property
    def tables(self) -> list[TableBlock]:
        tables = (block for block in self._layout.blocks if block.kind in TABLE_KINDS)
        return [TableBlock(*self._source(table), *details.table_shape(self._layout.view, table)) for table in tables]

    @cached_property
    def list_blocks(self) -> list[ListBlock]:
        lists = (run for run in self._layout.runs if run.kind == "list")
        return [ListBlock(*self._source(run), *details.list_shape(self._layout, run)) for run in lists]

    @cached_property
    def latex_blocks(self) -> list[LatexBlock]:
        with_inline = self._config.preserve_latex_blocks and not self._config.latex_display_only
        return [LatexBlock(*self._source(math), math.kind) for math in details.formulas(self._layout, with_inline)]

    def __repr__(self) -> str:
        return (
            f"<ContentAnalysis {self.total_chars} chars: {self.header_count} headings, "
            f"{self.code_block_count} code blocks, {self.table_count} tables, {self.list_count} lists>"
        )

    @cached_property
    def _line_starts(self) -> list[int]:
        lines = unify_line_ends(self._layout.text).split("\n")
        return list(accumulate((len(line) + 1 for line in lines), initial=0))

    def _line(self, position: int) -> int:
        return bisect_right(self._line_starts, position + self._layout.offset)

    def _source(self, span: Span) -> tuple[str, int, int]:
        return self._layout.slice(span.start, span.end), self._line(span.start), self._line(span.end - 1)

    def _fenced(self, block: Block) -> FencedBlock:
        layout, config, view = self._layout, self._config, self._layout.view
        following = bisect_right(layout.headings, block.start, key=START)
        section_end = layout.headings[following].start if following < len(layout.headings) else len(view)
        before = paragraph_before(layout, block.start, block.section.end, config.max_context_chars_before)
        after = None
        if next_start(view, block.end, 0) < section_end:
            after = paragraph_after(layout, block.end, section_end, config.max_context_chars_after)
        code = layout.slice(block.head_end + 1, view.rfind("\n", 0, block.end) if block.closed else block.end)
        return FencedBlock(
            block.language or None,
            code.removesuffix("\r"),
            *self._source(block)[1:],
            block.start + layout.offset,
            block.end + layout.offset,
            block.marker[0],
            len(block.marker),
            block.closed,
            code_role(view, block, before or block.start, after or block.end),
            before is not None,
            after is not None,
        )
