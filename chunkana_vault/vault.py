"""Indexing and searching a folder of notes."""

import logging
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any, TypedDict

from chunkana import ParseError
from chunkana.cli.terminal import display_name, printable
from chunkana.errors import require
from chunkana.records import RecordMaker
from chunkana.tools import StrPath, read_text
from chunkana_vault import folder
from chunkana_vault.catalog import FORMAT_VERSION, Catalog, Stamp
from chunkana_vault.embedding import Embedder, OnnxEmbedder, name_of
from chunkana_vault.errors import IndexMismatchError, VaultError
from chunkana_vault.notes import note_rows, record_maker
from chunkana_vault.store import Change, Store, stored_vector

log = logging.getLogger("chunkana_vault")
Ranking = list[tuple[str, int, float]]  # source, chunk, score

_BATCH_CHUNKS = 256
_FUSION_DEPTH = 20
# The usual 60 lets a chunk that both searches rank tenth beat one that either ranks first, and finds less.
_FUSION_DAMPING = 2
_FUSION_WEIGHTS = 1.5, 1  # keywords, meaning: with a small model, keywords are right more often


class Hit(TypedDict):
    source: str
    content: str
    heading: str
    header_path: str
    start_line: int
    end_line: int
    score: float  # higher is better; each mode has its own scale


@dataclass
class IndexReport:
    notes: int = 0  # in the index now
    chunks: int = 0
    embedded: int = 0  # texts embedded by this run
    removed: int = 0  # notes
    errors: dict[str, str] = field(default_factory=dict)  # what could not be read, and why


