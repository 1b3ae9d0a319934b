"""What names a table's columns and rows, when the table is not a regular one."""

import re
from typing import Final

from chunkana._scan import kinds
from chunkana._scan.blocks import Block
from chunkana._scan.document import Document
from chunkana._scan.pages import across_page_break
from chunkana._scan.tables import HTML_ROW, header_rows, is_delimiter_row, split_cells
from chunkana._scan.text import line_end
from chunkana.limits import MAX_TABLE_HEADER

_PLACEHOLDER: Final = re.compile(r"(?:Unnamed: ?\d++|Col(?:umn)? ?\d++|NaN)?")
_NUMBER: Final = re.compile(r"[-+−$€£(*]*+\d[\d.,:% )*/-]*+")
_ROW_END: Final = re.compile(r"</tr\s*+>", re.IGNORECASE)
_CELL: Final = re.compile(
    r"<t(?P<type>[dh])(?P<attributes>\s[^<>]*+)?>(?P<text>(?:(?!</?t[dhr]\b).){0,300})", re.I | re.S
)
_ROWSPAN: Final = re.compile(r"""rowspan\s*+=\s*+["']?(\d{1,4})""", re.IGNORECASE)
_MOST_HEADER_ROWS: Final = 4
_LOOK_BACK: Final = 8_000


def cells_of(view: str, start: int) -> list[str]:
    row = view[start : min(line_end(view, start), start + MAX_TABLE_HEADER)].strip("> \t\f")
    return [cell.strip() for cell in split_cells(row)]


def find_header(document: Document, table: Block) -> None:
    """Complete the document's last block, a table of pipes: its header may have more rows, or be on the page before."""
    view = document.view
    index = across_page_break(view, document.blocks, len(document.blocks) - 1, -1)
    if index >= 0 and _goes_on(document, index, table):
        above = document.blocks[index]
        table.header = above.header or header_rows(document.text, above)
    elif table.head_end < table.end and _lacks_names(view, table):
        table.head_end = line_end(view, table.head_end + 1)


def _goes_on(document: Document, index: int, table: Block) -> bool:
    view, above = document.view, document.blocks[index]
    if not above.kind.is_table or above.kind is kinds.HTML_TABLE:
        return False
    names = cells_of(above.header, 0) if above.header else cells_of(view, above.text_start)
    first, last = cells_of(view, table.text_start), cells_of(view, view.rfind("\n", 0, above.end) + 1)
    if len(first) != len(last) or first == names or not set(first).isdisjoint(set(names) - {""}):
        return False
    if table.kind is kinds.LOOSE_TABLE or not any(first):
        return True
    numbers = [at for at in range(len(last)) if _NUMBER.fullmatch(last[at])]
    if numbers:
        return any(_NUMBER.fullmatch(first[at]) for at in numbers)
    # Only text, and a rule could be an author's.
    return document.blocks[index + 1].kind is not kinds.RULE and not all(cell.startswith("**") for cell in first)


def _lacks_names(view: str, table: Block) -> bool:
    """Whether the first row under the header belongs to it: header cells are empty or merged, and that row is words."""
    names = cells_of(view, table.text_start)
    unnamed = [
        at for at in range(len(names)) if _PLACEHOLDER.fullmatch(names[at]) or (at and names[at] == names[at - 1])
    ]
    if not unnamed or (unnamed == [0] and len(names) > 1) or line_end(view, table.head_end + 1) >= table.end:
        return False
    row = cells_of(view, table.head_end + 1)
    is_filled = all(at == 0 or (at < len(row) and row[at]) for at in unnamed)
    return is_filled and (2 * len(unnamed) > len(names) or not any(_NUMBER.fullmatch(cell) for cell in row))


def html_head_end(view: str, start: int, end: int) -> int:
    """After the first row, and those that it spans or that have only header cells too."""
    end, head_end, spanned = min(end, start + MAX_TABLE_HEADER), start, 1
    for count in range(_MOST_HEADER_ROWS):
        row_end = _ROW_END.search(view, head_end, end)
        if row_end is None:
            break
        cells = list(_CELL.finditer(view, head_end, row_end.start()))
        is_in_head = view.find("</thead", row_end.end(), end) >= 0
        if count >= spanned and not is_in_head and not all(cell["type"] in "hH" for cell in cells):
            break
        if not count and view.find("colspan", start, row_end.start()) >= 0:
            spanned = max([2, *[_rowspan(cell) for cell in cells]])
        head_end = row_end.end()
    return head_end


def _rowspan(cell: re.Match[str]) -> int:
    found = _ROWSPAN.search(cell["attributes"] or "")
    return 1 if found is None else int(found[1])


def row_labels(view: str, table: Block, cut: int) -> list[str]:
    """The source of the cells that name the row at `cut` and stand before it: merged ones, and its first."""
    low = max(table.head_end, cut - _LOOK_BACK)
    if cut <= low:
        return []
    if table.kind is kinds.HTML_TABLE:
        return _html_row_labels(view, low, cut)
    start = view.rfind("\n", table.head_end, cut) + 1
    is_inside = bool(view[start : min(cut, start + 20)].strip())
    while start and (not cells_of(view, start)[0] or is_delimiter_row(view, start, line_end(view, start))):
        if view[start] == "+":
            return []
        start, is_inside = view.rfind("\n", low, start - 1) + 1, True
    label = cells_of(view, start)[0] if start and is_inside else ""
    return [label] if label and view.find(label, start, cut) >= 0 else []


def _html_row_labels(view: str, low: int, cut: int) -> list[str]:
    starts = [row.start() for row in HTML_ROW.finditer(view, low, cut + len("<tr>")) if row.start() <= cut]
    labels: list[str] = []
    for index in range(len(starts)):
        end = starts[index + 1] if index + 1 < len(starts) else cut
        rows_down = len(starts) - index
        if rows_down == 1:
            labels += [cell["text"] for cell in list(_CELL.finditer(view, starts[index], end))[:1] if cell.end() < cut]
        elif view.find("rowspan", starts[index], end) >= 0:
            labels += [cell["text"] for cell in _CELL.finditer(view, starts[index], end) if _rowspan(cell) >= rows_down]
    return labels
