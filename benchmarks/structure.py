"""Count what a splitter does to a corpus's structure, with markdown-it-py as the independent reader.

lost        documents in which non-blank text, front matter aside, is missing or repeated
altered     chunks that are not a verbatim slice of their document
cut         code blocks, tables and display formulas that fit in a chunk and were cut
oversize    chunks over the size that don't hold an atomic block which is itself over it
dangling    chunks that end on a heading although its section's first block would fit with it in one
crumbs      chunks under an eighth of the size, in documents of several chunks
churn       chunks whose text changes, on average, when a paragraph is added a third of the way in
"""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from itertools import accumulate, pairwise

from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

from benchmarks.common import table
from benchmarks.splitters import PEERS, SPLITTERS, Split

READER = MarkdownIt("commonmark").enable("table").use(dollarmath_plugin, allow_blank_lines=False).disable("inline")
FRONT_MATTER = re.compile(r"\A---[ \t]*\n(?:.*?\n)??(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
ATOMIC = {"fence", "table_open", "math_block", "math_block_label"}
ATOMIC_TO_AUTHORS = re.compile(
    r"<table.*?</table>|(`{3,}|~{3,}).*?\1|\$\$.*?\$\$|\\\[.*?\\\]|\\begin\{(.*?)\}.*?\\end\{\2\}|data:\S+", re.DOTALL
)
FAULTS = ("lost", "altered", "cut", "oversize", "dangling")
ADDED = "One more paragraph, of the kind that an author adds while revising a page. " * 4 + "\n\n"


def ink(text: str) -> str:
    return "".join(text.split())


def judge(text: str, split: Split, size: int) -> Counter[str]:
    """Positions count non-blank characters, so a peer that rewrites white space is still placed."""
    pieces = [piece.text for piece in split(text) if piece.text.strip()]
    found = Counter(chunks=len(pieces), altered=sum(piece not in text for piece in pieces))
    body, kept = FRONT_MATTER.sub("", text), ink("".join(pieces))
    if kept not in (ink(body), ink(text)):
        found["lost"] = 1
        return found
    lines = body.split("\n")
    at = list(accumulate((len(ink(line)) for line in lines), initial=len(kept) - len(ink(body))))
    chars = list(accumulate((len(line) + 1 for line in lines), initial=-1))
    ends = list(accumulate(len(ink(piece)) for piece in pieces))
    blocks = [token for token in READER.parse(body) if token.map and token.type != "inline"]
    top = [block for block in blocks if block.level == 0]

    def length(first: int, last: int) -> int:
        return chars[last] - chars[first] - 1

    def is_cut(first: int, last: int) -> bool:
        return bisect_right(ends, at[first]) < bisect_left(ends, at[last])

    excused = set()
    for block in blocks:
        fits = length(*block.map) <= size
        if block.type in ATOMIC:
            found["cut"] += fits and is_cut(*block.map)
            if not fits:
                excused.add(bisect_right(ends, at[block.map[0]]))
    for heading, following in pairwise(top):
        opens = following.type != "heading_open" or following.tag > heading.tag
        if heading.type == "heading_open" and opens and length(heading.map[0], following.map[1]) <= size:
            found["dangling"] += at[heading.map[1]] in ends[:-1]
    found["oversize"] = sum(
        len(piece) > size and i not in excused and all(len(m[0]) <= size for m in ATOMIC_TO_AUTHORS.finditer(piece))
        for i, piece in enumerate(pieces)
    )
    found["crumbs"] = sum(len(piece) < size / 8 for piece in pieces) if len(pieces) > 1 else 0
    paragraphs = [block for block in top if block.type == "paragraph_open"]
    if len(body) > 6 * size and paragraphs:
        where = len(text) - len(body) + chars[paragraphs[len(paragraphs) // 3].map[0]] + 1
        found["edits"] = 1
        found["churn"] = len({p.text for p in split(text[:where] + ADDED + text[where:])} - set(pieces))
    return found


def totals(texts: list[str], name: str, size: int) -> list[object]:
    split = SPLITTERS[name](size)
    total = sum((judge(text, split, size) for text in texts), Counter[str]())
    return [*(total[key] for key in ("chunks", *FAULTS, "crumbs")), f"{total['churn'] / max(total['edits'], 1):.2f}"]


def main(texts: list[str]) -> None:
    runs = [("chunkana", 500), ("chunkana", 4096), ("chunkana", 1500), *((name, 1500) for name in PEERS)]
    rows = ([name, size, *totals(texts, name, size)] for name, size in runs)
    table("Structure", ["Splitter", "Size", "chunks", *FAULTS, "crumbs", "churn"], rows)
