"""The insides of tables, lists and formulas, which only an analysis asks for."""

import re

from chunkana.syntax.containers import MARKER
from chunkana.syntax.inline import spans
from chunkana.syntax.layout import START, Block, Layout, Range, range_at
from chunkana.syntax.patterns import cells

_ITEM = re.compile(rf"\n(?P<indent>[ \t]*+)(?P<marker>{MARKER})[ \t]++(?P<checkbox>\[[ xX]\](?!\S))?")
_HTML_ROW = re.compile(r"<tr[\s>]", re.IGNORECASE)
_HTML_CELL = re.compile(r"<t([dh])[\s>]", re.IGNORECASE)


def table_shape(view: str, table: Block) -> tuple[int, int]:
    """Columns, and rows without the header."""
    if table.kind == "table":
        delimiters = view[view.rfind("\n", 0, table.head_end) : table.head_end]
        return len(cells(delimiters.lstrip("\n \t>"))), view.count("\n", table.head_end, table.end)
    first_row = "".join(_HTML_CELL.findall(view, table.start, table.head_end)).lower()
    return len(first_row), len(_HTML_ROW.findall(view, table.start, table.end)) - ("h" in first_row)


def list_shape(layout: Layout, run: Range) -> tuple[int, int, str]:
    """Items, depth and type."""
    count, depth, kind = 0, 0, ""
    indents: list[int] = []
    for item in _ITEM.finditer(layout.view, run.start - 1, run.end):
        if range_at(layout.blocks, item.start()):
            continue
        indent = len(item["indent"].expandtabs(4))
        while indents and indents[-1] + 2 > indent:
            indents.pop()
        indents.append(indent)
        count, depth = count + 1, max(depth, len(indents))
        kind = "checkbox" if item["checkbox"] else kind or ("numbered" if item["marker"][:-1] else "bullet")
    return count, depth, kind


def formulas(layout: Layout, with_inline: bool) -> list[Range]:
    view = layout.view
    found = [
        Range(block.start, block.end, "environment" if view.startswith("\\begin", block.head_end) else "display")
        for block in layout.blocks
        if block.kind == "math"
    ]
    if with_inline:
        starts, ends = [block.end for block in layout.blocks], [block.start for block in layout.blocks]
        for start, end in zip([0, *starts], [*ends, len(view)], strict=True):
            found += [Range(*span.span(), "inline") for span in spans(view, start, end, True) if span["math"]]
    return sorted(found, key=START)
