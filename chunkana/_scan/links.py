"""Links: their targets, their definitions, and the files that `data:` URIs carry."""

import re
from typing import Final

from chunkana._scan.spans import Markup, Span
from chunkana._scan.text import follows_word
from chunkana.limits import MAX_EXAMPLE_PAYLOAD

_ADDRESS: Final = r"<[^<>\n]*+> | [^\s()]*+ (?:\([^\s()]*+\)[^\s()]*+){0,20}"
_TITLE: Final = r""" "[^"]*+" | '[^']*+' | \([^()]*+\) """
_TARGET: Final = re.compile(rf"\( \s*+ (?:{_ADDRESS}) (?:\s++(?:{_TITLE}))? \s*+ \)", re.VERBOSE)
# Editors and templates also write targets with spaces, and an SVG payload may hold `rotate(45)`.
_LOOSE_TARGET: Final = re.compile(r"\( [^()\n]*+ (?:\([^()\n]*+\)[^()\n]*+){0,1000} \)", re.VERBOSE)
_CUT_OFF_TARGET: Final = re.compile(r"\(data:[\w/.+;=-]{0,200};base64,[\w+/=%-]*+\Z", re.ASCII)
_LOOSE_OPENINGS: Final = ("data:", "<data:", "http://", "https://", "{{", "{%")
_FILE: Final = re.compile(r"\.(?:mdx?|html?|pdf|png|jpe?g|gif|svg|webp|txt)(?:[#?]|$)", re.IGNORECASE)
_PLAIN_ADDRESS: Final = re.compile(r"[<#/]|\.\.?/|www\.|[a-z][a-z0-9+-]*+://|(?:mailto|data|tel):|.*/(?:#|$)")

_LABEL: Final = r"\[ (?!\^) (?P<label>[^\[\]\n]{1,999}+) \]"
_DEFINITION: Final = re.compile(
    rf"{_LABEL}: [ \t]*+\n?[ \t]*+ (?P<address><[^<>\n]*+>|\S++) (?:[ \t]++(?:{_TITLE}))? [ \t]*+$",
    re.VERBOSE | re.MULTILINE,
)
_LONGEST_LABEL: Final = 999
_IMAGE_SIZE: Final = re.compile(r"\\?\|\d++(?:x\d++)?\Z")

_MEDIA_TYPE: Final = re.compile(r"data:(?:[\w.+-]{1,60}/[\w.+-]{1,80})?(?:;[\w=.+-]{1,60}){0,5},", re.ASCII)
_BASE64: Final = re.compile(r"[\w+/=%-]*+", re.ASCII)
_ESCAPED_TEXT: Final = re.compile(r"[\w+/=%.:;,!*~&#?@$-]*+", re.ASCII)


def target_end(view: str, bracket: int, start: int, stop: int) -> int:
    """The end of the `(target)` at `start`, of the link that opens at `bracket`, or 0."""
    found = _TARGET.match(view, start, stop)
    if found is not None:
        end = found.end()
        is_call = follows_word(view, bracket) and not _is_address(view[start + 1 : end - 1])  # handlers[name](event)
        return 0 if is_call else end
    found = _LOOSE_TARGET.match(view, start, stop) or _CUT_OFF_TARGET.match(view, start, stop)
    if found is None:
        return 0
    target = view[start + 1 : found.end() - 1].strip()
    return found.end() if target.startswith(_LOOSE_OPENINGS) or _FILE.search(target) else 0


def _is_address(text: str) -> bool:
    return _PLAIN_ADDRESS.match(text) is not None or _FILE.search(text) is not None


def definition_end(view: str, start: int, line_end: int) -> int:
    """CommonMark takes any word for an address, but `[Skipper]: No.` is a line of a dialogue."""
    bracket = view.find("]", start, line_end - 1)
    found = _DEFINITION.match(view, start) if bracket >= 0 and view[bracket + 1] == ":" else None
    return found.end("address") if found is not None and _is_address(found["address"]) else 0


def defined_label(view: str, start: int) -> str:
    """The label of the definition at `start`."""
    return _normalized(view[start + 1 : view.find("]", start)])