class Vault:
    """A searchable folder of Markdown. `embedder` is a model's name, or a function from texts to vectors."""

    def __init__(self, path: StrPath, index_dir: StrPath | None = None, embedder: Embedder | str | None = None) -> None:
        self.path = Path(path).expanduser().resolve()
        self._check_folder()
        if index_dir is None:
            cache = require("platformdirs", "vault").user_cache_path("chunkana")
            index_dir = cache / "vaults" / sha256(os.fsencode(self.path)).hexdigest()[:16]
        self.index_dir = Path(index_dir).expanduser().resolve()
        self.embedder: Embedder = OnnxEmbedder(embedder) if isinstance(embedder, str) else embedder or OnnxEmbedder()
        if not callable(self.embedder):
            raise TypeError("embedder must be a model's name or a function from a list of texts to their vectors")
        self._store = Store.at(self.index_dir)
        self._is_model_verified = False

    @property
    def is_indexed(self) -> bool:
        if not self._store.exists():
            return False
        with self._store.locked() as catalog:
            return "format" in catalog.state()

    def index(self, full: bool = False, *, show_progress: bool = False) -> IndexReport:
        """Bring the index up to date with the folder. With `full`, start from nothing."""
        self._check_folder()
        with self._store.writing():
            notes, closed_folders = folder.list_notes(self.path)
            stamps = self._prepare(full)
            # The notes of a folder that can't be listed may well still be there.
            gone = [source for source in stamps if source not in notes and not source.startswith(tuple(closed_folders))]
            items: Iterable[tuple[str, str]] = notes.items()
            if show_progress:
                items = require("tqdm", "vault").tqdm(items, unit="note", desc="Indexing")
            return self._update(items, gone, stamps, IndexReport(errors=closed_folders))

    def index_file(self, path: StrPath) -> IndexReport:
        """Update one note, or drop it if it is gone. A relative path is relative to the vault."""
        self._check_folder()
        source, full_path = folder.locate(self.path, path)
        with self._store.writing():
            stamps = self._prepare(False, source)
            if source in stamps and not os.path.lexists(full_path):
                return self._update([], [source], stamps, IndexReport())
            return self._update([(source, full_path)], [], stamps, IndexReport())

    def semantic_search(self, query: str, n_results: int = 5) -> list[Hit]:
        """The chunks nearest in meaning. The score is the cosine similarity."""
        return self._search(query, n_results, by_meaning=True, by_words=False)

    def keyword_search(self, query: str, n_results: int = 5) -> list[Hit]:
        """The chunks that best match the query's words. The score is BM25."""
        return self._search(query, n_results, by_meaning=False, by_words=True)

    def hybrid_search(self, query: str, n_results: int = 5) -> list[Hit]:
        """Both searches, merged by reciprocal rank fusion, which gives the score."""
        return self._search(query, n_results, by_meaning=True, by_words=True)

    def _check_folder(self) -> None:
        if not self.path.is_dir():
            raise VaultError(f"{display_name(self.path)}: no such folder")

    def _check_index(self, state: Mapping[str, Any]) -> None:
        if state["format"] != FORMAT_VERSION:
            raise IndexMismatchError(f"the index has format {state['format']}, and this version reads {FORMAT_VERSION}")
        if state["model"] != name_of(self.embedder):
            raise IndexMismatchError(f"the index was made by the model {state['model']}, not {name_of(self.embedder)}")

    @cached_property
    def _maker(self) -> RecordMaker:
        return record_maker(self.embedder)

    def _prepare(self, full: bool, source: str | None = None) -> dict[str, Stamp]:
        if full or not self.is_indexed:
            self._maker  # noqa: B018  (a model that can't be loaded must fail before the old index is dropped)
            self._store.reset(name_of(self.embedder))
        with self._store.locked() as catalog:
            self._check_index(catalog.state())
            self._store.repair()
            return catalog.stamps(source)

    def _update(
        self, notes: Iterable[tuple[str, str]], gone: list[str], stamps: Mapping[str, Stamp], report: IndexReport
    ) -> IndexReport:
        batch: list[Change] = []
        size = 0
        for change in self._changes(notes, stamps, report.errors):
            batch.append(change)
            if (size := size + 1 + len(change.rows or ())) >= _BATCH_CHUNKS:
                self._commit(batch, report)
                batch, size = [], 0
        # Removals come last, so that a moved note still finds its vectors.
        self._commit([*batch, *(Change(source, None, []) for source in gone)], report)
        for source, reason in report.errors.items():
            log.warning("%s: %s", printable(source), printable(reason))
        with self._store.locked() as catalog:
            report.notes, report.chunks = catalog.counts()
        return report

    def _changes(
        self, notes: Iterable[tuple[str, str]], stamps: Mapping[str, Stamp], errors: dict[str, str]
    ) -> Iterator[Change]:
        for source, path in notes:
            old, text = stamps.get(source), None
            try:
                signature = folder.signature(self.path, path)
                if old and signature and signature == old.signature:
                    continue
                text = None if signature is None else read_text(path)
            except OSError as error:
                errors[source] = error.strerror or str(error)
            except ParseError:
                errors[source] = "not UTF-8 text, or has NUL characters; save it in that encoding"
            if text is not None:
                stamp = Stamp(signature or "", sha256(text.encode()).digest())
                is_same = old and old.digest == stamp.digest
                yield Change(source, stamp, None if is_same else note_rows(source, text, self._maker))
            elif old:
                self._check_folder()  # a drive that went away is no reason to drop its notes
                yield Change(source, None, [])

    def _commit(self, changes: Sequence[Change], report: IndexReport) -> None:
        with self._store.locked() as catalog:
            rows = (row for change in changes for row in change.rows or ())
            missing = {row.digest: row.embedded for row in rows if catalog.vector(row.digest) is None}
        vectors = self._embed(list(missing.values())) if missing else []  # the slow part, so searches may go on
        self._store.apply(changes, {digest: vector.tobytes() for digest, vector in zip(missing, vectors, strict=True)})
        report.embedded += len(missing)
        report.removed += sum(change.stamp is None for change in changes)

    def _embed(self, texts: list[str]) -> Any:
        numpy = require("numpy", "vault")
        vectors = numpy.asarray(self.embedder(texts), dtype="<f4")
        if vectors.ndim != 2 or len(vectors) != len(texts) or not numpy.isfinite(vectors).all():
            raise VaultError("the embedder must give one vector of finite numbers for each text")
        with self._store.locked() as catalog:
            if (stored := catalog.dimensions()) not in (None, vectors.shape[1]):
                raise IndexMismatchError(f"the index has vectors of {stored} numbers, not {vectors.shape[1]}")
        return vectors

    def _verify_model(self, catalog: Catalog) -> None:
        """Two models can share a name, so the embedder must reproduce stored vectors before it searches them."""
        numpy, samples = require("numpy", "vault"), catalog.samples()
        for row, vector in zip(samples, self._embed([row.embedded for row in samples]) if samples else (), strict=True):
            if numpy.linalg.norm(vector - stored_vector(catalog, row)) > 0.05 * numpy.linalg.norm(vector):
                raise IndexMismatchError(f"the index was made by another model that is named {name_of(self.embedder)}")
        self._is_model_verified = bool(samples)

    def _search(self, query: str, count: int, *, by_meaning: bool, by_words: bool) -> list[Hit]:
        if type(count) is not int or count < 1:
            raise ValueError(f"n_results must be an integer of at least 1, not {count!r}")
        if not self._store.exists():
            log.warning("%s has no index yet; call index()", printable(display_name(self.path)))
            return []
        with self._store.locked() as catalog:
            if "format" not in (state := catalog.state()):
                return []
            self._check_index(state)
            if not query.strip():
                return []
            depth = min(2**31, max(count, _FUSION_DEPTH) if by_meaning and by_words else count)
            rankings = [catalog.search(query, depth)] if by_words else []
            if by_meaning:
                if not self._is_model_verified:
                    self._verify_model(catalog)
                rankings.append(self._store.vectors(catalog).search(self._embed([query])[0], depth))
            best = (_fused(rankings) if len(rankings) > 1 else rankings[0])[:count]
            return [_hit(catalog, *found) for found in best]


def _fused(rankings: list[Ranking]) -> Ranking:
    scores: dict[tuple[str, int], float] = {}
    for ranking, weight in zip(rankings, _FUSION_WEIGHTS, strict=True):
        for rank, (source, chunk, _) in enumerate(ranking, 1):
            scores[source, chunk] = scores.get((source, chunk), 0) + weight / (_FUSION_DAMPING + rank)
    return sorted(((*place, score) for place, score in scores.items()), key=lambda found: -found[2])


def _hit(catalog: Catalog, source: str, chunk: int, score: float) -> Hit:
    row = catalog.row(source, chunk)
    return Hit(
        source=source,
        content=row.content,
        heading=row.heading,
        header_path=row.header_path,
        start_line=row.start_line,
        end_line=row.end_line,
        score=score,
    )
