"""Index and search an Obsidian vault, or any folder of Markdown notes."""

from chunkana_vault.embedding import Embedder, OnnxEmbedder
from chunkana_vault.errors import IndexMismatchError, VaultError
from chunkana_vault.indexing import IndexReport
from chunkana_vault.notes import NoteChunk, chunk_note
from chunkana_vault.vault import Hit, Vault

__all__ = [
    "Embedder",
    "Hit",
    "IndexMismatchError",
    "IndexReport",
    "NoteChunk",
    "OnnxEmbedder",
    "Vault",
    "VaultError",
    "chunk_note",
]
