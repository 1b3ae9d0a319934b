"""Where sentences, words and characters begin, in any script."""

import re
import unicodedata

_CLOSERS = r"""[\])}"'”’»*_」』）】》]{0,4}+"""
# A sentence never starts in lower case, which settles most abbreviations in any language.
SENTENCE_BREAK = rf"(?:[.!?…؟।]{_CLOSERS}\s++(?![a-zа-яё])|[。！？｡](?![。！？｡]){_CLOSERS}\s*+)"
# One character for each sentence, so that counts over neighbouring ranges add up.
SENTENCE_END = re.compile(r"\s(?<=[.!?…]\s)|[。！？]")

_ABBREVIATION = re.compile(
    r"""(?:(?<![\w'’])(?:[^\W\d_]
        | (?i:mr|mrs|ms|dr|prof|sr|jr|st|mt|vs|cf|fig|figs|eq|eqs|vol|pp|ch|sec|approx|dept|inc|ltd|corp|al|resp|ph
            | jan|feb|apr|aug|sept|oct|nov|dec|gen|col|lt|sgt|capt|rev|gov|sen|bzw|ca|nr|vgl
            | рис|табл|стр|см|ср|ул|гг|вв|им|проф|акад|доц|напр|гл|пер|просп|обл|пос|тыс|ок|англ|лат|св|тов))
      | (?<!\w)[Nn]o(?=\\?\.\ \d)
      | (?:^|(?<=[ ]{2})|(?<=>[ ]))[ ]?\d{1,9}
    )\\?\.\s*+\d?\Z""",
    re.VERBOSE | re.MULTILINE,
)
UNSPACED_SCRIPT = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef]")
_JOINER = "\u200d"


def follows_abbreviation(view: str, low: int, position: int) -> bool:
    """Whether the sentence break that ends at `position` is really the dot of "Dr.", "A." or "3."."""
    stop = position + view[position : position + 1].isdigit()
    return bool(_ABBREVIATION.search(view, max(low, position - 16), stop))


def character_start(text: str, low: int, position: int) -> int:
    """Move `position` back to the start of its combining sequence, or to `low`."""
    while position > low and (_extends(text[position]) or text[position - 1] == _JOINER):
        position -= 1
    flags = position
    while flags > low and _is_regional(text[flags]) and _is_regional(text[flags - 1]):
        flags -= 1
    return position - (position - flags) % 2


def _extends(character: str) -> bool:
    return character >= "\u0300" and (
        unicodedata.category(character)[0] == "M"
        or character in (_JOINER, "\u200c")
        or "\u1160" <= character <= "\u11ff"  # Hangul vowels and finals
        or "\U0001f3fb" <= character <= "\U0001f3ff"  # skin tones
        or "\U000e0020" <= character <= "\U000e007f"  # tags of subdivision flags
    )


def _is_regional(character: str) -> bool:
    return "\U0001f1e6" <= character <= "\U0001f1ff"
