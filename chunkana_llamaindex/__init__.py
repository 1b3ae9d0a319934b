"""Chunkana as a LlamaIndex node parser."""

from chunkana import NO_ID
from chunkana.errors import require

require("llama_index.core", "llamaindex")

from chunkana_llamaindex.parser import ChunkanaNodeParser  # noqa: E402
from chunkana_llamaindex.postprocessor import ChunkanaPostprocessor  # noqa: E402

__all__ = ["NO_ID", "ChunkanaNodeParser", "ChunkanaPostprocessor"]
