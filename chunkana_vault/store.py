"""An index on disk, kept whole across crashes and between processes.

Chroma loses vectors when two processes write, and an open client doesn't see another's changes. So all
access takes one lock, and a client is reopened when the catalog shows that someone else was there.
Chroma's files are touched only while the catalog says `dirty`; whoever finds that set rebuilds them.
"""

import sqlite3
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, TypeVar
from uuid import uuid4
from weakref import WeakValueDictionary, finalize

from chunkana.errors import require
from chunkana_vault.catalog import Catalog, Stamp
from chunkana_vault.errors import VaultError
from chunkana_vault.notes import Note, Row
from chunkana_vault.vectors import DATABASE, MAX_RESULTS, Vectors

Result = TypeVar("Result")


@dataclass(slots=True)
class Change:
    source: str
    stamp: Stamp | None  # None: the note is gone
    note: Note | None  # None: it is gone, or its chunks are as they were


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
                is_damaged = getattr(error, "sqlite_errorcode", 0) & 0xFF in (
                    sqlite3.SQLITE_CORRUPT,
                    sqlite3.SQLITE_NOTADB,
                )
                advice = f"delete {self.folder} and index again" if is_damaged else self._check_disk()
                raise VaultError(f"the index can't be used ({error}); {advice}") from error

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
        is_broken = state.get("dirty") or not (path / DATABASE).exists()
        if is_broken or not self._vectors or any(state.get(name) != self._seen.get(name) for name in watched):
            with self._touching(catalog, "written" if is_broken else "opened"):
                _close(self._vectors)
                self._vectors.append(Vectors(path, empty=bool(is_broken)))
                if is_broken:
                    self._vectors[0].upsert(catalog.all_rows(), lambda row: stored_vector(catalog, row))
                elif self._vectors[0].count() != catalog.count_texts():
                    raise VaultError("Chroma has lost vectors")
        return self._vectors[0]

    def nearest(self, catalog: Catalog, vector: Any, count: int) -> list[tuple[str, bytes, float]]:
        def search() -> list[tuple[str, bytes, float]]:
            found = self.vectors(catalog).search(vector, count)
            # A graph search may miss a few, but not most.
            if len(found) < count and 2 * len(found) < min(count, MAX_RESULTS, catalog.count_texts()):
                raise VaultError("Chroma has lost vectors")
            return found

        return self._with_repair(catalog, search)

    def _with_repair(self, catalog: Catalog, use: Callable[[], Result]) -> Result:
        """If Chroma fails, which it does in many ways, rebuild it from the catalog and try once more."""
        try:
            return use()
        except Exception:
            with catalog.connection:
                catalog.set_state(dirty=True)
        try:
            return use()
        except Exception as error:
            raise VaultError(f"the vectors can't be stored ({error}); {self._check_disk()}") from error

    def _check_disk(self) -> str:
        return f"nothing is lost; see that {self.folder} can be written and its disk has room"

    def repair(self) -> None:
        with self.locked() as catalog:
            if catalog.state().get("dirty") or not (self.folder / "chroma" / DATABASE).exists():
                self._with_repair(catalog, lambda: self.vectors(catalog))

    def apply(self, changes: Sequence[Change], new_vectors: Mapping[bytes, bytes]) -> None:
        with self.locked() as catalog:
            if all(change.stamp and not change.note for change in changes):
                with catalog.connection:
                    for change in changes:
                        catalog.set_stamp(change.source, change.stamp)
                return
            self._with_repair(catalog, lambda: self._write(catalog, changes, new_vectors))

    def _write(self, catalog: Catalog, changes: Sequence[Change], new_vectors: Mapping[bytes, bytes]) -> None:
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
        for change in changes:
            catalog.set_stamp(change.source, change.stamp)
            if change.note or not change.stamp:
                old, rows = catalog.rows(change.source), change.note.rows if change.note else []
                catalog.replace_note(change.source, change.note)
                before, after = {row.digest for row in old}, {row.digest for row in rows}
                fresh += [row for row in rows if row.digest not in before]
                gone += [row for row in old if row.digest not in after]
        catalog.drop_unused_vectors(row.digest for row in gone)
    return gone, fresh


def _close(vectors: list[Vectors]) -> None:
    while vectors:
        vectors.pop().close()
