"""Indexing and searching a folder of notes."""

import json
import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any, Literal

from typing_extensions import TypedDict

import chunkana
from chunkana.cli.terminal import display_name, printable
from chunkana.errors import require
from chunkana.tools import StrPath, read_text
from chunkana_vault import folder as notes_folder
from chunkana_vault import ranking
from chunkana_vault.catalog import FORMAT_VERSION, Catalog
from chunkana_vault.embedding import Embedder, Model, OnnxEmbedder
from chunkana_vault.errors import IndexMismatchError, VaultError
from chunkana_vault.indexing import IndexReport, IndexRun, log
from chunkana_vault.keywords import phrases_in
from chunkana_vault.notes import NoteReader, Row
from chunkana_vault.obsidian import normal_tag, obsidian_link
from chunkana_vault.store import Store, stored_vector

Mode = Literal["hybrid", "semantic", "keyword"]
Tags = Sequence[str] | str | None
_HITS_FOR_PASSAGES = 40


class Hit(TypedDict):
    """A chunk that a search found. `source` is its note, relative to the vault."""

    source: str
    content: str
    heading: str
    header_path: str
    start_line: int
    end_line: int
    link: str  # opens the note at its heading in Obsidian
    score: float  # higher is better; each mode has its own scale


class Vault:
    """A searchable folder of Markdown.

    `embedder` is a model's name, a function from texts to vectors, or has `embed_query` and `embed_documents`.
    `ignore` has patterns of paths to keep out; the index remembers them until others are given.
    Each search can be limited to a `folder` of the vault, and to notes that have all of `tags`.
    """

    def __init__(
        self,
        path: StrPath,
        index_dir: StrPath | None = None,
        embedder: Embedder | str | None = None,
        *,
        ignore: Sequence[str] | None = None,
    ) -> None:
        self.path = Path(path).expanduser().resolve()
        self._check_folder()
        if index_dir is None:
            cache = require("platformdirs", "vault").user_cache_path("chunkana")
            index_dir = cache / "vaults" / sha256(os.fsencode(self.path)).hexdigest()[:16]
        self.index_dir = Path(index_dir).expanduser().resolve()
        self.embedder: Embedder = OnnxEmbedder(embedder) if isinstance(embedder, str) else embedder or OnnxEmbedder()
        self._model = Model(self.embedder)
        self._reader = NoteReader(self._model)
        self._ignore = [ignore] if isinstance(ignore, str) else ignore
        self._store = Store.at(self.index_dir)
        self._is_model_verified = False

    @property
    def is_indexed(self) -> bool:
        """Whether `index` has run."""
        if not self._store.exists():
            return False
        with self._store.locked() as catalog:
            return "format" in catalog.state()

    def index(self, full: bool = False, *, show_progress: bool = False) -> IndexReport:
        """Bring the index up to date with the folder. With `full`, start from nothing."""
        self._check_folder()
        with self._store.writing():
            notes, closed_folders = notes_folder.list_notes(self.path)
            run = self._start(full, notes)
            is_ignored, run.report.errors = self._ignored(), closed_folders
            notes = {source: path for source, path in notes.items() if not is_ignored(source)}
            # The notes of a folder that can't be listed may well still be there.
            gone = [name for name in run.stamps if name not in notes and not name.startswith(tuple(closed_folders))]
            items: Iterable[tuple[str, str]] = notes.items()
            if show_progress:
                items = require("tqdm", "vault").tqdm(items, unit="note", desc="Indexing")
            return run.update(items, gone)

    def index_file(self, path: StrPath) -> IndexReport:
        """Update one note, or drop it if it is gone. A relative path is relative to the vault."""
        self._check_folder()
        source, full_path = notes_folder.locate(self.path, path)
        with self._store.writing():
            run = self._start(False, None, source)
            if self._ignored()(source) or (source in run.stamps and not os.path.lexists(full_path)):
                return run.update([], list(run.stamps))
            return run.update([(source, full_path)], [])

    def semantic_search(
        self, query: str, n_results: int = 5, *, folder: str | None = None, tags: Tags = None
    ) -> list[Hit]:
        """The chunks nearest in meaning. The score is the cosine similarity."""
        return self.search(query, n_results, mode="semantic", folder=folder, tags=tags)

    def keyword_search(
        self, query: str, n_results: int = 5, *, folder: str | None = None, tags: Tags = None
    ) -> list[Hit]:
        """The chunks that best match the query's words. The score is BM25."""
        return self.search(query, n_results, mode="keyword", folder=folder, tags=tags)

    def hybrid_search(
        self, query: str, n_results: int = 5, *, folder: str | None = None, tags: Tags = None
    ) -> list[Hit]:
        """Both searches, merged by reciprocal rank fusion, which gives the score."""
        return self.search(query, n_results, mode="hybrid", folder=folder, tags=tags)

    def search(
        self, query: str, n_results: int = 5, *, mode: Mode = "hybrid", folder: str | None = None, tags: Tags = None
    ) -> list[Hit]:
        """Any of the three searches, by name."""
        return [
            Hit(
                source=row.source,
                content=row.content,
                heading=row.heading,
                header_path=row.header_path,
                start_line=row.start_line,
                end_line=row.end_line,
                link=obsidian_link(self.path.name, row.source, row.heading),
                score=score,
            )
            for row, score in self._rows(query, n_results, mode, folder, tags)
        ]

    def passages(
        self, query: str, budget: int = 4000, *, folder: str | None = None, tags: Tags = None
    ) -> list[chunkana.Passage]:
        """The parts of the notes that answer a query, within `budget` characters."""
        rows = self._rows(query, _HITS_FOR_PASSAGES, "hybrid", folder, tags)
        return chunkana.select_passages(query, [row.as_hit() for row, _ in rows], budget)

    def read_note(self, path: StrPath) -> str:
        """A note's text. Whatever the index leaves out is refused."""
        source, full_path = notes_folder.locate(self.path, path)
        try:
            if not self._ignored()(source) and notes_folder.signature(self.path, full_path) is not None:
                return read_text(full_path)
        except OSError as error:
            raise VaultError(f"{source}: {error.strerror}") from error
        raise VaultError(f"{source} is not a note of this vault")

    def _check_folder(self) -> None:
        if not self.path.is_dir():
            raise VaultError(f"{display_name(self.path)}: no such folder")

    def _check_index(self, state: Mapping[str, Any]) -> None:
        if state["format"] != FORMAT_VERSION:
            raise IndexMismatchError(f"the index has format {state['format']}, and this version reads {FORMAT_VERSION}")
        if state["model"] != self._model.name:
            raise IndexMismatchError(f"the index was made by the model {state['model']}, not {self._model.name}")
        owner = Path(os.fsdecode(state.get("vault", bytes(self.path))))
        if owner.is_dir() and not (self.path.is_dir() and owner.samefile(self.path)):
            raise IndexMismatchError(f"the index is that of another vault, {display_name(owner)}")

    def _ignored(self) -> notes_folder.IsIgnored:
        patterns = self._ignore
        if patterns is None and self._store.exists():
            with self._store.locked() as catalog:
                patterns = json.loads(catalog.state().get("ignore", "[]"))
        return notes_folder.ignoring(self.path, patterns or [])

    def _start(self, full: bool, notes: Collection[str] | None, source: str | None = None) -> IndexRun:
        """`notes` are all those in the folder, if they have been listed."""
        if full or not self.is_indexed:
            self._reader.load()  # a model that can't be loaded must fail before the old index is dropped
            self._store.reset(self._model.name)
        with self._store.locked() as catalog:
            self._check_index(state := catalog.state())
            stamps = catalog.stamps(source)
            if state.get("vault") != bytes(self.path):  # it was moved, or the index doesn't say whose it is
                known = catalog.stamps()
                if 2 * sum(notes_folder.exists(self.path, name) for name in known) < len(known):
                    raise IndexMismatchError(
                        "most notes of the index are not in this folder, so it may be another vault's"
                    )
            elif stamps and notes is not None and not notes:
                raise IndexMismatchError(
                    "the folder has no notes, as if its drive were not mounted, so the index is kept"
                )
            with catalog.connection:
                catalog.set_state(vault=bytes(self.path))
                if self._ignore is not None:
                    catalog.set_state(ignore=json.dumps(list(self._ignore)))
            self._store.repair()
        return IndexRun(self.path, self._store, self._reader, self._embed, stamps, IndexReport())

    def _embed(self, texts: list[str], *, as_query: bool = False) -> Any:
        vectors = self._model.vectors(texts, as_query)
        with self._store.locked() as catalog:
            if (stored := catalog.dimensions()) not in (None, vectors.shape[1]):
                raise IndexMismatchError(f"the index has vectors of {stored} numbers, not {vectors.shape[1]}")
        return vectors

    def _verify_model(self, catalog: Catalog) -> None:
        """Two models can share a name, so the embedder must reproduce stored vectors before it searches them."""
        numpy, samples = require("numpy", "vault"), catalog.samples()
        for row, vector in zip(samples, self._embed([row.embedded for row in samples]) if samples else (), strict=True):
            stored = stored_vector(catalog, row)
            if numpy.linalg.norm(vector - stored / (numpy.linalg.norm(stored) or 1)) > 0.05:
                raise IndexMismatchError(f"the index was made by another model that is named {self._model.name}")
        self._is_model_verified = bool(samples)

    def _rows(self, query: str, count: int, mode: Mode, folder: str | None, tags: Tags) -> list[tuple[Row, float]]:
        if type(count) is not int or count < 1:
            raise ValueError(f"n_results must be an integer of at least 1, not {count!r}")
        if mode not in ("hybrid", "semantic", "keyword"):
            raise ValueError(f"mode must be hybrid, semantic or keyword, not {mode!r}")
        if not self.is_indexed:
            log.warning("%s has no index yet; call index()", printable(display_name(self.path)))
            return []
        with self._store.locked() as catalog:
            self._check_index(catalog.state())
            if not query.strip():
                return []
            wanted = [normal_tag(tag) for tag in ([tags] if isinstance(tags, str) else tags or [])]
            prefix = notes_folder.prefix(self.path, folder or "")
            sources = catalog.sources(prefix, wanted) if prefix or wanted else None
            if mode != "keyword" and not self._is_model_verified:
                self._verify_model(catalog)
            vector = None if mode == "keyword" else self._embed([query], as_query=True)[0]
            while True:
                best = self._ranked(catalog, query, vector, count, mode, sources)
                deleted = {name for name, *_ in best if not notes_folder.exists(self.path, name)}
                if not deleted or not notes_folder.is_mounted(self.path):
                    return [(catalog.row(source, chunk), score) for source, chunk, score in best]
                candidates = catalog.sources("", []) if sources is None else sources
                sources = {name for name in candidates - deleted if notes_folder.exists(self.path, name)}

    def _ranked(
        self, catalog: Catalog, query: str, vector: Any, count: int, mode: Mode, sources: set[str] | None
    ) -> ranking.Ranking:
        depth = min(2**31, max(count, ranking.FUSION_DEPTH) if mode == "hybrid" else count)
        if mode == "keyword":
            return ranking.by_words(catalog, query, depth, sources)[:count]
        meaning = ranking.by_meaning(self._store, catalog, vector, depth, sources)
        if mode == "semantic":
            return meaning[:count]
        words = catalog.search(query, depth, sources)
        if phrases_in(query):  # a chunk without the phrase is no match, however near in meaning
            matches = {found[:2] for found in words}
            meaning = [found for found in meaning if found[:2] in matches]
        return ranking.with_named_first(catalog, query, ranking.fused(words, meaning), sources)[:count]
