"""How much each piece is worth: by the query's words in it and near it, and by the rank of its hit."""

import re
from bisect import bisect_right
from collections import Counter
from itertools import accumulate, pairwise
from math import exp, log

from chunkana._outline.headings import path_text
from chunkana.passages.pieces import Piece
from chunkana.words import UNSPACED_RUN, folded, query_words

_STEM = 5  # letters
_DECAY = 200  # characters
_SATURATION = 1.2
_LENGTH_WEIGHT = 0.75
_OWN_SHARE = 0.3
_RANK_COST = 0.1
_LINK_TARGET = re.compile(r"\]\([^\s()\0]++\)")  # a site's name is in every one
_ENDING = re.compile(r"[bdgmnpt]?(?:ed|ing)|(?<=e)d|es")  # English ones, as in "skipped"
_SEPARATOR = "\0"


def score(query: str, sources: list[list[Piece]]) -> None:
    """Set each piece's value. If no piece has a word of the query, the store's ranking alone decides."""
    pieces = [piece for source in sources for piece in source]
    stems = sorted({_stem(word) for word in query_words(query) if any(map(str.isalnum, word))})
    frames = [_frame(piece) for piece in pieces]
    distinct = list(set(frames))
    counts = _count_terms(stems, [piece.text for piece in pieces])
    in_frames = dict(zip(distinct, _count_terms(stems, distinct), strict=True))
    holders = Counter(term for found in counts for term in found)
    terms = holders.keys() | {term for found in in_frames.values() for term in found}
    weights = {term: log(1 + (len(pieces) - holders[term] + 0.5) / (holders[term] + 0.5)) for term in sorted(terms)}

    near: list[float] = []
    for source in sources:
        own_range = slice(len(near), len(near) + len(source))
        near += _nearness(source, counts[own_range], [in_frames[frame] for frame in frames[own_range]], weights)
    usual = sum(len(piece.text) for piece in pieces) / len(pieces)
    own = [_bm25(found, weights, len(piece.text) / usual) for piece, found in zip(pieces, counts, strict=True)]
    near_scale, own_scale = (1 - _OWN_SHARE) / (max(near) or 1), _OWN_SHARE / (max(own) or 1)
    for piece, nearness, relevance in zip(pieces, near, own, strict=True):
        piece.value = near_scale * nearness + own_scale * relevance - _RANK_COST * log(1 + piece.excerpt.rank)
        piece.has_query_word = relevance > 0


def _frame(piece: Piece) -> str:
    return f"{path_text(piece.heading.path())} {piece.head}"


def _bm25(found: dict[str, int], weights: dict[str, float], length: float) -> float:
    damping = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * length)
    return sum(weights[term] * count / (count + damping) for term, count in found.items()) if found else 0.0


def _nearness(
    pieces: list[Piece], counts: list[dict[str, int]], framed: list[dict[str, int]], weights: dict[str, float]
) -> list[float]:
    """A word counts less with each step away from it, and fully under a heading or table header that has it."""
    middles = [piece.position + (piece.end - piece.start) / 2 for piece in pieces]
    fades = [0.0, *(exp(-abs(after - before) / _DECAY) for before, after in pairwise(middles))]
    totals = [0.0] * len(pieces)
    for term in sorted({term for found in (*counts, *framed) for term in found}):
        level, rising = 0.0, []
        for found, fade in zip(counts, fades, strict=False):
            level = level * fade + found.get(term, 0)
            rising.append(level)
        level, weight = 0.0, weights[term]
        for index in range(len(pieces) - 1, -1, -1):
            strength = rising[index] + level + (term in framed[index])
            totals[index] += weight * strength / (strength + _SATURATION)
            level = (level + counts[index].get(term, 0)) * fades[index]
    return totals


def _count_terms(terms: list[str], texts: list[str]) -> list[dict[str, int]]:
    """For each text, how often each term starts a word. A short one must be the whole word, but for an ending."""
    joined = folded(_LINK_TARGET.sub("]", _SEPARATOR.join(text.replace(_SEPARATOR, " ") for text in texts))) + "  "
    ends = list(accumulate(len(text) + 1 for text in joined.split(_SEPARATOR)))
    counts: list[dict[str, int]] = [{} for _ in texts]
    for term in terms:
        is_unspaced, size, start = UNSPACED_RUN.match(term), len(term), -1
        while (start := joined.find(term, start + 1)) >= 0:
            end = start + size
            if is_unspaced or (not _is_letter(joined[start - 1]) and (size >= _STEM or _ends_word(joined, end, size))):
                found = counts[bisect_right(ends, start)]
                found[term] = found.get(term, 0) + 1
    return counts


def _ends_word(text: str, end: int, size: int) -> bool:
    """After three letters or fewer, more than a plural's "s" would mostly make another word, as in "wed" or "being"."""
    ending = _ENDING.match(text, end) if size == _STEM - 1 else None
    return not _is_letter(text[ending.end() if ending else end + (text[end] == "s")])


def _is_letter(character: str) -> bool:
    """Of a script with spaces. A word in another one may touch it."""
    return character.isalnum() and character < "\u0e00"


def _stem(word: str) -> str:
    """Its first letters, which stand in for a stemmer in any language."""
    is_plural = 3 < len(word) <= _STEM and word.endswith("s") and not word.endswith("ss")
    return word[:-1] if is_plural else word[:_STEM]
