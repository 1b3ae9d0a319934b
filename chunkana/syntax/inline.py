"""Inline syntax: plain titles, and the spans that a cut must not enter.

Every repeat here is bounded or stops at its own opener, so runs of openers cost linear time.
"""

import re
from collections.abc import Iterator
from html import unescape

from chunkana.limits import MAX_TITLE
from chunkana.syntax.data_uris import PAYLOAD

CODE_SPAN = r"`(?<!``)(?P<ticks>`{0,9}+)(?!`)(?P<code>[^`]++(?:`++[^`]++){0,9}?)`(?P=ticks)(?!`)"
LABEL = r"[^\[\]]*+(?:\[[^\[\]]*+\][^\[\]]*+){0,5}"
TARGET = r"\([^()\n]*+(?:\([^()\n]*+\)[^()\n]*+){0,5}\)"
ESCAPE = r"\\(?P<escaped>[!-/:-@\[-`{-~])"
BLOCK_ID = re.compile(r" \^[A-Za-z0-9-]++(?=[ \t]*+$)", re.MULTILINE)

_ATTRIBUTES = re.compile(r"\{(?::?[ ]*+|/\*[ ]*+)[#.][^{}]*+\}$")
_LITERAL_OR_LINK = re.compile(
    rf"""{CODE_SPAN} | {ESCAPE} | <(?P<address>[a-zA-Z][\w+.-]*+[:@][^\s<>]*+)>
    | </?[a-zA-Z][\w-]*+(?:\s[^<>]*+)?/?> | <!--[^>]*+> | \[\^[^\[\]]*+\]
    | !(?=\[[^\[\]]*+\][(\[]|\[\[) | \[\[(?:[^\[\]|]*+\|)?(?P<note>[^\[\]]++)\]\]
    | \[(?P<label>{LABEL})\](?:{TARGET}|\[[^\[\]]*+\])""",
    re.VERBOSE,
)
_EMPHASIS = re.compile(
    r"""\*(\*{0,2})(?=[^\s*])(.+?)(?<![\s*])\*\1(?!\*) | \*(\*?)(?=\S)(.+?)(?<=\S)\*\3(?!\*)
    | _(?<!\w_)(_{0,2})(?=[^\s_])(.+?)(?<![\s_])_\5(?!\w)
    | ~~(?=\S)(.+?)(?<=\S)~~ | =(?<![\w=]=)=(?=[^\s=])(.+?)(?<=\S)==""",
    re.VERBOSE,
)
_ENTITY = re.compile(r"&#?\w{1,32};")
_SPAN = rf"""{ESCAPE} | {CODE_SPAN} | !?\[{LABEL}\](?:{TARGET}|\[[^\[\]]*+\]) | !?\[\[[^\[\]]*+\]\]
    | <[a-zA-Z/][^<>]*+> | \$\$[^$]++\$\$"""
_INLINE_MATH = r"\$(?=[^\s$])[^$\n]++(?<=\S)\$(?!\d)"
_SPANS = {False: re.compile(_SPAN, re.VERBOSE), True: re.compile(f"{_SPAN}|(?P<math>{_INLINE_MATH})", re.VERBOSE)}


def plain_title(source: str, strip_block_id: bool = False) -> str:
    """A heading's text as a reader sees it, cut to MAX_TITLE."""
    title = (BLOCK_ID.sub("", source) if strip_block_id else source).strip()
    if len(title) > MAX_TITLE:
        title = PAYLOAD.sub("", title)[: MAX_TITLE * 4]
    if title[-1:] == "}" and (attributes := _ATTRIBUTES.search(title)):
        title = title[: attributes.start()]
    title = _plain(title.replace("\0", "\ufffd")).strip()
    return title if len(title) <= MAX_TITLE else title[: MAX_TITLE - 1] + "…"


def _plain(text: str) -> str:
    """Literal pieces wait behind NULs while the marks around them are removed."""
    literals = []

    def set_aside(match: re.Match[str]) -> str:
        kind = match.lastgroup
        literal = match[kind] if kind else ""
        if kind == "code" and literal[0] == " " == literal[-1] and not literal.isspace():
            literal = literal[1:-1]
        literals.append(_plain(literal) if kind == "label" else literal)
        return "\0"

    text = _LITERAL_OR_LINK.sub(set_aside, text)
    for _ in range(3):  # emphasis nests
        if not _EMPHASIS.search(text):
            break
        text = _EMPHASIS.sub(lambda match: match[match.lastindex or 0], text)
    if "&" in text:
        text = _ENTITY.sub(lambda match: unescape(match[0]), text)
    return text.replace("%", "%%").replace("\0", "%s") % tuple(literals) if literals else text


def spans(view: str, start: int, end: int, with_math: bool) -> Iterator[re.Match[str]]:
    """Links, code spans, tags and escapes. Inline math has the group `math`."""
    return _SPANS[with_math].finditer(view, start, end)
