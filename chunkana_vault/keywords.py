"""Words as SQLite's FTS5 should see them. Notes and queries go through the same steps."""

import re
from collections.abc import Callable

from chunkana.words import UNSPACED_RUN, folded, pairs, query_words

# Marks count as letters, or Indic words would fall apart.
TOKENIZER = "porter unicode61 remove_diacritics 2 categories 'L* N* Co M*'"
_WORD = re.compile(r"[^\s\0-\x1f!-/:-@\[-`{-~\ud800-\udfff]+")
_QUOTED = re.compile('["“]([^"“”]{1,1000})["”]')
_MOST_PHRASES = 8


def searchable(text: str) -> str:
    """Scripts without spaces are indexed as single characters and as pairs."""
    return UNSPACED_RUN.sub(lambda run: f" {' '.join(run[0])} {pairs(run[0])} ", folded(text))


def name_key(name: str) -> str:
    """Equal for two spellings of one name."""
    return " ".join(_WORD.findall(folded(name)))


def phrases_in(query: str) -> list[str]:
    """The quoted parts of a query, as FTS5 phrases."""
    spelt = (UNSPACED_RUN.sub(lambda run: f" {' '.join(run[0])} ", folded(part)) for part in _QUOTED.findall(query))
    return [f'"{" ".join(words)}"' for part in spelt if (words := _WORD.findall(part))][:_MOST_PHRASES]


def match_expression(query: str, matches: Callable[[str], bool]) -> str:
    """All of the query's phrases, and any of its words. Each is quoted, so nothing in a query is an operator.

    A word for which `matches` finds nothing is tried as the start of one.
    """
    terms = [f'"{word}"' for word in query_words(query)]
    any_word = " OR ".join(term if matches(term) else term + "*" for term in terms)
    phrases = phrases_in(query)
    return " AND ".join([*phrases, f"({' OR '.join(filter(None, (phrases[0], any_word)))})"]) if phrases else any_word