def reference_at(view: str, bracket: int, closer: int, stop: int) -> tuple[str, int]:
    """The label that `[text][label]` or `[label][]` refers to, and its end. `closer` is the first `]`."""
    end = view.find("]", closer + 2, min(stop, closer + _LONGEST_LABEL))
    if end < 0:
        return "", 0
    label = view[closer + 2 : end] if end > closer + 2 else view[max(bracket + 1, closer - _LONGEST_LABEL) : closer]
    return _normalized(label), end + 1


def labels_used(text: str, defined: set[str]) -> list[str]:
    """Those of a document's labels that a part of its text refers to."""
    used: list[str] = []
    closer = text.find("]")
    while 0 <= closer < len(text) - 1:
        if text[closer + 1] == "[":
            bracket = text.rfind("[", max(0, closer - _LONGEST_LABEL), closer)
            label = reference_at(text, bracket, closer, len(text))[0]
            if label in defined and label not in used:
                used.append(label)
        closer = text.find("]", closer + 1)
    return used


def _normalized(label: str) -> str:
    return " ".join(label.split()).casefold()


def wikilink_at(view: str, start: int, stop: int) -> Span | None:
    """`[[Note|alias]]` shows its alias. An embed shows a file, so it is known by its name, without any size."""
    is_embed = start > 0 and view[start - 1] == "!"
    end = view.find("]", start + 2, min(stop, start + _LONGEST_LABEL))
    if end <= start + 2 or not view.startswith("]]", end, stop) or view.startswith("(", end + 2, stop):
        return None
    text = view[start + 2 : end]
    if "[" in text or "\n" in text or text[0].isspace() or follows_word(view, start):  # `[[ -f x ]]`, `rows[[1]]`
        return None
    if is_embed:
        size = _IMAGE_SIZE.search(text)
        return Span(Markup.WIKILINK, start - 1, end + 2, start + 2, end if size is None else start + 2 + size.start())
    alias = text.find("|") + 1
    return Span(Markup.WIKILINK, start, end + 2, start + 2 + (alias if alias < len(text) else 0), end)


def has_data_uri(text: str, start: int, end: int) -> bool:
    """Searching for one character is many times quicker than for a word."""
    colon = text.find(":", start + len("data"), end)
    while colon >= 0:
        if text[colon - 1] == "a" and text[colon - 4] == "d" and _MEDIA_TYPE.match(text, colon - 4, end):
            return True
        colon = text.find(":", colon + 1, end)
    return False


def find_payload(view: str, span: Span, start: int) -> None:
    """Note the payload of a `data:` URI that is the address of a link or tag, from `start` on."""
    uri = view.find("data:", start, span.end) if view.find(",", start, span.end) >= 0 else -1
    if uri < 0 or view[uri - 1] not in "(<\"'= \n" or (media := _MEDIA_TYPE.match(view, uri, span.end)) is None:
        return
    if view.endswith(";base64,", uri, media.end()):
        end = _match_end(_BASE64, view, media.end(), span.end)
    elif view[uri - 1] in "\"'":
        end = view.find(view[uri - 1], uri, span.end)
    else:
        end = span.end - 1 if view[span.end - 1] in ")>" else span.end
    if end > media.end():
        span.payload_start, span.payload_end = media.end(), end


def bare_payload_at(view: str, start: int, stop: int) -> Span | None:
    """A long `data:` URI in prose. Its payload ends at the first character that a URI can't hold."""
    media = _MEDIA_TYPE.match(view, start, stop)
    if media is None:
        return None
    end = _match_end(
        _BASE64 if view.endswith(";base64,", start, media.end()) else _ESCAPED_TEXT, view, media.end(), stop
    )
    if end - media.end() <= MAX_EXAMPLE_PAYLOAD:
        return None
    span = Span(Markup.PAYLOAD, start, end, start, start + len("data:"))
    span.payload_start, span.payload_end = media.end(), end
    return span


def _match_end(pattern: re.Pattern[str], view: str, start: int, stop: int) -> int:
    found = pattern.match(view, start, stop)
    return start if found is None else found.end()
