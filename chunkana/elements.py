"""The elements that a `ContentAnalysis` lists."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Header:
    """A heading. `text` is its plain title, `line` counts from 1, and `pos` is a character offset."""

    level: int
    text: str
    line: int
    pos: int


@dataclass(frozen=True)
class FencedBlock:
    """A fenced code block. `context_role` is `example`, `output` or `standalone`."""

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
    """A table, of pipes or in HTML."""

    content: str
    start_line: int
    end_line: int
    column_count: int
    row_count: int  # without the header


@dataclass(frozen=True)
class ListBlock:
    """An outermost list, with all its sublists."""

    content: str
    start_line: int
    end_line: int
    item_count: int
    max_depth: int  # 1 for a flat list
    list_type: str  # "bullet", "numbered" or "checkbox"


@dataclass(frozen=True)
class LatexBlock:
    """A formula."""

    content: str
    start_line: int
    end_line: int
    latex_type: str  # "display", "environment" or "inline"
