"""One run of the indexer: from the notes that changed to batches for the store."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import Any

from chunkana import ParseError
from chunkana.cli.terminal import printable
from chunkana.tools import read_text
from chunkana_vault import folder
from chunkana_vault.catalog import Stamp
from chunkana_vault.notes import NoteReader
from chunkana_vault.store import Change, Store

log = logging.getLogger("chunkana_vault")
_BATCH_CHUNKS = 256


@dataclass
class IndexReport:
    """What a run of indexing did."""

    notes: int = 0  # in the index now
    chunks: int = 0
    embedded: int = 0  # texts embedded by this run
    removed: int = 0  # notes
    errors: dict[str, str] = field(default_factory=dict)  # what could not be read, and why


@dataclass
class IndexRun:
    root: Path
    store: Store
    reader: NoteReader
    embed: Callable[[list[str]], Any]
    stamps: Mapping[str, Stamp]
    report: IndexReport

    def update(self, notes: Iterable[tuple[str, str]], gone: list[str]) -> IndexReport:
        """`notes` has each source and its path."""
        batch: list[Change] = []
        size, report = 0, self.report
        for change in self._changes(notes):
            batch.append(change)
            if (size := size + 1 + (len(change.note.rows) if change.note else 0)) >= _BATCH_CHUNKS:
                self._commit(batch)
                batch, size = [], 0
        # Removals come last, so that a moved note still finds its vectors.
        self._commit([*batch, *(Change(source, None, None) for source in gone)])
        for source, reason in report.errors.items():
            log.warning("%s: %s", printable(source), printable(reason))
        with self.store.locked() as catalog:
            report.notes, report.chunks = catalog.counts()
        return report

    def _changes(self, notes: Iterable[tuple[str, str]]) -> Iterator[Change]:
        """A note that can't be read keeps its chunks."""
        for source, path in notes:
            try:
                change = self._change(source, path)
            except OSError as error:
                self.report.errors[source] = error.strerror or str(error)
            except ParseError:
                self.report.errors[source] = "not UTF-8 text, or has NUL characters; save it in that encoding"
            else:
                yield from [change] if change else []

    def _change(self, source: str, path: str) -> Change | None:
        """A stamp covers what made the chunks too, so a new chunker reaches every note."""
        old, signature, maker = self.stamps.get(source), folder.signature(self.root, path), self.reader.fingerprint
        if signature is None:
            return Change(source, None, None) if old else None
        signature = signature and f"{signature} {maker}"
        if old and signature and signature == old.signature:
            return None
        text = read_text(path)
        stamp = Stamp(signature, sha256((maker + text).encode()).digest())
        return Change(source, stamp, None if old and old.digest == stamp.digest else self.reader.read(source, text))

    def _commit(self, changes: Sequence[Change]) -> None:
        with self.store.locked() as catalog:
            rows = (row for change in changes if change.note for row in change.note.rows)
            missing = {row.digest: row.embedded for row in rows if catalog.vector(row.digest) is None}
        vectors = self.embed(list(missing.values())) if missing else []  # the slow part, so searches may go on
        self.store.apply(changes, {digest: vector.tobytes() for digest, vector in zip(missing, vectors, strict=True)})
        self.report.embedded += len(missing)
        self.report.removed += sum(change.stamp is None for change in changes)
