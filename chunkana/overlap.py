"""The edges of a chunk that its neighbours carry as overlap."""

from chunkana.syntax.prose import UNSPACED_SCRIPT, character_start


def head(text: str, size: int) -> str:
    """At most `size` characters from the start, ending with a whole word."""
    if size >= len(text) or (following := text[size]).isspace():
        return text[:size].rstrip()
    if following >= "\u0e00" and UNSPACED_SCRIPT.match(following):
        return text[: character_start(text, 0, size)].rstrip()
    words = text[: size + 1].rsplit(None, 1)
    return words[0] if len(words) == 2 else ""


def tail(text: str, size: int) -> str:
    """At most `size` characters from the end, starting with a whole word."""
    start = len(text) - size
    if start <= 0 or (previous := text[start - 1]).isspace():
        return text[-size:].lstrip()
    if previous >= "\u0e00" and UNSPACED_SCRIPT.match(previous):
        while start < len(text) and character_start(text, start - 1, start) < start:
            start += 1
        return text[start:].lstrip()
    words = text[start - 1 :].split(None, 1)
    return words[1] if len(words) == 2 else ""
