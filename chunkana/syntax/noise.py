"""Removing what means nothing to an embedding model. No step makes a text longer."""

import re

from chunkana.limits import MAX_LEAD_IN
from chunkana.syntax.data_uris import PAYLOAD
from chunkana.syntax.inline import BLOCK_ID, CODE_SPAN, ESCAPE, LABEL, TARGET, plain_title
from chunkana.syntax.layout import Layout, range_at, ranges_in
from chunkana.syntax.prose import SENTENCE_BREAK

_LAYOUT_TAGS = "a|span|div|p|b|i|u|em|strong|font|center|sup|sub|kbd|small|img|figure|figcaption|details|summary|br"
# Each alternative starts with a plain character, so that `re` skips ordinary text at full speed.
_LINK_REST = rf"(?P<label>{LABEL})\](?:{TARGET}|(?<![\d\]]\])\[(?<!\[\w\]\[)[^\[\]]*+\]|(?P<cut_off>)\(data:[^()]*+\Z)"
_NOISE = re.compile(
    rf"""{CODE_SPAN}(?P<kept>)
    | \$(?:\$[^$]++\$\$|(?=[^\s$])[^$\n]++(?<=\S)\$(?!\d))(?P<math>)
    | {ESCAPE}
    | !(?=\[\[|\[{LABEL}\][(\[])
    | \[(?:(?<![^\n]\[)(?!\^)[^\[\]\n]++\]:[ ]*+\S++(?:[ ]++["'(].*+)?[ \t\r]*+$
        | \[(?:[^\[\]|]*+\|)?(?P<note>[^\[\]]++)\]\]
        | {_LINK_REST})
    | <(?:img\s[^<>]*?alt="(?P<alt>[^"<>]*+)"[^<>]*+>
        | (?P<cell>/?t(?:able|head|body|[rdh]))\s[^<>]*+>
        | /?(?:{_LAYOUT_TAGS})(?:\s[^<>]*+)?/?>(?P<tag>)
        | !--[^<>]*+(?<=--)>)
    | \{{[ ]?\#[\w.:-]++[ ]?\}}
    | &(?:nbsp|\#160);(?P<space>)""",
    re.VERBOSE | re.MULTILINE,
)
_PADDING = re.compile("  ++")
_DELIMITER_ROW = re.compile(r"\n[-|: \t>]++\r?(?![^\n])")
_DASHES = re.compile(r":?-{2,}+:?")
_LAST_SENTENCE = re.compile(rf"(?s:.*){SENTENCE_BREAK}(?=\S)")


def without_noise(layout: Layout, start: int) -> str:
    """The layout's text from `start`, with prose and tables cleaned, and code and math as they are."""
    indented = [run for run in layout.runs if run.kind == "indented"]
    parts = []
    for block in sorted((*layout.blocks, *indented), key=lambda item: item.start):
        if block.end <= start:
            continue
        source = layout.slice(max(start, block.start), block.end)
        parts.append(clean_prose(layout.slice(start, max(start, block.start))))
        if block.kind in ("table", "html_table"):
            source = _DELIMITER_ROW.sub("", squeeze_table(clean_prose(source)), count=1)
        parts.append(source)
        start = block.end
    parts.append(clean_prose(layout.slice(start, len(layout.view))))
    return "".join(parts)


def clean_prose(text: str) -> str:
    text = _NOISE.sub(_replacement, text)
    return PAYLOAD.sub("data:", text) if "data:" in text else text


def _replacement(match: re.Match[str]) -> str:
    kind = match.lastgroup
    if kind in ("kept", "math"):
        return match[0]
    if kind in ("label", "cut_off"):
        return _NOISE.sub(_replacement, match["label"])
    if kind == "cell":
        return f"<{match[kind]}>"
    if kind == "space" or (kind == "tag" and match[0].startswith("<br")):
        return " "
    return match[kind] if kind else ""


def squeeze_table(text: str) -> str:
    """A table without the padding that lines its columns up."""
    text = _PADDING.sub(" ", text).replace(" |", "|").replace("| ", "|")
    return _DELIMITER_ROW.sub(lambda row: _DASHES.sub("-", row[0]), text, count=1)


def lead_in_text(paragraph: str) -> str:
    """The sentence that introduces a list or block, as plain text, if it is short enough to repeat."""
    text = " ".join(paragraph.split())
    last = _LAST_SENTENCE.match(text) if len(text) > MAX_LEAD_IN // 2 else None
    text = plain_title(text[last.end() :] if last else text)
    return text if len(text) <= MAX_LEAD_IN else ""


def without_block_ids(layout: Layout, start: int, end: int) -> str:
    """The text of a range without Obsidian's block ids, which mean nothing inside code."""
    parts: list[str] = []
    code = [block for block in ranges_in(layout.blocks, start, end) if block.kind == "code"]
    for found in BLOCK_ID.finditer(layout.view, start, end + 80):
        run = range_at(layout.runs, found.start())
        if range_at(code, found.start()) or (run and run.kind == "indented") or found.end() > end:
            continue
        if layout.view[start : found.start()].strip() or parts:
            parts.append(layout.slice(start, found.start()))
            start = found.end()
    return ("".join(parts) + layout.slice(start, end)).rstrip()
