"""What a document is made of."""

from dataclasses import asdict, dataclass
from typing import Any

from chunkana._build import elements
from chunkana._outline.census import take_census
from chunkana._outline.headings import Outline
from chunkana.config import ChunkConfig
from chunkana.elements import FencedBlock, Header, LatexBlock, ListBlock, TableBlock


@dataclass(repr=False)
class ContentAnalysis:
    """Counts, ratios and elements of a document. Ratios are shares of the text after any front matter."""

    total_chars: int
    total_lines: int
    code_ratio: float
    list_ratio: float
    latex_ratio: float
    avg_sentence_length: float
    header_count: int
    max_header_depth: int
    has_preamble: bool
    preamble_end_line: int  # the line before the first heading, or 0 if there is no preamble
    code_block_count: int
    table_count: int
    list_count: int
    list_item_count: int
    max_list_depth: int
    has_checkbox_lists: bool
    latex_block_count: int
    headers: list[Header]
    code_blocks: list[FencedBlock]
    tables: list[TableBlock]
    list_blocks: list[ListBlock]
    latex_blocks: list[LatexBlock]

    def to_dict(self) -> dict[str, Any]:
        """Every field, as JSON-safe values."""
        return asdict(self)

    def __repr__(self) -> str:
        return (
            f"<ContentAnalysis {self.total_chars} chars: {self.header_count} headings, "
            f"{self.code_block_count} code blocks, {self.table_count} tables, {self.list_count} lists>"
        )


def analyze(outline: Outline, config: ChunkConfig) -> ContentAnalysis:
    document, headings = outline.document, outline.headings
    census, lists = take_census(document, True), elements.list_blocks(document)
    formulas = elements.latex_blocks(document, config.preserve_latex_blocks and not config.latex_display_only)
    has_preamble = bool(headings) and headings[0].before > document.start
    return ContentAnalysis(
        total_chars=len(document.text),
        total_lines=1 + document.view.count("\n") if document.text else 0,
        code_ratio=census.share(census.code_chars),
        list_ratio=census.share(census.list_chars),
        latex_ratio=census.share(census.math_chars),
        avg_sentence_length=census.sentence_length(),
        header_count=census.headings,
        max_header_depth=max((heading.level for heading in headings), default=0),
        has_preamble=has_preamble,
        preamble_end_line=headings[0].line - 1 if has_preamble else 0,
        code_block_count=census.fences,
        table_count=census.tables,
        list_count=census.lists,
        list_item_count=sum(block.item_count for block in lists),
        max_list_depth=max((block.max_depth for block in lists), default=0),
        has_checkbox_lists=any(block.list_type == "checkbox" for block in lists),
        latex_block_count=len(formulas),
        headers=[
            Header(heading.level, heading.title, heading.line, heading.start + heading.targets_length)
            for heading in headings
        ],
        code_blocks=elements.fenced_blocks(document, config),
        tables=elements.table_blocks(document),
        list_blocks=lists,
        latex_blocks=formulas,
    )
