"""How much each piece is worth: by the query's words in it and near it, and by the rank of its hit."""

import re
from collections import Counter
from itertools import pairwise
from math import exp, log

from chunkana.passages.pieces import Piece
from chunkana.words import UNSPACED_RUN, folded, query_words

_STEM = 5  # letters
_DECAY = 200  # characters
_SATURATION = 1.2
_LENGTH_WEIGHT = 0.75
_OWN_SHARE = 0.3
_RANK_COST = 0.1
_LINK_TARGET = re.compile(r"\]\([^\s()\0]++\)")  # a site's name is in every one
_SEPARATOR = "\0"


def score(query: str, sources: list[list[Piece]]) -> None:
    """Set each piece's value. If no piece has a word of the query, the store's ranking alone decides."""
    pieces = [piece for source in sources for piece in source]
    matcher = _Matcher(query)
    counts = matcher.counts([piece.text for piece in pieces])
    frames = list({_frame(piece) for piece in pieces})
    in_frames = dict(zip(frames, matcher.counts(frames), strict=True))
    holders = Counter(term for found in counts for term in found)
    terms = holders.keys() | {term for found in in_frames.values() for term in found}
    weights = {term: log(1 + (len(pieces) - holders[term] + 0.5) / (holders[term] + 0.5)) for term in sorted(terms)}

    near: list[float] = []
    for source in sources:
        framed = [in_frames[_frame(piece)] for piece in source]
        near += _nearness(source, counts[len(near) : len(near) + len(source)], framed, weights)
    usual = sum(len(piece.text) for piece in pieces) / len(pieces)
    own = [_bm25(found, weights, len(piece.text) / usual) for piece, found in zip(pieces, counts, strict=True)]
    near_scale, own_scale = (1 - _OWN_SHARE) / (max(near) or 1), _OWN_SHARE / (max(own) or 1)
    for piece, nearness, relevance in zip(pieces, near, own, strict=True):
        piece.value = near_scale * nearness + own_scale * relevance - _RANK_COST * log(1 + piece.excerpt.rank)
        piece.has_query_word = relevance > 0


def _frame(piece: Piece) -> str:
    return f"{piece.heading.path_text} {piece.head}"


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


class _Matcher:
    """Finds the query's words by their first letters, which stands in for a stemmer in any language."""

    def __init__(self, query: str) -> None:
        words = [word for word in query_words(query) if any(map(str.isalnum, word))]
        unspaced = [word for word in words if UNSPACED_RUN.match(word)]
        stems = {_stem(word) for word in words if word not in unspaced}
        spellings = [re.escape(stem) + (r"(?=s?(?![^\W_]))" if len(stem) < _STEM else "") for stem in sorted(stems)]
        # Each alternative starts with a plain letter, so the search skips quickly; the boundary is checked after it.
        self._spaced = re.compile(
            "|".join([_SEPARATOR, *(rf"{s[0]}(?<![^\W_].){s[1:]}" for s in spellings if s[0] != "\\")])
        )
        self._unspaced = unspaced

    def counts(self, texts: list[str]) -> list[dict[str, int]]:
        joined = folded(_LINK_TARGET.sub("]", _SEPARATOR.join(text.replace(_SEPARATOR, " ") for text in texts)))
        counts: list[dict[str, int]] = [{}]
        for term in self._spaced.findall(joined):
            if term == _SEPARATOR:
                counts.append({})
            else:
                counts[-1][term] = counts[-1].get(term, 0) + 1
        for found, text in zip(counts, joined.split(_SEPARATOR), strict=True) if self._unspaced else ():
            found.update((term, text.count(term)) for term in self._unspaced if term in text)
        return counts


def _stem(word: str) -> str:
    is_plural = 3 < len(word) <= _STEM and word.endswith("s") and not word.endswith("ss")
    return word[:-1] if is_plural else word[:_STEM]
