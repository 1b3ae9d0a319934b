"""The HTML that matters to block structure."""

import re

_BLOCK_TAGS = (
    "address|article|aside|base|basefont|blockquote|body|caption|center|col|colgroup|dd|details|dialog|dir|div|dl|dt|"
    "fieldset|figcaption|figure|footer|form|frame|frameset|h[1-6]|head|header|hr|html|iframe|legend|li|link|main|menu|"
    "menuitem|nav|noframes|ol|optgroup|option|p|param|search|section|summary|table|tbody|td|tfoot|th|thead|title|tr|"
    "track|ul"
)
_RAW_TAGS = "pre|script|style|textarea"
_ATTRIBUTE = r"""[ \t]++[a-z_:][\w.:-]*+(?:[ \t]*+=[ \t]*+(?:[^\s"'=<>`]++|'[^'\n]*+'|"[^"\n]*+"))?"""

# These three follow a "<". Raw HTML runs to its closer, and other HTML blocks to the next blank line.
RAW = rf"(?:[!?]|(?i:{_RAW_TAGS})(?![^\s>]))"
BLOCK_TAG = rf"(?i:/?(?:{_BLOCK_TAGS})(?=\s|/?>|$))"
TABLE = r"(?:[a-zA-Z][^<>\n]*+>[^<>\n]{0,200}+(?:</\w++>[ \t]*+)?<){0,20}?(?i:table)[\s>]"

OPENS_BLOCK = re.compile(
    rf" {{0,3}}<(?:{BLOCK_TAG}|(?P<lone_tag>(?i:/?[a-z][a-z0-9-]*+(?:{_ATTRIBUTE}){{0,100}} *+/?>$)))"
)
OPENS_TABLE = re.compile(f"<{TABLE}")
FIRST_ROW = re.compile(r".*?</tr\s*+>", re.IGNORECASE | re.DOTALL)

_RAW_OPENER = re.compile(rf"<(?:(!--)|(\?)|(!\[CDATA\[)|(![a-z])|({_RAW_TAGS})(?![^\s>]))", re.IGNORECASE)
_RAW_CLOSERS = [re.compile(closer) for closer in ("-->", r"\?>", r"\]\]>", ">", rf"(?i:</(?:{_RAW_TAGS})>)")]


def raw_closer(view: str, position: int) -> re.Pattern[str] | None:
    opener = _RAW_OPENER.match(view, position)
    return _RAW_CLOSERS[opener.lastindex - 1] if opener and opener.lastindex else None
