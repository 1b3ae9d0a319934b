"""Furniture: the page numbers, and the lines beside them or beside page breaks that repeat."""

import re
from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from statistics import median
from typing import Final

from chunkana._outline.converted.lines import TextLine
from chunkana._outline.converted.numbering import is_bare_name
from chunkana._scan.pages import LONGEST_PAGE

_PAGE: Final = r"(?:page|p[aá]gina|pagina|seite|sida|side|strona|страница|стр\.|p\.|第)"
_ONLY_NUMBER: Final = re.compile(rf"[-–—·( ]*+(?P<word>{_PAGE})? ?(?P<number>\d{{1,4}})[-–—·)页頁 ]*+", re.IGNORECASE)
_OF_TOTAL: Final = re.compile(
    rf"(?:{_PAGE} |(?<![\d./]))(?P<number>\d{{1,4}}) ?(?:/|of|de|von|sur|di|из) ?\d{{1,4}}\Z", re.I
)
_LONGEST_OF_TOTAL: Final = 24
_ROMAN: Final = re.compile(r"x{0,3}(?:ix|iv|v?i{0,3})")
_LEAST_BETWEEN_FOLIOS, _USUAL_PAGE = 20, 600
_DEPTH: Final = 3  # lines of furniture on each side of a page's edge
_WEAK: Final = 0.3


@dataclass(slots=True, eq=False)
class Folio:
    """A line that may give its page's number, as the last of the best chain that leads to it."""

    line: TextLine
    value: int
    rest: str  # the other words on the line
    is_explicit: bool  # as in "Page 3" or "3 / 20"
    weight: float = 1.0
    score: float = 0.0
    previous: "Folio | None" = None


def find_page_numbers(lines: list[TextLine], edges: list[int], size: int) -> list[TextLine]:
    """Numbers that count up a page's length apart. `edges` has the index of the line after each marked page break."""
    counts = Counter(line.text for line in lines if line.is_short)
    all_edges = [0, *edges, len(lines)] if edges else []
    near_edge = {edge + step for edge in all_edges for step in range(-_DEPTH, _DEPTH)}
    folios = [folio for line in lines if line.is_short and _may_be_folio(line.text) for folio in _folios(line)]
    rests = Counter(folio.rest for folio in folios)
    for folio in folios:
        has_header = any(counts[line.text] >= 4 and len(line.text) > 8 for line in _around(lines, folio.line))
        # One word and a number is a label, such as "Figure 3".
        is_running = rests[folio.rest] >= 3 and " " in folio.rest
        if folio.rest and not (folio.is_explicit or is_running):
            folio.weight = 2 * _WEAK if has_header and " " in folio.rest else 0
        elif folio.line.is_row or not (folio.is_explicit or folio.line.is_alone or folio.line.block.end <= _end(folio)):
            folio.weight = 2 * _WEAK
        folio.weight += _WEAK * (has_header + (folio.line.index in near_edge)) * bool(folio.weight)
    chain = _best_chain([folio for folio in folios if folio.weight], near_edge)
    # Numbers that count something else may stand near edges too, but several to a page.
    pages = {bisect_right(edges, folio.line.index) for folio in chain if folio.line.index in near_edge}
    is_marked = len(pages) >= 2 and 3 * len(pages) > 2 * len(chain)
    if is_marked and all(folio.is_explicit or not folio.rest for folio in chain):
        chain = chain if len(edges) < 4 or 3 * len(chain) >= len(edges) else []
    elif not _are_pages(chain, lines, counts, size):
        chain = []
    return [folio.line for folio in chain]


def _end(folio: Folio) -> int:
    return folio.line.start + len(folio.line.source)


def _may_be_folio(text: str) -> bool:
    return text[0].isdigit() or text.rstrip("-–—·)页頁 ")[-1:].isdigit()


def _folios(line: TextLine) -> list[Folio]:
    text = line.text
    if found := _ONLY_NUMBER.fullmatch(text):
        return [Folio(line, int(found["number"]), "", bool(found["word"]))]
    if line.level or not (text[0].isdigit() or text[-1].isdigit()) or ". ." in text or "..." in text:
        return []
    if found := _OF_TOTAL.search(text, max(0, len(text) - _LONGEST_OF_TOTAL)):
        return [Folio(line, int(found["number"]), text[: found.start()], True)]
    first, _, after = text.partition(" ")
    before, _, last = text.rpartition(" ")
    ends = [(first, after), (last, before)]
    return [Folio(line, int(end), rest, False) for end, rest in ends if rest and len(end) <= 4 and end.isdecimal()]


def _best_chain(folios: list[Folio], near_edge: set[int]) -> list[Folio]:
    recent: dict[int, list[Folio]] = {}
    for folio in folios:
        folio.score = folio.weight
        for step in range(1, 5):  # some pages have no number
            for earlier in recent.get(folio.value - step, [])[-8:]:
                score = earlier.score + folio.weight - _WEAK * (step - 1)
                gap = folio.line.start - earlier.line.start
                if gap < _USUAL_PAGE // 3 and not (folio.line.index in near_edge and not folio.rest):
                    score -= 1
                if _LEAST_BETWEEN_FOLIOS <= gap <= step * LONGEST_PAGE and score > folio.score:
                    folio.score, folio.previous = score, earlier
        recent.setdefault(folio.value, []).append(folio)
    chain = [max(folios, key=lambda folio: folio.score)] if folios else []
    while chain and (previous := chain[-1].previous):
        chain.append(previous)
    return chain[::-1]


