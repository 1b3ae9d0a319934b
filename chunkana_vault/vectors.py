"""The Chroma half of an index. It can always be rebuilt from the catalog."""

import shutil
from collections.abc import Callable, Iterable
from itertools import islice
from pathlib import Path
from typing import Any

from chunkana.errors import require
from chunkana_vault.notes import Row

COLLECTION = "notes"
_BATCH = 2000  # Chroma refuses more than about 5,000 at once
_MAX_RESULTS = 5000


class Vectors:
    def __init__(self, path: Path, *, empty: bool) -> None:
        chromadb = require("chromadb", "vault")
        if empty and path.exists():
            shutil.rmtree(path)
        self._client = chromadb.PersistentClient(path, chromadb.Settings(anonymized_telemetry=False))
        self._collection = self._client.get_or_create_collection(
            COLLECTION, configuration={"hnsw": {"space": "cosine"}}, embedding_function=None
        )

    def close(self) -> None:
        self._client.close()

    def upsert(self, rows: Iterable[Row], vector_of: Callable[[Row], Any]) -> None:
        rows = iter(rows)
        while batch := list(islice(rows, _BATCH)):
            self._collection.upsert(
                ids=[_id(row) for row in batch],
                embeddings=[vector_of(row) for row in batch],
                metadatas=[stored_metadata(row) for row in batch],
            )

    def delete(self, rows: list[Row]) -> None:
        for start in range(0, len(rows), _BATCH):
            self._collection.delete([_id(row) for row in rows[start : start + _BATCH]])

    def search(self, vector: Any, count: int) -> list[tuple[str, int, float]]:
        """Source, chunk and cosine similarity, best first."""
        found = self._collection.query([vector], n_results=min(count, _MAX_RESULTS), include=["distances"])
        places = (name.rpartition("#") for name in found["ids"][0])
        return [
            (source, int(chunk), 1 - far) for (source, _, chunk), far in zip(places, found["distances"][0], strict=True)
        ]


def stored_metadata(row: Row) -> dict[str, str | int]:
    return {"source": row.source, "chunk": row.chunk, "heading": row.heading, "chunk_type": row.chunk_type}


def _id(row: Row) -> str:
    return f"{row.source}#{row.chunk}"
