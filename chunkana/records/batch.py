"""Columns in, columns out: the shape that Spark, Hugging Face datasets and other engines map over."""

from collections.abc import Iterable
from typing import Any

from chunkana._build.rendering import context_of
from chunkana.chunker import MarkdownChunker
from chunkana.config import ChunkConfig
from chunkana.records.identity import Ids

# Each column with its Arrow type, so that even an empty batch has a schema.
BATCH_SCHEMA = {
    "doc_id": "string",
    "chunk_id": "string",
    "chunk_index": "int64",
    "content": "string",
    "context": "string",
    "header_path": "string",
    "content_type": "string",
    "start_line": "int64",
    "end_line": "int64",
    "start_index": "int64",
    "end_index": "int64",
}


def chunk_batch(
    ids: Iterable[object], texts: Iterable[str | None], config: ChunkConfig | None = None
) -> dict[str, list[Any]]:
    """One row for each chunk, in the columns of BATCH_SCHEMA. A null text gives no rows.

    A row depends only on its document's id and text, not on how documents are batched.
    """
    chunker = MarkdownChunker(config)
    columns: dict[str, list[Any]] = {name: [] for name in BATCH_SCHEMA}
    for document_id, text in zip(ids, texts, strict=True):
        if text is None:
            continue
        if document_id is None:
            raise ValueError("every text needs an id, since chunk ids are made from it")
        new_id = Ids().for_document(str(document_id))
        for chunk in chunker.chunk(text):
            row = {
                **chunk.metadata,
                "doc_id": str(document_id),
                "chunk_id": new_id(chunk.metadata["header_path_list"], chunk.content),
                "content": chunk.content,
                "context": context_of(chunk, None).text(),
                "start_line": chunk.start_line,
                "end_line": chunk.end_line,
            }
            for name, column in columns.items():
                column.append(row[name])
    return columns
