"""Where sentences and characters begin, in any script."""

import re
import unicodedata
from typing import Final

# The rest of Unicode's Sentence_Terminal, with the ellipsis and Tibetan's shad. They need white space after them.
_SPACED_STOPS: Final = frozenset(
    "…།"
    "\u0589\u061d\u061e\u061f\u06d4\u0700\u0701\u0702\u07f9\u0837\u0839\u083d\u083e\u0964\u0965\u104a\u104b\u1362"
    "\u1367\u1368\u166e\u1735\u1736\u17d4\u17d5\u1803\u1809\u1944\u1945\u1aa8\u1aa9\u1aaa\u1aab\u1b4e\u1b4f\u1b5a"
    "\u1b5b\u1b5e\u1b5f\u1b7d\u1b7e\u1b7f\u1c3b\u1c3c\u1c7e\u1c7f\u2024\u203c\u203d\u2047\u2048\u2049\u2cf9\u2cfa"
    "\u2cfb\u2e2e\u2e3c\u2e53\u2e54\u2e60\u2e61\ua4ff\ua60e\ua60f\ua6f3\ua6f7\ua876\ua877\ua8ce\ua8cf\ua92f\ua9c8"
    "\ua9c9\uaa5d\uaa5e\uaa5f\uaaf0\uaaf1\uabeb\ufe52\ufe56\ufe57\U00010a56\U00010a57\U00010f55\U00010f56\U00010f57"
    "\U00010f58\U00010f59\U00010f86\U00010f87\U00010f88\U00010f89\U00011047\U00011048\U000110be\U000110bf\U000110c0"
    "\U000110c1\U00011141\U00011142\U00011143\U000111c5\U000111c6\U000111cd\U000111de\U000111df\U00011238\U00011239"
    "\U0001123b\U0001123c\U000112a9\U000113d4\U000113d5\U0001144b\U0001144c\U000115c2\U000115c3\U000115c9\U000115ca"
    "\U000115cb\U000115cc\U000115cd\U000115ce\U000115cf\U000115d0\U000115d1\U000115d2\U000115d3\U000115d4\U000115d5"
    "\U000115d6\U000115d7\U00011641\U00011642\U0001173c\U0001173d\U0001173e\U00011944\U00011946\U00011a42\U00011a43"
    "\U00011a9b\U00011a9c\U00011c41\U00011c42\U00011ef7\U00011ef8\U00011f43\U00011f44\U00016a6e\U00016a6f\U00016af5"
    "\U00016b37\U00016b38\U00016b44\U00016d6e\U00016d6f\U00016e98\U0001bc9f\U0001da88"
)
FIRST_OTHER_STOP: Final = 0x0589  # after those of ASCII
_WIDE_STOPS: Final = "。！？｡．︒︕︖"
_NOTE_MARKS: Final = re.compile(
    r"(?:\\?\[\[?\^?[\w ,–-]{1,20}\\?\]\]?(?:\([^()\s]{1,200}\))?|<sup\b.{1,200}?</sup>|[¹²³⁰⁴-⁹]){1,8}"
)
_BEFORE_ORDINALS: Final = frozenset("ab am beim bis das dem den der des die ihr im sein seit vom zum zur".split())
_AFTER_ORDINALS: Final = re.compile(r"(?:Januar|Februar|März|Mai|Juni|Juli|Oktober|Dezember|Jahrhundert|Auflage)s?\b")
_CLOSERS: Final = "])}\"'”’»*_」』）】》"
_MOST_CLOSERS: Final = 4
_ABBREVIATIONS: Final = frozenset(
    "mr mrs ms dr prof sr jr st mt vs cf fig figs eq eqs vol pp ch sec approx dept inc ltd corp al resp ph "
    "jan feb apr aug sept oct nov dec gen col lt sgt capt rev gov sen bzw ca nr vgl mio mrd abs aufl ggf inkl "
    "co supp cir ct stat civ crim dist fed reg cal ann const amend para subd ibid assn "
    "рис табл стр см ср ул гг вв им проф акад доц напр гл пер просп обл пос тыс ок англ лат св тов".split()
)
_LONGEST_ABBREVIATION: Final = 10
UNSPACED_RANGES: Final = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef"
UNSPACED_SCRIPT: Final = re.compile(f"[{UNSPACED_RANGES}]")
_JOINER: Final = "\u200d"


def sentence_after(view: str, stop: int, low: int, high: int) -> int:
    """Where the next sentence starts, if the character at `stop` ends one, or else 0."""
    code = ord(view[stop])
    if code < 128:
        if code != ord(".") and code != ord("!") and code != ord("?"):
            return 0
    elif (
        code < FIRST_OTHER_STOP
        or 0x3040 <= code < 0xA4FF
        or not (view[stop] in _SPACED_STOPS or view[stop] in _WIDE_STOPS)
    ):
        return 0
    is_wide = view[stop] in _WIDE_STOPS
    end = stop + 1
    if is_wide and end < high and (view[end] in _WIDE_STOPS or (view[stop] == "．" and view[end].isdigit())):
        return 0
    while end < high and end <= stop + _MOST_CLOSERS and view[end] in _CLOSERS:
        end += 1
    if end < high and view[end] in "[<\\¹²³⁴⁵⁶⁷⁸⁹" and (marks := _NOTE_MARKS.match(view, end, high)):
        end = marks.end() if not is_wide or view[marks.end() - 1] != ")" else end
    start = end
    while start < high and view[start].isspace():
        start += 1
    if is_wide:
        return start
    # A sentence never starts in lower case, which settles most abbreviations in any language.
    if not end < start < high or (view[start].islower() and not 0x10D0 <= ord(view[start]) <= 0x10FF):  # Georgian
        return 0
    return 0 if code == ord(".") and end == stop + 1 and _is_abbreviation(view, low, stop, start) else start


def count_stops(view: str, start: int, end: int) -> int:
    """A quick count of sentences, in which an abbreviation ends one too."""
    text = view[start : end + 1]
    count = 0 if text.isascii() else text.count("。") + text.count("！") + text.count("？")
    for stop in (".", "!", "?", "…"):
        position = text.find(stop)
        while 0 <= position < len(text) - 1:
            count += text[position + 1].isspace()
            position = text.find(stop, position + 1)
    return count


def last_sentence_start(text: str) -> int:
    for position in range(len(text) - 2, -1, -1):
        if 0 < (start := sentence_after(text, position, 0, len(text))) < len(text):
            return start
    return 0


def _is_abbreviation(view: str, low: int, dot: int, following: int) -> bool:
    """Whether a dot is that of "Dr.", "A.", an item's "3." or a German ordinal."""
    end = dot - 1 if dot > low and view[dot - 1] == "\\" else dot
    start = end
    while start > low and end - start <= _LONGEST_ABBREVIATION and view[start - 1].isalnum():
        start -= 1
    word, before = view[start:end], view[max(low, start - 2) : start]
    if before.endswith(("'", "’", "_")):
        return False
    if word.isdigit():
        if not before or before.endswith(("\n", "  ", "> ", "\n ")):
            return True
        article = view[max(low, start - 6) : start].lower().split()[-1:] or [""]
        return len(word) <= 3 and (article[0] in _BEFORE_ORDINALS or _AFTER_ORDINALS.match(view, following) is not None)
    if (
        view[following].isdigit() and len(word) <= 4 and word.istitle() and before.endswith((". ", "."))
    ):  # "F. Supp. 3d"
        return True
    if word in ("No", "no", "Nos", "Art", "art", "Arts", "App", "Ed", "Pub", "Rep"):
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
