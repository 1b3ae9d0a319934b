"""The core's own means of reading files, models and Markdown, for packages that build on it."""

from chunkana._read.files import MARKDOWN_SUFFIXES, StrPath, markdown_files, read_text
from chunkana._read.tokens import HuggingFaceCounter, model_file
from chunkana._scan.masking import prose_only

__all__ = [
    "MARKDOWN_SUFFIXES",
    "HuggingFaceCounter",
    "StrPath",
    "markdown_files",
    "model_file",
    "prose_only",
    "read_text",
]
