"""The edges of a chunk that its neighbours carry as overlap."""

from chunkana._native import i64
from chunkana._scan.prose import character_start, is_unspaced
from chunkana._scan.text import skip_space, trim


def opening(text: str, size: i64) -> str:
    """At most `size` characters from the start, ending with a whole word."""
    if size >= len(text):
        return text
    end = size
    if is_unspaced(text, end) and not text[end].isspace():
        end = character_start(text, 0, end)
    else:
        while end > 0 and not text[end].isspace():
            end -= 1
    return text[: trim(text, end)]


def tail(text: str, size: i64) -> str:
    """At most `size` characters from the end, starting with a whole word."""
    end: i64 = len(text)
    start = end - size
    if start <= 0:
        return text.lstrip()
    if is_unspaced(text, start - 1):
        while start < end and character_start(text, start - 1, start) < start:
            start += 1
    else:
        while start < end and not text[start - 1].isspace():
            start += 1
    return text[skip_space(text, start) :]
