"""Moving through plain text: white space, lines and runs of one character."""

from typing import Final

from chunkana._native import i64

# As numbers, since the compiler doesn't take a call of `ord` for a constant here.
TAB: Final = 0x09
NEWLINE: Final = 0x0A
FORM_FEED: Final = 0x0C
SPACE: Final = 0x20
ZERO: Final = 0x30
NINE: Final = 0x39


def unify_line_ends(text: str) -> str:
    """The text with every line end spelt as LF. A CRLF becomes a space and LF, so no position moves."""
    return text.replace("\r\n", " \n").replace("\r", "\n") if "\r" in text else text


def trim(view: str, end: i64) -> i64:
    """Move `end` back over white space."""
    while end > 0 and view[end - 1].isspace():
        end -= 1
    return end


def skip_space(view: str, position: i64) -> i64:
    size: i64 = len(view)
    while position < size:
        code: i64 = ord(view[position])
        if SPACE < code < 128 or (code != NEWLINE and not view[position].isspace()):
            break
        position += 1
    return position


def next_start(view: str, position: i64, max_indent: i64) -> i64:
    """Where the text goes on after `position`: at a line's start, unless it is indented too far."""
    start = skip_space(view, position)
    if start == len(view) or start == 0 or view[start - 1] == "\n":
        return start
    line = view.rfind("\n", max(0, position - 1), start) + 1
    return line if line and start - line <= max_indent else start


def line_end(view: str, position: i64) -> i64:
    end = view.find("\n", position)
    return end if end >= 0 else len(view)


def ends_line(view: str, position: i64) -> bool:
    """Whether only spaces follow `position` on its line."""
    size: i64 = len(view)
    while position < size and (view[position] == " " or view[position] == "\t"):
        position += 1
    return position == size or view[position] == "\n"


def run_end(view: str, start: i64, stop: i64) -> i64:
    """The end of the run of equal characters at `start`."""
    code, end = ord(view[start]), start + 1
    while end < stop and ord(view[end]) == code:
        end += 1
    return end


def follows_word(view: str, position: i64) -> bool:
    """Whether an ASCII letter or digit stands right before `position`, as in code or a number."""
    return position > 0 and ord(view[position - 1]) < 128 and view[position - 1].isalnum()
