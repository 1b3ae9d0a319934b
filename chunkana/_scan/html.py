"""HTML: which tags there are, and which of them open a block."""

import re
from typing import Final


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


BLOCK_TAGS: Final = _names(
    "address article aside base basefont blockquote body caption center col colgroup dd details dialog dir div dl dt "
    "fieldset figcaption figure footer form frame frameset h1 h2 h3 h4 h5 h6 head header hr html iframe legend li link "
    "main menu menuitem nav noframes ol optgroup option p param search section summary table tbody td tfoot th thead "
    "title tr track ul"
)
WITHIN_WORD_TAGS: Final = _names("a b code em i mark small span strong u wbr")
KNOWN_TAGS: Final = (
    BLOCK_TAGS
    | WITHIN_WORD_TAGS
    | _names("abbr audio bdi bdo big br button cite del dfn embed font img input ins kbd label meta noscript object")
    | _names("picture pre q rp rt ruby s samp script select source strike style sub sup textarea time tt var video")
    | _names("circle defs ellipse g line path polygon polyline rect svg text tspan use")
)
VOID_TAGS: Final = _names("br hr wbr")  # those that mean something with no attribute and no closing tag
CODE_TAGS: Final = _names("code pre samp textarea tt")
HIGHLIGHT_TAGS: Final = _names("a b br code em font i mark span strong")  # inside code, all others are the code's own
UNSEEN_TAGS: Final = _names("script style")

_VALUE: Final = r""" "[^"]*+" | '[^']*+' | \{(?:[^{}]|\{[^{}]*+\}){0,999}\} | [^\s"'<>`]++ """
_ATTRIBUTE: Final = rf"\s++[A-Za-z_:@#][\w.:-]*+ (?:\s*+=\s*+(?:{_VALUE}))?"
TAG: Final = re.compile(rf"</?(?P<name>[A-Za-z][A-Za-z0-9-]*+) (?:{_ATTRIBUTE}){{0,100}} \s*+/?>", re.VERBOSE)
TABLE_OPENER: Final = re.compile(r"<table[\s>]", re.IGNORECASE)

_RAW_TAG_ENDS: Final = {name: re.compile(f"</{name}>", re.IGNORECASE) for name in _names("pre script style textarea")}
COMMENT_END: Final = re.compile("-->")
_INSTRUCTION_END: Final = re.compile(r"\?>")
_CDATA_END: Final = re.compile(r"\]\]>")
_DECLARATION_END: Final = re.compile(">")
_LONGEST_WRAPPER: Final = 2000
_IS_IN_NAME: Final = bytes(chr(code).isalnum() or chr(code) == "-" for code in range(128))


def name_at(view: str, start: int, end: int) -> str:
    """The name, in lower case, of the tag that seems to start here, or an empty string."""
    first = last = start + 2 if start + 1 < end and view[start + 1] == "/" else start + 1
    while last < end and (code := ord(view[last])) < 128 and _IS_IN_NAME[code]:
        last += 1
    if last == first or not view[first].isalpha():
        return ""
    is_whole = last == end or view[last] == ">" or view[last].isspace() or view.startswith("/>", last)
    return view[first:last].lower() if is_whole else ""


def raw_closer(view: str, start: int, name: str) -> re.Pattern[str] | None:
    """What ends the block that opens here, if that is not the next blank line."""
    if name:
        return _RAW_TAG_ENDS.get(name) if view[start + 1] != "/" else None
    if view[start : start + 4] == "<!--":
        return COMMENT_END
    if view.startswith("<?", start):
        return _INSTRUCTION_END
    if view.startswith("<![CDATA[", start):
        return _CDATA_END
    return _DECLARATION_END if view.startswith("<!", start) and view[start + 2 : start + 3].isalpha() else None


def table_start(view: str, start: int, end: int) -> int:
    """Where a table opens on a line that starts with a tag, or -1."""
    bracket = start
    while 0 <= bracket < end - 1 and view[bracket + 1] != "t" and view[bracket + 1] != "T":
        bracket = view.find("<", bracket + 1, end)
    if bracket < 0:
        return -1
    found = TABLE_OPENER.search(view, start, min(end + 1, start + _LONGEST_WRAPPER))
    if found is None or view.find("`", start, found.start()) >= 0 or view.find("<!--", start, found.start()) >= 0:
        return -1
    return found.start()


def is_one_tag(view: str, start: int, end: int) -> bool:
    """Most lines that open with a tag end with text or with its closing tag, and need no pattern."""
    if view[end - 1] != ">":
        return False
    last = view.rfind("<", start, end)
    ends_with_closer = last > start and view[last + 1] == "/" and view[last + 2 : end - 1].isalnum()
    return not ends_with_closer and TAG.fullmatch(view, start, end) is not None


def ends_with_opening_tag(view: str, start: int, end: int) -> bool:
    tag = TAG.fullmatch(view, max(start, view.rfind("<", start, end)), end)
    if tag is None or view[tag.start() + 1] == "/" or view[end - 2] == "/":
        return False
    return str(tag["name"]).lower() not in ("br", "hr", "img", "pre", "code")
