"""Words as SQLite's FTS5 should see them. Notes and queries go through the same steps."""

import re
import unicodedata

from chunkana.tools import UNSPACED_SCRIPT

# Marks count as letters, or Indic words would fall apart.
TOKENIZER = "porter unicode61 remove_diacritics 2 categories 'L* N* Co M*'"

_UNSPACED_RUN = re.compile(rf"(?:(?![\u3000-\u3004\u3008-\u303f]){UNSPACED_SCRIPT.pattern}|[\uac00-\ud7af])+")
_LANGUAGE_NAME = re.compile(r"(?<=\b[a-z])(?:\+\+|#)(?!\w)")
_CLITIC = re.compile(r"(?<=\w)['’](?:s|re|ve|ll|d|m)\b")
_RUSSIAN_ENDING = re.compile(
    r"(?<=[а-я]{3})(?:[иая]?ми|[ое]го|[ое]му|ыми|[аяыи]х|[аяоеыи]м|[ое]в|[аеиоуыэюяйь]{1,2})\b"
)
_TERM = re.compile(r"[^\s!-/:-@\[-`{-~]+")
_MAX_TERMS = 64
_STOP_WORD = re.compile(
    "a|an|and|are|as|at|be|but|by|can|do|does|for|from|how|i|if|in|into|is|it|my|no|not|of|on|or|that|the|their|then|"
    "there|these|they|this|to|was|what|when|where|which|who|why|will|with"
)


def searchable(text: str) -> str:
    """Scripts without spaces are indexed as single characters and as pairs, which needs no dictionary."""
    return _UNSPACED_RUN.sub(lambda run: f" {' '.join(run[0])} {_pairs(run[0])} ", _folded(text))


def match_expression(query: str) -> str:
    """Any of the query's words. Each is quoted, so nothing in a query is an operator."""
    words = _UNSPACED_RUN.sub(lambda run: f" {_pairs(run[0]) or run[0]} ", _folded(query))
    terms = [term for term in dict.fromkeys(_TERM.findall(words)) if term.isprintable()]
    telling = [term for term in terms if not _STOP_WORD.fullmatch(term)] or terms
    return " OR ".join(f'"{term}"' for term in telling[:_MAX_TERMS])


def _folded(text: str) -> str:
    text = _CLITIC.sub("", unicodedata.normalize("NFKC", text).casefold())
    text = _LANGUAGE_NAME.sub(lambda mark: "sharp" if mark[0] == "#" else "plusplus", text)  # C++ is not C
    return text if text.isascii() else _RUSSIAN_ENDING.sub("", text.replace("ё", "е"))


def _pairs(run: str) -> str:
    return " ".join(run[start : start + 2] for start in range(len(run) - 1))
