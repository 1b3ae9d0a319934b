"""Chunkana as a LangChain text splitter."""

from chunkana import NO_ID
from chunkana.errors import require

require("langchain_text_splitters", "langchain")

from chunkana_langchain.compressor import ChunkanaCompressor  # noqa: E402
from chunkana_langchain.splitter import ChunkanaTextSplitter  # noqa: E402

__all__ = ["NO_ID", "ChunkanaCompressor", "ChunkanaTextSplitter"]
