"""Where sentences and characters begin, in any script."""

import re
import unicodedata
from typing import Final

_SPACED_STOPS: Final = "…؟।"  # these, like the ASCII ones, end a sentence only before white space
_WIDE_STOPS: Final = "。！？｡"
_CLOSERS: Final = "])}\"'”’»*_」』）】》"
_MOST_CLOSERS: Final = 4
_ABBREVIATIONS: Final = frozenset(
    "mr mrs ms dr prof sr jr st mt vs cf fig figs eq eqs vol pp ch sec approx dept inc ltd corp al resp ph "
    "jan feb apr aug sept oct nov dec gen col lt sgt capt rev gov sen bzw ca nr vgl "
    "рис табл стр см ср ул гг вв им проф акад доц напр гл пер просп обл пос тыс ок англ лат св тов".split()
)
_LONGEST_ABBREVIATION: Final = 10
# One character for each sentence, so that counts over neighbouring ranges add up.
SENTENCE_END: Final = re.compile(r"\s(?<=[.!?…]\s)|[。！？]")

UNSPACED_SCRIPT: Final = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef]")
_JOINER: Final = "\u200d"


def sentence_after(view: str, stop: int, low: int, high: int) -> int:
    """Where the next sentence starts, if the character at `stop` ends one, or else 0."""
    code = ord(view[stop])
    if code < 128:
        if code != ord(".") and code != ord("!") and code != ord("?"):
            return 0
    elif 0x3040 <= code < 0xFF00 or not (view[stop] in _SPACED_STOPS or view[stop] in _WIDE_STOPS):
        return 0
    is_wide = view[stop] in _WIDE_STOPS
    end = stop + 1
    if is_wide and end < high and view[end] in _WIDE_STOPS:
        return 0
    while end < high and end <= stop + _MOST_CLOSERS and view[end] in _CLOSERS:
        end += 1
    start = end
    while start < high and view[start].isspace():
        start += 1
    if is_wide:
        return start
    # A sentence never starts in lower case, which settles most abbreviations in any language.
    if not end < start < high or view[start].islower():
        return 0
    return 0 if code == ord(".") and end == stop + 1 and _is_abbreviation(view, low, stop, start) else start


def last_sentence_start(text: str) -> int:
    for position in range(len(text) - 2, -1, -1):
        if 0 < (start := sentence_after(text, position, 0, len(text))) < len(text):
            return start
    return 0


def _is_abbreviation(view: str, low: int, dot: int, following: int) -> bool:
    """Whether a dot is that of "Dr.", "A." or an item's "3."."""
    end = dot - 1 if dot > low and view[dot - 1] == "\\" else dot
    start = end
    while start > low and end - start <= _LONGEST_ABBREVIATION and view[start - 1].isalnum():
        start -= 1
    word, before = view[start:end], view[max(low, start - 2) : start]
    if before.endswith(("'", "’", "_")):
        return False
    if word.isdigit():
        return not before or before.endswith(("\n", "  ", "> ", "\n "))
    if word in ("No", "no"):
        return view[following].isdigit()
    return (len(word) == 1 and word.isalpha()) or word.lower() in _ABBREVIATIONS


def is_unspaced(text: str, position: int) -> bool:
    """Whether a character is of a script that puts no spaces between words."""
    return ord(text[position]) >= 0x0E00 and UNSPACED_SCRIPT.match(text, position) is not None


def character_start(text: str, low: int, position: int) -> int:
    """Move `position` back to the start of its combining sequence, or to `low`."""
    while position > low and (_extends(text[position]) or text[position - 1] == _JOINER):
        position -= 1
    flags = position
    while flags > low and _is_regional(text[flags]) and _is_regional(text[flags - 1]):
        flags -= 1
    return position - (position - flags) % 2


def _extends(character: str) -> bool:
    code = ord(character)
    return code >= 0x300 and (
        unicodedata.category(character)[0] == "M"
        or 0x200C <= code <= 0x200D  # joiners
        or 0x1160 <= code <= 0x11FF  # Hangul vowels and finals
        or 0x1F3FB <= code <= 0x1F3FF  # skin tones
        or 0xE0020 <= code <= 0xE007F  # tags of subdivision flags
    )


def _is_regional(character: str) -> bool:
    return 0x1F1E6 <= ord(character) <= 0x1F1FF
