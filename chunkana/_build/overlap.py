"""The edges of a chunk that its neighbours carry as overlap."""

from chunkana._scan.prose import character_start, is_unspaced
from chunkana._scan.text import skip_space, trim


def head(text: str, size: int) -> str:
    """At most `size` characters from the start, ending with a whole word."""
    if size >= len(text):
        return text
    end = size
    if is_unspaced(text, end):
        end = character_start(text, 0, end)
    else:
        while end > 0 and not text[end].isspace():
            end -= 1
    return text[: trim(text, end)]


def tail(text: str, size: int) -> str:
    """At most `size` characters from the end, starting with a whole word."""
    start = max(0, len(text) - size)
    if start and is_unspaced(text, start - 1):
        while start < len(text) and character_start(text, start - 1, start) < start:
            start += 1
    else:
        while 0 < start < len(text) and not text[start - 1].isspace():
            start += 1
    return text[skip_space(text, start) :]
