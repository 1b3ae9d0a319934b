"""The core's own means of reading files and models, for packages that build on it."""

from chunkana._read.files import MARKDOWN_SUFFIXES, StrPath, markdown_files, read_text
from chunkana._read.tokens import HuggingFaceCounter, model_file

__all__ = [
    "MARKDOWN_SUFFIXES",
    "HuggingFaceCounter",
    "StrPath",
    "markdown_files",
    "model_file",
    "read_text",
]
