"""Columns in, columns out: the shape that Spark, Hugging Face datasets and other engines map over."""

from collections.abc import Iterable
from typing import Any

from chunkana.config import ChunkConfig
from chunkana.errors import ConfigValidationError
from chunkana.records.maker import RecordMaker
from chunkana.records.sources import Source

BATCH_SCHEMA = {
    "doc_id": "string",
    "chunk_id": "string",
    "chunk_index": "int64",
    "content": "string",
    "context": "string",
    "header_path": "string",
    "h1": "string",
    "h2": "string",
    "h3": "string",
    "anchor": "string",
    "content_type": "string",
    "start_line": "int64",
    "end_line": "int64",
    "start_index": "int64",
    "end_index": "int64",
}
"""The columns of `chunk_batch` with their Arrow types, so that even an empty batch has a schema."""


def chunk_batch(
    ids: Iterable[object], texts: Iterable[str | None], config: ChunkConfig | None = None, **options: Any
) -> dict[str, list[Any]]:
    """One row for each chunk, in the columns of BATCH_SCHEMA. `options` are those of the adapters.

    A null text gives no rows. A row depends only on its document's id and text, not on how documents are batched.
    """
    if "metadata_keys" in options:
        raise ConfigValidationError(
            "metadata_keys can't be chosen for a batch, whose columns are those of BATCH_SCHEMA"
        )
    maker = RecordMaker(config=config, **options) if options else _maker_for(config)
    columns: dict[str, list[Any]] = {name: [] for name in BATCH_SCHEMA}
    for document_id, text in zip(ids, texts, strict=True):
        if text is None:
            continue
        if document_id is None:
            raise ValueError("every text needs an id, since chunk ids are made from it")
        (found,) = maker.split([Source(text, id=str(document_id))])
        for number, leaf in enumerate(found.leaves):
            row = leaf.metadata
            row.update(doc_id=str(document_id), chunk_index=number, content=leaf.text, context=leaf.context)
            for name, column in columns.items():
                column.append(row[name])
    return columns


_recent: list[tuple[ChunkConfig | None, RecordMaker]] = []


def _maker_for(config: ChunkConfig | None) -> RecordMaker:
    """An engine passes the same config for each batch, and setting one up costs more than a small batch."""
    for known, maker in _recent:
        if known is config:
            return maker
    _recent[:] = [(config, maker := RecordMaker(config=config))]
    return maker
