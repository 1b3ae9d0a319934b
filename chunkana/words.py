"""Words as keyword search compares them. The vault and `select_passages` share this."""

import re
import unicodedata

from chunkana._scan.prose import UNSPACED_SCRIPT

UNSPACED_RUN = re.compile(rf"(?:(?![\u3000-\u3004\u3008-\u303f]){UNSPACED_SCRIPT.pattern}|[\uac00-\ud7af])+")
_LANGUAGE_NAME = re.compile(r"\+\+(?<=\b[a-z]\+\+)(?!\w)|#(?<=\b[a-z]#)(?!\w)")
_CLITIC = re.compile(r"['’](?<=\w['’])(?:s|re|ve|ll|d|m)\b")
_RUSSIAN_ENDING = re.compile(
    r"(?<=[а-я]{3})(?:[иая]?ми|[ое]го|[ое]му|ыми|[аяыи]х|[аяоеыи]м|[ое]в|[аеиоуыэюяйь]{1,2})\b"
)
_TERM = re.compile(r"[^\s!-/:-@\[-`{-~]+")
_MAX_TERMS = 64
_STOP_WORDS = frozenset(
    "a an and are as at be but by can do does for from how i if in into is it my no not of on or that the their then "
    "there these they this to was what when where which who why will with".split()
)


def folded(text: str) -> str:
    """In lower case, without English clitics and Russian endings."""
    text = _CLITIC.sub("", unicodedata.normalize("NFKC", text).casefold())
    if "++" in text or "#" in text:  # C++ is not C
        text = _LANGUAGE_NAME.sub(lambda mark: "sharp" if mark[0] == "#" else "plusplus", text)
    is_russian = any(vowel in text for vowel in "аеиоуыэюяйьё")
    return _RUSSIAN_ENDING.sub("", text.replace("ё", "е")) if is_russian else text


def pairs(run: str) -> str:
    """Scripts without spaces are searched by pairs of characters, which needs no dictionary."""
    return " ".join(run[start : start + 2] for start in range(len(run) - 1))


def query_words(query: str) -> list[str]:
    """Folded, each once, and without stop words unless there are no others."""
    words = UNSPACED_RUN.sub(lambda run: f" {pairs(run[0]) or run[0]} ", folded(query))
    terms = [term for term in dict.fromkeys(_TERM.findall(words)) if term.isprintable()]
    return ([term for term in terms if term not in _STOP_WORDS] or terms)[:_MAX_TERMS]
