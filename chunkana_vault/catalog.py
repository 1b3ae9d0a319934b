"""The SQLite half of an index: notes, chunks, keywords and a copy of every vector. It is the source of truth."""

import json
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from chunkana_vault.keywords import TOKENIZER, match_expression, name_key, searchable
from chunkana_vault.notes import Note, Row
from chunkana_vault.obsidian import link_targets

FORMAT_VERSION = 2
_TABLES = ("notes", "chunks", "vectors", "keywords", "labels")
_KEYWORD_SCHEMA = (
    f'CREATE VIRTUAL TABLE keywords USING fts5 (words, names, targets, tokenize = "{TOKENIZER}")',
    "CREATE TABLE labels (source TEXT, is_tag, label TEXT, PRIMARY KEY (source, is_tag, label)) WITHOUT ROWID",
    "CREATE INDEX labels_by_text ON labels (is_tag, label)",
)
_SCHEMA = (
    "CREATE TABLE notes (source TEXT PRIMARY KEY, signature TEXT, digest BLOB) WITHOUT ROWID",
    f"CREATE TABLE chunks (id INTEGER PRIMARY KEY, {', '.join(Row._fields)}, UNIQUE (source, chunk))",
    "CREATE INDEX chunks_by_digest ON chunks (digest)",
    "CREATE TABLE vectors (digest BLOB PRIMARY KEY, vector BLOB)",
    *_KEYWORD_SCHEMA,
)
_SCORE = "-bm25(keywords, 1, 4, 0.2)"  # the weights of words, of names and tags, and of link targets
_IN_SOURCES = "source IN (SELECT value FROM json_each(?))"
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
        if self.state().get("format") == 1:
            with self.connection:
                self._upgrade_from_format_1()

    def _upgrade_from_format_1(self) -> None:
        """Nothing is embedded. Aliases, tags and offsets come when the notes are next indexed."""
        self.set_state(format=FORMAT_VERSION, dirty=True)  # first, as this opens the transaction
        self._run("ALTER TABLE chunks ADD COLUMN place DEFAULT '{}'")
        self._run("DROP TABLE keywords")
        for statement in _KEYWORD_SCHEMA:
            self._run(statement)
        for source in self.stamps():
            rows = self.rows(source)
            self.replace_note(
                source, Note(rows, [PurePosixPath(source).stem], [], [link_targets(row.content) for row in rows])
            )

    def state(self) -> dict[str, Any]:
        return dict(self._run("SELECT name, value FROM state"))

    def set_state(self, **values: object) -> None:
        self.connection.executemany("REPLACE INTO state VALUES (?, ?)", values.items())

    def reset(self, model: str) -> None:
        self._run("DELETE FROM state WHERE name != 'ignore'")  # first, as this opens the transaction for the rest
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

    def replace_note(self, source: str, note: Note | None) -> None:
        self._run("DELETE FROM keywords WHERE rowid IN (SELECT id FROM chunks WHERE source = ?)", (source,))
        self._run("DELETE FROM chunks WHERE source = ?", (source,))
        self._run("DELETE FROM labels WHERE source = ?", (source,))
        if note is None:
            return
        labels = {(source, False, name_key(name)) for name in note.names} | {(source, True, tag) for tag in note.tags}
        self.connection.executemany("INSERT INTO labels VALUES (?, ?, ?)", labels)
        for row, targets in zip(note.rows, note.targets, strict=True):
            row_id = self._run(f"INSERT INTO chunks VALUES (NULL{', ?' * len(row)})", row).lastrowid
            names = "" if row.chunk else " ".join((*note.names, *note.tags))
            columns = map(searchable, (row.embedded, names, targets))
            self._run("INSERT INTO keywords (rowid, words, names, targets) VALUES (?, ?, ?, ?)", (row_id, *columns))

    def notes_named(self, name: str) -> list[str]:
        query = "SELECT source FROM labels JOIN chunks USING (source) WHERE is_tag = 0 AND label = ? AND chunk = 0"
        return sorted(source for (source,) in self._run(query, (name_key(name) or None,)))

    def sources(self, prefix: str, tags: Sequence[str]) -> set[str]:
        """The notes below a folder that have each tag, or one nested in it."""
        found = {name for (name,) in self._run("SELECT source FROM notes") if name.startswith(prefix)}
        for tag in tags:
            query = "SELECT source FROM labels WHERE is_tag = 1 AND instr(label || '/', ?) = 1"
            found &= {name for (name,) in self._run(query, (tag + "/",))}
        return found

    def chunks_with(self, source: str, digest: bytes) -> list[int]:
        query = "SELECT chunk FROM chunks INDEXED BY chunks_by_digest WHERE digest = ? AND source = ? ORDER BY chunk"
        return [chunk for (chunk,) in self._run(query, (digest, source))]

    def count_texts(self) -> int:
        """A text that one note has twice counts once."""
        return int(self._run("SELECT count(*) FROM (SELECT DISTINCT source, digest FROM chunks)").fetchone()[0])

    def vectors_in(self, sources: Collection[str]) -> list[tuple[str, int, bytes]]:
        query = (
            f"SELECT source, chunk, vector FROM chunks JOIN vectors USING (digest) WHERE {_IN_SOURCES} ORDER BY 1, 2"
        )
        return self._run(query, (json.dumps(list(sources)),)).fetchall()

    def search(self, query: str, count: int, sources: Collection[str] | None) -> list[tuple[str, int, float]]:
        """Source, chunk and BM25 score, best first. Ties go by name, so the order of indexing doesn't show."""
        if not (expression := match_expression(query, self._matches)):
            return []
        among = "" if sources is None else f"AND +rowid IN (SELECT id FROM chunks WHERE {_IN_SOURCES})"
        # Only the best matches are joined, with some to spare for ties.
        best = (
            f"SELECT rowid, {_SCORE} AS score FROM keywords WHERE keywords MATCH ? {among} ORDER BY score DESC LIMIT ?"
        )
        return self._run(
            f"SELECT source, chunk, score FROM ({best}) AS best JOIN chunks ON id = best.rowid "
            "ORDER BY score DESC, source, chunk LIMIT ?",
            (expression, *([] if sources is None else [json.dumps(list(sources))]), count + 100, count),
        ).fetchall()

    def _matches(self, expression: str) -> bool:
        return bool(self._run("SELECT 1 FROM keywords WHERE keywords MATCH ? LIMIT 1", (expression,)).fetchone())
