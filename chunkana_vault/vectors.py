"""The Chroma half of an index. It can always be rebuilt from the catalog."""

import shutil
import sqlite3
from collections.abc import Callable, Iterable
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any

from chunkana.errors import require
from chunkana_vault.notes import Row

COLLECTION = "notes"
DATABASE = "chroma.sqlite3"
_BATCH = 2000  # Chroma refuses more than about 5,000 at once
MAX_RESULTS = 5000


class Vectors:
    def __init__(self, path: Path, *, empty: bool) -> None:
        chromadb = require("chromadb", "vault")
        if empty and path.exists():
            shutil.rmtree(path)
        elif not empty:
            _check_database(path / DATABASE)
        self._client = chromadb.PersistentClient(path, chromadb.Settings(anonymized_telemetry=False))
        try:
            self._collection = self._client.get_or_create_collection(
                COLLECTION, configuration={"hnsw": {"space": "cosine"}}, embedding_function=None
            )
        except Exception:
            self.close()
            raise

    def close(self) -> None:
        self._client.close()

    def count(self) -> int:
        return int(self._collection.count())

    def upsert(self, rows: Iterable[Row], vector_of: Callable[[Row], Any]) -> None:
        rows = iter(rows)
        while batch := {_id(row): row for row in islice(rows, _BATCH)}:
            self._collection.upsert(ids=list(batch), embeddings=[vector_of(row) for row in batch.values()])

    def delete(self, rows: list[Row]) -> None:
        for start in range(0, len(rows), _BATCH):
            self._collection.delete(list({_id(row) for row in rows[start : start + _BATCH]}))

    def search(self, vector: Any, count: int) -> list[tuple[str, bytes, float]]:
        """Source, digest and cosine similarity, best first."""
        found = self._collection.query([vector], n_results=min(count, MAX_RESULTS), include=["distances"])
        places = (name.rpartition("#") for name in found["ids"][0])
        distances = found["distances"][0]
        return [
            (source, bytes.fromhex(digest), 1 - far) for (source, _, digest), far in zip(places, distances, strict=True)
        ]


def _check_database(path: Path) -> None:
    """Chroma would make a lost one anew, and after a damaged one it can't open that folder again in this process."""
    with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as connection:
        connection.execute("SELECT count(*) FROM collections, tenants, migrations").fetchone()


def _id(row: Row) -> str:
    """It doesn't depend on the chunk's place, so an insertion above changes nothing here."""
    return f"{row.source}#{row.digest.hex()}"
