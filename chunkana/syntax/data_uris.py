"""Images and links that carry their file with them, as a `data:` URI."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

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

_BASE64 = r"(?<=;base64,)[\w+/=%-]++"
# Group 1 is the payload. Base64 ends by itself; anything else ends with its link or attribute.
PAYLOAD = re.compile(rf"""{_MEDIA_TYPE}({_BASE64}|(?<!;base64,)[^\s()<>"']++)""", re.ASCII)
_LONG_PAYLOAD = 200


@dataclass(slots=True, eq=False)
class DataUri(Range):
    payload_start: int
    payload_end: int


def payloads(text: str) -> Iterator[tuple[int, int]]:
    """The payloads of all links, and long ones anywhere. A short one in prose or code is an example."""
    if "data:" not in text:
        return
    position = 0
    for link in (*find_data_uris(text, 0, len(text)), None):
        for bare in PAYLOAD.finditer(text, position, link.start if link else len(text)):
            if bare.end() - bare.start(1) > _LONG_PAYLOAD:
                yield bare.span(1)
        if link:
            position = link.end
            if link.payload_end - link.payload_start > len("..."):
                yield link.payload_start, link.payload_end


def find_data_uris(view: str, low: int, high: int, *, unfinished: bool = False) -> Iterator[DataUri]:
    """The links whose URI starts in `low:high`. With `unfinished`, also one that the view's end cuts off."""
    position = low
    while (start := view.find("data:", position, high + 4)) >= 0:
        earliest, position = max(position, start - _LONGEST_OPENER), start + 1
        if not (uri := _URI.match(view, start)):
            continue
        if not (opener := _OPENER.search(view, max(earliest, view.rfind("\n", earliest, start)), start)):
            continue
        rest = _RESTS[opener.lastgroup or ""].match(view, uri.end())
        assert rest
        if rest["closer"] is not None or (unfinished and rest.end() == len(view)):
            position = rest.end()
            payload_end = rest.end() if rest["closer"] is None else rest.start("closer")
            base64 = PAYLOAD.match(view, start, payload_end) if uri[0].endswith(";base64,") else None
            yield DataUri(opener.start(), rest.end(), "data_uri", uri.end(), base64.end() if base64 else payload_end)
