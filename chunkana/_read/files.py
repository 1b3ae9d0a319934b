"""Reading text files, and finding the Markdown ones in a folder."""

import os
from collections.abc import Callable, Iterator

from chunkana.errors import ParseError

StrPath = str | os.PathLike[str]
MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdx", ".mdown", ".mkd")


def read_text(path: StrPath, encoding: str = "utf-8") -> str:
    """A file's text with its line ends, and any BOM, as they are."""
    with open(path, encoding=encoding, newline="") as file:
        return read_checked(file.read, -1, os.fspath(path), encoding)


def read_checked(read: Callable[[int], object], size: int, name: str, encoding: str | None) -> str:
    """`encoding` is None for a stream that never was bytes."""
    advice = "name its encoding with encoding="
    try:
        text = read(size)
    except UnicodeError as error:
        raise ParseError(f"{name}: not {encoding} text ({getattr(error, 'reason', error)}); {advice}") from error
    if not isinstance(text, str):
        raise TypeError("the stream must be in text mode; wrap it in io.TextIOWrapper(stream, newline='')")
    if encoding and "\0" in text:
        raise ParseError(f"{name}: has NUL characters, so it is binary or not {encoding}; {advice}")
    return text


def markdown_files(folder: StrPath, on_error: Callable[[OSError], None]) -> Iterator[str]:
    """The Markdown files below a folder, in a stable order. Dot folders and linked folders are skipped."""
    for parent, folders, names in os.walk(folder, onerror=on_error):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in sorted(names):
            if name.lower().endswith(MARKDOWN_SUFFIXES) and not name.startswith("."):
                yield os.path.join(parent, name)
