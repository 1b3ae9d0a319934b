"""An index on disk, kept whole across crashes and between processes.

Chroma loses vectors when two processes write, and an open client doesn't see another's changes. So all
access takes one lock, and a client is reopened when the catalog shows that someone else was there.
Chroma's files are touched only while the catalog says `dirty`; whoever finds that set rebuilds them.
"""

import sqlite3
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar
from uuid import uuid4
from weakref import WeakValueDictionary, finalize

from chunkana.errors import require
from chunkana_vault.catalog import Catalog, Stamp
from chunkana_vault.errors import VaultError
from chunkana_vault.notes import Row
from chunkana_vault.vectors import Vectors, stored_metadata


@dataclass(slots=True)
class Change:
    source: str
    stamp: Stamp | None  # None: the note is gone
    rows: Sequence[Row] | None  # None: its text is as it was


class Store:
    """There is one for each folder in a process, because Chroma shares its client by path."""

    _open: ClassVar[WeakValueDictionary[Path, "Store"]] = WeakValueDictionary()
    _opening = threading.Lock()

    @classmethod
    def at(cls, folder: Path) -> "Store":
        with cls._opening:
            store = cls._open[folder] = cls._open.get(folder) or cls(folder)
            return store

    def __init__(self, folder: Path) -> None:
        file_lock = require("filelock", "vault").FileLock
        self.folder = folder
        self._path = folder / "catalog.sqlite3"
        self._lock, self._writer_lock = file_lock(folder / "store.lock"), file_lock(folder / "writer.lock")
        self._thread_lock = threading.RLock()
        self._catalog: tuple[Catalog, int] | None = None  # with its file's inode
        self._vectors: list[Vectors] = []  # none or one; a list, so that the finalizer sees which
        self._seen: dict[str, Any] = {}
        finalize(self, _close, self._vectors)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """One indexer at a time. Searches go on between its batches."""
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # it holds the notes' text
        with self._writer_lock:
            yield

    @contextmanager
    def locked(self) -> Iterator[Catalog]:
        with self._thread_lock, self._lock:
            try:
                if not (self._catalog and self.exists() and self._path.stat().st_ino == self._catalog[1]):
                    self._catalog = Catalog(self._path), self._path.stat().st_ino
                yield self._catalog[0]
            except sqlite3.DatabaseError as error:
                raise VaultError(f"the index can't be used ({error}); delete {self.folder} and index again") from error

    def exists(self) -> bool:
        return self._path.exists()

    def reset(self, model: str) -> None:
        with self.locked() as catalog, catalog.connection:
            catalog.reset(model)
            catalog.set_state(dirty=True)

    def vectors(self, catalog: Catalog, *, to_write: bool = False) -> Vectors:
        """An up-to-date client. Opening can write too, so a writer also minds who else has opened one."""
        state, path = catalog.state(), self.folder / "chroma"
        watched = ("written", "opened") if to_write else ("written",)
        is_broken = state.get("dirty") or not path.exists()
        if is_broken or not self._vectors or any(state.get(name) != self._seen.get(name) for name in watched):
            with self._touching(catalog, "written" if is_broken else "opened"):
                _close(self._vectors)
                self._vectors.append(Vectors(path, empty=bool(is_broken)))
                if is_broken:
                    self._vectors[0].upsert(catalog.all_rows(), lambda row: stored_vector(catalog, row))
        return self._vectors[0]

    def repair(self) -> None:
        with self.locked() as catalog:
            if catalog.state().get("dirty") or not (self.folder / "chroma").exists():
                self.vectors(catalog)

    def apply(self, changes: Sequence[Change], new_vectors: Mapping[bytes, bytes]) -> None:
        with self.locked() as catalog:
            if all(change.rows is None for change in changes):
                with catalog.connection:
                    for change in changes:
                        catalog.set_stamp(change.source, change.stamp)
                return
            vectors = self.vectors(catalog, to_write=True)
            with self._touching(catalog, "written"):
                gone, fresh = _record(catalog, changes, new_vectors)
                vectors.delete(gone)
                vectors.upsert(fresh, lambda row: stored_vector(catalog, row))

    @contextmanager
    def _touching(self, catalog: Catalog, event: str) -> Iterator[None]:
        with catalog.connection:
            catalog.set_state(dirty=True)
        yield
        with catalog.connection:
            catalog.set_state(dirty=False, **{event: uuid4().hex})
        self._seen = catalog.state()


def stored_vector(catalog: Catalog, row: Row) -> Any:
    return require("numpy", "vault").frombuffer(catalog.vector(row.digest), dtype="<f4")


def _record(
    catalog: Catalog, changes: Sequence[Change], new_vectors: Mapping[bytes, bytes]
) -> tuple[list[Row], list[Row]]:
    """Change the catalog in one transaction. Return the rows that Chroma must drop, and those it must take."""
    gone: list[Row] = []
    fresh: list[Row] = []
    with catalog.connection:
        catalog.add_vectors(new_vectors.items())
        replaced = []
        for change in changes:
            catalog.set_stamp(change.source, change.stamp)
            if change.rows is not None:
                old = catalog.rows(change.source)
                catalog.replace_rows(change.source, change.rows)
                same = {(row.digest, *stored_metadata(row).values()) for row in old}
                fresh += [row for row in change.rows if (row.digest, *stored_metadata(row).values()) not in same]
                gone += old[len(change.rows) :]
                replaced += [row.digest for row in old]
        catalog.drop_unused_vectors(replaced)
    return gone, fresh


def _close(vectors: list[Vectors]) -> None:
    while vectors:
        vectors.pop().close()
