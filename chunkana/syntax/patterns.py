"""The lines at which the scanner stops, and the lines that end what they open."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache

from chunkana.limits import MAX_NESTING
from chunkana.syntax import html
from chunkana.syntax.containers import MARKER, RULE

Stops = Callable[[str, int], Iterator[re.Match[str]]]

_PREFIX = rf"[ \t>]*+(?:{MARKER}[ \t][ \t>]*+){{0,{MAX_NESTING}}}"

# Most titles are words, simple code spans and perhaps an id. Any with more than that goes through `plain_title`.
_WORDS = r"[^\n\#`*_\[<&\\{~=^\0]*+"
_TITLE = rf"{_WORDS}(?:(?:`[^` \n][^`\n]*+`(?!`)|_(?<=[^\W_]_)(?=[^\W_])){_WORDS}){{0,9}}"
_ID = r"(?:\{[ ]?\#[\w-]++[ ]?\}(?=[ ]*+$)|)"

# Code with no other fence in it is taken in one step, with its closing fence.
_SHORT_CODE = r"[^`]*+(?:``?+(?!`)[^`]*+){0,50}(?<=\n)`\6(?=[ ]?\n)(?P<closed_fence>)"

# Each alternative starts with a plain character or class, which lets `re` pass over it without entering it,
# and ends with a group, which names it in `lastgroup`. The busiest groups are read by number, which is faster:
# 1 one blank line above, 2 hashes, 3 title, 4 rest of the title, 5 body; 6 and 7 backticks and language.
_OPENER = rf"""
      \#(?:(?<=\S\n\n\#)()|)(\#{{0,5}}+)(?![^ \t\n])[ \t]*+({_TITLE}){_ID}(.*+)(?=\s*+(?P<heading>))
    | `(``++)[ \t]*+([^\s`]{{0,80}}+)[^`\n]*+$(?P<backticks>)(?:{_SHORT_CODE}|)
    | ~(~~++)[ \t]*+(\S{{0,80}}+).*+(?P<tildes>)
    | :::++[ \t]*+(?P<colons>\S?)
    | [-=|:][-=|: \t]*+$(?P<underline>)
    | <(?={html.RAW}|{html.TABLE})(?P<html>)
    | \$\$(?P<dollars>)
    | \\(?:\[|begin\{{)(?P<latex>)
"""
_MAY_OPEN = r"(?=\#|```|~~~|:::|[-=|:][-=|: \t]*+$|<|\$\$|\\[\[b])"
_NESTED = rf"""(?:[ \t>]|[-+*][ \t]|[0-9][0-9]{{0,8}}[.)][ \t]){_PREFIX}{_MAY_OPEN}(?P<nested>)"""
_ITEM = rf"""[-+* 0-9](?<=(?=[ ]{{0,3}}+(?!{RULE})(?:[-+*]|0*+1[.)]|(?P<number>{MARKER}))[ \t]++\S).)(?P<item>)"""
_INDENTED = r"[ \t](?<!\S\n.)(?<=(?=(?:[ ]{4}|[ ]{0,3}\t)[ \t]*+\S).)(?P<indented>)"
_LIST_END = rf"(?:[ \t]*+(?=\n[ ]?\S)(?!\n[ ]?{MARKER}\s)|>|[-*_](?<=(?={RULE}).))(?P<run_end>)"
_INDENTED_END = r"(?![ ]{4}|[ ]{0,3}\t|[ \t]*+$)(?P<run_end>)"

# A short list in which no line can open anything is taken in one step.
_PLAIN_LINE = r"(?:[^\W\d_]|\[|`(?!``)|\*\*\w).*+"
_PLAIN_LIST = rf"""[-*1](?:(?<!1)|(?<=1)\.)[ ]++{_PLAIN_LINE}
    (?:\n(?:(?:[ ]?\n|)(?:[ ]*+{MARKER}[ ]++|[ ]{{2,}}+)|){_PLAIN_LINE}){{0,100}}
    (?=\n[ ]?\n[^-+*\s0-9])(?P<plain_list>)"""


def _stops(first: str, *alternatives: str) -> Stops:
    return re.compile(rf"\n{first}(?:{'|'.join(alternatives)})", re.MULTILINE | re.VERBOSE).finditer


_FIRST = r"(?=[-\#`~:=|<$\\>+*0-9 \t])"  # turns most lines away before any alternative is tried
STOPS = _stops(_FIRST, _OPENER, _PLAIN_LIST, _ITEM, _INDENTED, rf"[-+* \t>0-9](?<=(?={_NESTED}).)(?P<prefixed>)")
STOPS_IN_LIST = _stops("", _OPENER, _LIST_END, rf"[-+* \t0-9](?<=(?={_NESTED}).)(?P<prefixed>)")
STOPS_IN_INDENTED = _stops("", _INDENTED_END, rf"{_NESTED}(?P<prefixed>)")
NESTED = re.compile(_NESTED, re.MULTILINE | re.VERBOSE)
OPENER = re.compile(_OPENER, re.MULTILINE | re.VERBOSE)

ADMONITION = re.compile(r"(?s:.*)\n(?:(?P<opener> {0,3}(?:!!!|\?\?\?|=== |<|\[\^|: ))|[ \t]*+\S)")
HTML_LINE = re.compile(r"\n {0,3}<")
LAST_PARAGRAPH = re.compile(r"(?s:.*)\n[ \t]*+(?=\n[ \t]*+\S.*+\n)")
CONTAINER_MARKS = re.compile(_PREFIX)
CLOSING_HASHES = re.compile(r"#(?<=[ \t]#)#*+[ \t]*+$")
UNDERLINE = re.compile(r" {0,3}(?:=++|-++)")
BLANKS = re.compile(r"\s*+")
NO_LINE = re.compile("(?!)")
_DELIMITER_CELL = re.compile(r"[ \t]*+:?-++:?[ \t]*+")

TABLE_END = re.compile(
    rf"""\n(?!\|)(?:[ \t]*+$ | [ ]{{4}} | [ ]{{0,3}}(?:
        [\t>] | ```++[^`\n]*+$ | ~~~ | ::: | \$\$ | \#{{1,6}}(?![^ \t\n]) | {MARKER}(?![^ \t\n]) | {RULE}
        | <(?:{html.RAW}|{html.BLOCK_TAG})
    ))""",
    re.MULTILINE | re.VERBOSE,
)


@lru_cache(maxsize=256)
def closing_fence(marker: str, indent: int) -> re.Pattern[str]:
    return re.compile(rf"\n {{0,{indent + 3}}}+{marker[0]}{{{len(marker)},}}+[ \t]*+$", re.MULTILINE)


def end_of(pattern: re.Pattern[str], view: str, position: int) -> int:
    match = pattern.match(view, position)
    return match.end() if match else position


def is_table_head(header: str, delimiter_row: str) -> bool:
    delimiters = cells(delimiter_row)
    return "|" in header and len(cells(header)) == len(delimiters) and all(map(_DELIMITER_CELL.fullmatch, delimiters))


def cells(row: str) -> list[str]:
    """A table row's cells. Only a backslash hides a pipe; a code span doesn't."""
    return row.strip().replace("\\|", "\\!").removeprefix("|").removesuffix("|").split("|")
