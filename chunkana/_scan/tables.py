"""The rows and cells of tables."""

import re
from typing import Final

from chunkana._scan import kinds
from chunkana._scan.blocks import Block
from chunkana._scan.kinds import Kind
from chunkana.limits import MAX_TABLE_HEADER

GRID_BORDER: Final = re.compile(r"\+(?:[-=:]++\+)++[ \t]*+$", re.MULTILINE)
HTML_ROW: Final = re.compile(r"<tr[\s>]", re.IGNORECASE)
_HTML_CELL: Final = re.compile(r"<t([dh])[\s>]", re.IGNORECASE)
_PIPE: Final = re.compile(r"(?<!\\)\|")
_PADDING: Final = re.compile("  ++")
_DELIMITER_ROW: Final = re.compile(r"\n[-|: \t>]++\r?(?![^\n])")
_DASHES: Final = re.compile(r":?-{2,}+:?")


def is_delimiter_row(view: str, start: int, end: int) -> bool:
    """Whether a line is made of cells such as `:--`. One of hyphens alone is an underline or a rule."""
    has_hyphen = has_other_mark = False
    for position in range(start, end):
        if view[position] == "-":
            has_hyphen = True
        elif view[position] == "|" or view[position] == ":":
            has_other_mark = True
        elif view[position] != " " and view[position] != "\t":
            return False
    return has_hyphen and has_other_mark


def split_cells(row: str) -> list[str]:
    """Only a backslash hides a pipe; a code span doesn't."""
    row = row.removeprefix("|").removesuffix("|")
    return _PIPE.split(row) if "\\" in row else row.split("|")


def count_cells(view: str, start: int, end: int) -> int:
    return len(split_cells(view[start:end]))


def table_kind(view: str, header: int, header_end: int, row: int, row_end: int, has_delimiter: bool) -> Kind | None:
    """The kind of table that two lines open, if any."""
    if view.find("|", header, header_end) < 0:
        return None
    columns = count_cells(view, header, header_end)
    if has_delimiter and columns == count_cells(view, row, row_end):
        return kinds.TABLE
    is_fenced = view[header] == "|" and view[header_end - 1] == "|" and view[row] == "|" and view[row_end - 1] == "|"
    is_loose = is_fenced and columns > 1 and (has_delimiter or count_cells(view, row, row_end) > 1)
    return kinds.LOOSE_TABLE if is_loose else None


def opens_grid(view: str, start: int, line_end: int) -> bool:
    return GRID_BORDER.match(view, start) is not None and view[line_end + 1 : line_end + 80].lstrip(" >").startswith(
        "|"
    )


def grid_head_end(view: str, start: int, end: int) -> int:
    """After the border of equals signs, or else after the first row."""
    borders = list(GRID_BORDER.finditer(view, start, min(end + 1, start + MAX_TABLE_HEADER)))[1:]
    doubled = [border for border in borders if "=" in border[0]]
    return min(end, (doubled or borders)[0].end()) if borders else start


def table_shape(view: str, table: Block) -> tuple[int, int]:
    """Columns, and rows without the header."""
    if view[table.text_start] == "+" and (top := GRID_BORDER.match(view, table.text_start)):
        return top[0].count("+") - 1, len(GRID_BORDER.findall(view, table.head_end, table.end))
    if table.kind is not kinds.HTML_TABLE:
        header = view[table.text_start : view.find("\n", table.text_start)].rstrip()
        return count_cells(header, 0, len(header)), view.count("\n", table.head_end, table.end)
    first_row = "".join(_HTML_CELL.findall(view, table.start, table.head_end)).lower()
    return len(first_row), len(HTML_ROW.findall(view, table.start, table.end)) - int("h" in first_row)


def header_rows(text: str, table: Block) -> str:
    """The header rows as they go with each piece of a table that is cut."""
    header = text[table.start : min(table.head_end, table.start + 10 * MAX_TABLE_HEADER)].rstrip()
    return header if len(header) <= MAX_TABLE_HEADER else squeeze_header(header)[:MAX_TABLE_HEADER]


def without_padding(text: str) -> str:
    if "  " in text:
        text = _PADDING.sub(" ", text)
    return text.replace(" |", "|").replace("| ", "|")


def squeeze_header(header: str) -> str:
    """Header rows without the padding that lines the columns up."""
    return _DELIMITER_ROW.sub(lambda row: _DASHES.sub("-", row[0]), without_padding(header), count=1)
