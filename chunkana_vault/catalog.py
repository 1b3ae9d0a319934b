"""The SQLite half of an index: notes, chunks, keywords and a copy of every vector. It is the source of truth."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from chunkana_vault.keywords import TOKENIZER, match_expression, searchable
from chunkana_vault.notes import Row

FORMAT_VERSION = 1
_TABLES = ("notes", "chunks", "vectors", "keywords")
_SCHEMA = (
    "CREATE TABLE notes (source TEXT PRIMARY KEY, signature TEXT, digest BLOB) WITHOUT ROWID",
    f"CREATE TABLE chunks (id INTEGER PRIMARY KEY, {', '.join(Row._fields)}, UNIQUE (source, chunk))",
    "CREATE INDEX chunks_by_digest ON chunks (digest)",
    "CREATE TABLE vectors (digest BLOB PRIMARY KEY, vector BLOB)",
    f'CREATE VIRTUAL TABLE keywords USING fts5 (words, tokenize = "{TOKENIZER}")',
)
_ROW = ", ".join(f"chunks.{name}" for name in Row._fields)


class Stamp(NamedTuple):
    """What a note was when it was indexed."""

    signature: str  # from the file system; empty if that can't be trusted
    digest: bytes


class Catalog:
    """Callers hold the store's lock, and wrap changes in `with catalog.connection`."""

    def __init__(self, path: Path) -> None:
        self.connection = sqlite3.connect(path, check_same_thread=False)
        self._run = self.connection.execute
        self._run("PRAGMA journal_mode = WAL")
        self._run("PRAGMA synchronous = NORMAL")
        self._run("CREATE TABLE IF NOT EXISTS state (name TEXT PRIMARY KEY, value) WITHOUT ROWID")

    def state(self) -> dict[str, Any]:
        return dict(self._run("SELECT name, value FROM state"))

    def set_state(self, **values: object) -> None:
        self.connection.executemany("REPLACE INTO state VALUES (?, ?)", values.items())

    def reset(self, model: str) -> None:
        self._run("DELETE FROM state")  # first, as this opens the transaction that the rest must be in
        for table in _TABLES:
            self._run(f"DROP TABLE IF EXISTS {table}")
        for statement in _SCHEMA:
            self._run(statement)
        self.set_state(format=FORMAT_VERSION, model=model)

    def stamps(self, source: str | None = None) -> dict[str, Stamp]:
        found = (
            self._run("SELECT * FROM notes WHERE source = ?", (source,)) if source else self._run("SELECT * FROM notes")
        )
        return {name: Stamp(signature, digest) for name, signature, digest in found}

    def counts(self) -> tuple[int, int]:
        notes, chunks = self._run("SELECT (SELECT count(*) FROM notes), (SELECT count(*) FROM chunks)").fetchone()
        return notes, chunks

    def rows(self, source: str) -> list[Row]:
        return [Row(*row) for row in self._run(f"SELECT {_ROW} FROM chunks WHERE source = ? ORDER BY chunk", (source,))]

    def row(self, source: str, chunk: int) -> Row:
        return Row(*self._run(f"SELECT {_ROW} FROM chunks WHERE source = ? AND chunk = ?", (source, chunk)).fetchone())

    def all_rows(self) -> Iterator[Row]:
        return (Row(*row) for row in self._run(f"SELECT {_ROW} FROM chunks ORDER BY source, chunk"))

    def samples(self) -> list[Row]:
        """The chunks with the oldest and the newest vector."""
        query = f"SELECT {_ROW} FROM chunks WHERE digest = (SELECT digest FROM vectors ORDER BY rowid %s) LIMIT 1"
        return [Row(*row) for order in ("ASC", "DESC") for row in self._run(query % order)]

    def vector(self, digest: bytes) -> bytes | None:
        found = self._run("SELECT vector FROM vectors WHERE digest = ?", (digest,)).fetchone()
        return found[0] if found else None

    def dimensions(self) -> int | None:
        found = self._run("SELECT length(vector) / 4 FROM vectors LIMIT 1").fetchone()
        return found[0] if found else None

    def add_vectors(self, vectors: Iterable[tuple[bytes, bytes]]) -> None:
        self.connection.executemany("REPLACE INTO vectors VALUES (?, ?)", vectors)

    def drop_unused_vectors(self, digests: Iterable[bytes]) -> None:
        query = "DELETE FROM vectors WHERE digest = :d AND NOT EXISTS (SELECT 1 FROM chunks WHERE digest = :d)"
        self.connection.executemany(query, ({"d": digest} for digest in digests))

    def set_stamp(self, source: str, stamp: Stamp | None) -> None:
        if stamp:
            self._run("REPLACE INTO notes VALUES (?, ?, ?)", (source, *stamp))
        else:
            self._run("DELETE FROM notes WHERE source = ?", (source,))

    def replace_rows(self, source: str, rows: Sequence[Row]) -> None:
        self._run("DELETE FROM keywords WHERE rowid IN (SELECT id FROM chunks WHERE source = ?)", (source,))
        self._run("DELETE FROM chunks WHERE source = ?", (source,))
        for row in rows:
            row_id = self._run(f"INSERT INTO chunks VALUES (NULL{', ?' * len(row)})", row).lastrowid
            self._run("INSERT INTO keywords (rowid, words) VALUES (?, ?)", (row_id, searchable(row.embedded)))

    def search(self, query: str, count: int) -> list[tuple[str, int, float]]:
        """Source, chunk and BM25 score, best first. Ties go by name, so the order of indexing doesn't show."""
        if not (expression := match_expression(query)):
            return []
        # Only the best matches are joined, with some to spare for ties.
        best = "SELECT rowid, -bm25(keywords) AS score FROM keywords WHERE keywords MATCH ? ORDER BY score DESC LIMIT ?"
        return self._run(
            f"SELECT source, chunk, score FROM ({best}) AS best JOIN chunks ON id = best.rowid "
            "ORDER BY score DESC, source, chunk LIMIT ?",
            (expression, count + 100, count),
        ).fetchall()
