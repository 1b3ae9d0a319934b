"""The errors that Chunkana raises. No text is invalid Markdown, so none is about syntax."""

from importlib import import_module
from typing import Any


class ChunkanaError(Exception):
    """Base of every error that Chunkana raises."""


class ConfigValidationError(ChunkanaError, ValueError):
    """An option is unknown or outside its range."""


class ChunkValidationError(ChunkanaError, ValueError):
    """A chunk's fields are missing or contradict each other."""


class ParseError(ChunkanaError):
    """A file can't be decoded, front matter can't be read, or input is past a stated limit."""


class MissingExtraError(ChunkanaError, ImportError):
    """A feature needs an optional dependency that is not installed."""


def require(module: str, extra: str) -> Any:
    """Import an optional dependency, or say which extra provides it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"{error.name} is not installed. Install the extra chunkana[{extra}]: "
            f'run pip install ".[{extra}]" in a checkout of Chunkana.'
        ) from error
