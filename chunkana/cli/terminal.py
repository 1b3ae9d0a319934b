"""What both commands need to write users' text to a terminal or a pipe."""

import io
import json
import os
import re
import sys
from collections.abc import Callable

# Control characters but newline, and the marks that reorder or break lines.
_UNSAFE = re.compile("[\0-\t\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_UNSAFE_IN_JSON = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """One line in which no character can act on a terminal."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text).replace("\n", "\\n")


def to_json(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False)
    if text.isprintable():
        return text
    return _UNSAFE_IN_JSON.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def display_name(path: str | os.PathLike[str]) -> str:
    """A path or an argument as its UTF-8 text, whatever the locale."""
    return os.fsencode(path).decode(errors="replace")


def run_command(command: Callable[[], int]) -> int:
    """Run a command with UTF-8 output, and end quietly on Ctrl-C or a closed pipe."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        status = command()
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the flush at exit fails again
        return 0
    except KeyboardInterrupt:
        return 130
    return status
