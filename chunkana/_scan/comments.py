"""Obsidian's `%%` comments. The same marks are an operator in R and an escape in format strings."""

import re
from typing import Final

from chunkana._scan.text import ends_line, follows_word

_BETWEEN_OPERANDS: Final = re.compile(r"(?:(?<=\d )|(?<=\b\w ))%% (?:\d|\w\b)")
_BLANK_LINE: Final = re.compile(r"\n[ \t>]*+\n")


def opens_comment(view: str, start: int) -> bool:
    if not view.startswith("%%", start) or view.startswith("%%%", start) or follows_word(view, start):
        return False
    if start > 0 and view[start - 1] in "%\\\"'":
        return False
    return _BETWEEN_OPERANDS.match(view, start) is None


def closes_comment(view: str, start: int, closer: int) -> bool:
    """Whether the next `%%` after the opener at `start` closes it. A wrong guess would hide text."""
    if view[closer - 1].isdigit() and view[start + 2].isspace():  # "write %% to get 50%%"
        return False
    if view.count("```", start, closer) % 2:  # it stands in code, such as a Mermaid diagram
        return False
    if ends_line(view, closer + 2):
        return True
    is_tight = not view[closer - 1].isspace() or not view[closer + 2].isalnum()  # not "%%time and %%bash"
    return is_tight and _BLANK_LINE.search(view, start, closer) is None
