"""What the words around a code block say about it."""

import re
from enum import Enum
from typing import Final

from chunkana._scan.blocks import Block

_OUTPUT_LANGUAGES: Final = frozenset(("output", "stdout", "stderr", "result", "log"))
_PLAIN_LANGUAGES: Final = frozenset(("", "text", "txt", "plain", "plaintext", "console"))
_OUTPUT: Final = re.compile(r"(?:outputs?|results?|prints?|displays?|shows?|will see|should see|вывод|результат)\b")
_BEFORE: Final = re.compile(r"(?:before|old|bad|original|instead of|до|было)\b")
_AFTER: Final = re.compile(r"(?:after|new|good|better|fixed|becomes|после|стало)\b")
_CUE_CHARS: Final = 60
_COMMENT_MARKS: Final = ("#", "//", "--", "/*")


class Relation(Enum):
    """The values are those of `code_relationship`."""

    OUTPUT = "code_output"
    BEFORE_AFTER = "before_after"
    SEQUENTIAL = "sequential"


class CodeCues:
    """The options that say which code blocks are related."""

    def __init__(self, max_gap_lines: int, max_gap_chars: int, finds_output: bool, finds_pairs: bool) -> None:
        self.max_gap_lines = max_gap_lines
        self.max_gap_chars = max_gap_chars
        self.finds_output = finds_output
        self.finds_pairs = finds_pairs

    def relation(self, view: str, first: Block, second: Block, low: int) -> Relation | None:
        """How a fence relates to the one before it in the same section, if it does."""
        if second.start - first.end > self.max_gap_chars:
            return None
        if second.line - first.end_line - 1 > self.max_gap_lines:
            return None
        lead_in = _lead_in(view, second, first.end)
        if self.finds_output and _is_output_of(first, second, lead_in):
            return Relation.OUTPUT
        if (
            self.finds_pairs
            and _has(_AFTER, lead_in + _opening_comment(view, second))
            and _has(_BEFORE, _lead_in(view, first, low) + _opening_comment(view, first))
        ):
            return Relation.BEFORE_AFTER
        return Relation.SEQUENTIAL if first.language == second.language else None


def code_role(view: str, fence: Block, low: int, high: int) -> str:
    """What a block is, judged by the prose in `low:high` around it."""
    if fence.language in _OUTPUT_LANGUAGES or (
        fence.language in _PLAIN_LANGUAGES and _has(_OUTPUT, _lead_in(view, fence, low))
    ):
        return "output"
    return "example" if fence.start > low or fence.end < high else "standalone"


def _is_output_of(first: Block, second: Block, lead_in: str) -> bool:
    if second.language in _OUTPUT_LANGUAGES:
        return True
    if not lead_in:
        return second.language in _PLAIN_LANGUAGES and first.language not in _PLAIN_LANGUAGES
    return (second.language != first.language or not first.language) and _has(_OUTPUT, lead_in)


def _has(cue: re.Pattern[str], text: str) -> bool:
    """As a whole word. A pattern that opens with `\\b` would be searched for far more slowly."""
    found = cue.search(text) if text else None
    while found is not None and found.start() and _is_in_word(text[found.start() - 1]):
        found = cue.search(text, found.start() + 1)
    return found is not None


def _is_in_word(character: str) -> bool:
    return character.isalnum() or character == "_"


def _lead_in(view: str, fence: Block, low: int) -> str:
    return view[max(low, fence.start - _CUE_CHARS) : fence.start].strip().lower()


def _opening_comment(view: str, fence: Block) -> str:
    start = fence.head_end + 1
    opening = view[start : min(fence.end, start + 20)]
    return " " + opening.lower() if opening.startswith(_COMMENT_MARKS) else ""
