"""The edges of a chunk that its neighbours carry as overlap."""

from chunkana._scan.prose import character_start, is_unspaced


def opening(text: str, size: int) -> str:
    """At most `size` characters from the start, ending with a whole word."""
    if size >= len(text):
        return text
    if text[size].isspace():
        return text[:size].rstrip()
    if is_unspaced(text, size):
        return text[: character_start(text, 0, size)].rstrip()
    words = text[: size + 1].rsplit(None, 1)
    return words[0] if len(words) > 1 else ""


def tail(text: str, size: int) -> str:
    """At most `size` characters from the end, starting with a whole word."""
    start = len(text) - size
    if start <= 0:
        return text.lstrip()
    if is_unspaced(text, start - 1):
        while start < len(text) and character_start(text, start - 1, start) < start:
            start += 1
    elif not text[start - 1].isspace():
        words = text[start - 1 :].split(None, 1)
        return words[1] if len(words) > 1 else ""
    return text[start:].lstrip()