def _are_pages(chain: list[Folio], lines: list[TextLine], counts: Counter[str], size: int) -> bool:
    """Authors number verses and examples too, but not at even distances, and not in the middle of a sentence."""
    if len(chain) < 3 or 2 * (chain[-1].line.start - chain[0].line.start) < size - 2 * LONGEST_PAGE // 5:
        return False
    gaps = [(second.line.start - first.line.start) / (second.value - first.value) for first, second in pairwise(chain)]
    usual = median(gaps)
    if usual < _USUAL_PAGE or 2 * sum(usual / 2 <= gap <= 2 * usual for gap in gaps) <= len(gaps):
        return False
    if all(folio.is_explicit for folio in chain):
        return not all(folio.rest for folio in chain) or len({folio.rest for folio in chain}) < 3
    bare = [folio for folio in chain if not folio.rest and not folio.line.level]
    has_headers = sum(any(counts[line.text] >= 3 for line in _around(lines, folio.line)) for folio in bare)
    on_left = sum(folio.line.text.startswith(f"{folio.value} ") for folio in chain if folio.value % 2 == 0)
    on_right = sum(folio.line.text.endswith(f" {folio.value}") for folio in chain if folio.value % 2)
    if 4 * min(on_left, on_right) >= len(chain) >= 4:  # as on facing pages
        return True
    torn = sum(_tears_sentence(lines, folio.line, counts) for folio in chain)
    return (
        10 * torn >= len(chain)
        or 2 * has_headers >= len(chain)
        or (len(bare) >= 5 and chain[-1].line.start > size - usual / 4)
    )


def _around(lines: list[TextLine], line: TextLine) -> list[TextLine]:
    return [other for other in lines[max(0, line.index - 1) : line.index + 2] if other is not line and other.is_short]


def _tears_sentence(lines: list[TextLine], folio: TextLine, counts: Counter[str]) -> bool:
    before = [line for line in lines[max(0, folio.index - _DEPTH) : folio.index] if counts[line.text] < 2]
    after = [line for line in lines[folio.index + 1 : folio.index + 1 + _DEPTH] if counts[line.text] < 2]
    return bool(before and after and before[-1].text) and not before[-1].ends_sentence and after[0].text[:1].islower()


def find_furniture(lines: list[TextLine], edges: list[int], page_numbers: list[TextLine]) -> set[int]:
    """The indexes of the page numbers and of the running headers and footers."""
    furniture = {line.index for line in page_numbers}
    least = 2 if max(len(edges), len(page_numbers)) <= 3 else 3
    edges = sorted({0, len(lines), *edges, *furniture})
    near = {at for edge in edges for at in range(max(0, edge - _DEPTH), min(len(lines), edge + _DEPTH + 1))}
    candidates = [line for line in lines if line.is_short and not (_is_in_table(line) or is_bare_name(line.text))]
    everywhere = Counter(line.text for line in candidates)
    at_edges = Counter(line.text for line in candidates if line.index in near)
    running = {text for text, count in at_edges.items() if count >= least and 3 * count >= 2 * everywhere[text]}
    like_body = {line.text for line in candidates if line.block.container or line.text.endswith((":", "?", "!"))}
    frequent = {line.text for line in candidates if at_edges[line.text] >= 4 and line.block.container is None}
    running -= like_body - frequent
    first_headings = {line.text: line for line in reversed(candidates) if line.level}
    for edge in edges:
        for start, step in ((edge, 1), (edge - 1, -1)):
            for at in range(start, max(-1, min(len(lines), start + step * (_DEPTH + 1))), step):
                line = lines[at]
                is_roman = bool(page_numbers) and line.is_short and _ROMAN.fullmatch(line.text) is not None
                if not (at in furniture or is_roman or (line.text in running and not _is_in_table(line))):
                    break
                if first_headings.get(line.text) is not line or _follows_itself(line, candidates):
                    furniture.add(at)
    return furniture | _between_unnumbered_pages(candidates, running, at_edges)


def _follows_itself(heading: TextLine, candidates: list[TextLine]) -> bool:
    return any(
        line.text == heading.text for line in candidates[: min(heading.index, 200)] if line.index < heading.index
    )


def _between_unnumbered_pages(candidates: list[TextLine], running: set[str], at_edges: Counter[str]) -> set[int]:
    """A header that most pages have is one wherever it stands alone."""
    sure = {text for text in running if at_edges[text] >= 6}
    return {line.index for line in candidates if line.text in sure and line.is_alone and not line.level}


def _is_in_table(line: TextLine) -> bool:
    """A table's header row repeats on each page too, and is no furniture."""
    return line.is_row and line.block.end > line.block.head_end
