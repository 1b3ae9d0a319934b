"""Images and links that carry their file with them, as a `data:` URI."""

import re
from collections.abc import Iterator

from chunkana.syntax.layout import Range

_MEDIA_TYPE = r"data:(?:[\w.+-]{1,60}/[\w.+-]{1,80})?(?:;[\w=.+-]{1,60}){0,5},"
_URI = re.compile(_MEDIA_TYPE)
_LONGEST_OPENER = 1000
_OPENER = re.compile(
    r"""(?: (?P<inline>\[?!?\[[^\[\]\n]*+\]\([ ]?<?)
          | (?P<definition>\[[^\[\]\n]++\]:[ ]*+<?)
          | (?P<double><\w[^<>\n]*=") | (?P<single><\w[^<>\n]*=') | (?P<autolink><) )\Z""",
    re.VERBOSE,
)
# An SVG payload may hold spaces and parentheses, as in `rotate(45)`.
_RESTS = {
    "inline": re.compile(r"[^()\n]*+(?:\([^()\n]*+\)[^()\n]*+){0,1000}(?P<closer>\)(?:\]\([^()\s]{0,999}\))?[.,;]?)?"),
    "definition": re.compile(r"""[^\s>]*+(?P<closer>>?(?:[ ]"[^"\n]{0,999}")?)"""),
    "double": re.compile(r'[^"\n]*+(?P<closer>"(?:[^<>\n]{0,999}>)?)?'),
    "single": re.compile(r"[^'\n]*+(?P<closer>'(?:[^<>\n]{0,999}>)?)?"),
    "autolink": re.compile(r"[^\s<>]*+(?P<closer>>)?"),
}

# Group 1 is the payload. Base64 ends by itself; anything else ends with its link or attribute.
PAYLOAD = re.compile(rf"""{_MEDIA_TYPE}((?<=;base64,)[\w+/=%-]++|[^\s()<>"']++)""", re.ASCII)


def find_data_uris(view: str, low: int, high: int, *, unfinished: bool = False) -> Iterator[Range]:
    """The links whose URI starts in `low:high`. With `unfinished`, also one that the view's end cuts off."""
    position = low
    while (start := view.find("data:", position, high + 4)) >= 0:
        earliest, position = max(low, position - 1, start - _LONGEST_OPENER), start + 1
        if not (uri := _URI.match(view, start)):
            continue
        if not (opener := _OPENER.search(view, max(earliest, view.rfind("\n", earliest, start)), start)):
            continue
        rest = _RESTS[opener.lastgroup or ""].match(view, uri.end())
        assert rest
        position = rest.end() + 1
        if rest["closer"] is not None or (unfinished and rest.end() == len(view)):
            yield Range(opener.start(), rest.end(), "data_uri")
