"""From a note's text to what is stored and embedded for it."""

import json
from functools import cache, cached_property
from hashlib import sha256
from itertools import pairwise
from pathlib import Path, PurePosixPath
from typing import NamedTuple, TypedDict

import chunkana
from chunkana import ChunkConfig, Hit, chunk_markdown
from chunkana.records import Record, RecordMaker, Source
from chunkana.tools import prose_only
from chunkana_vault.embedding import Model
from chunkana_vault.obsidian import link_targets, names_and_tags

DEFAULT_SIZE = 1500
_PLACE_KEYS = ("header_path_list", "h1", "h2", "h3", "anchor", "start_index", "end_index", "content_type")
_ROW_KEYS = ("header_level", "chunk_type", "header_path", "start_line", "end_line")


class NoteChunk(TypedDict):
    """A section of a note, as `chunk_note` gives it."""

    text: str
    heading: str
    chunk_type: str


class Row(NamedTuple):
    """A stored chunk."""

    source: str
    chunk: int
    heading: str
    chunk_type: str
    header_path: str
    start_line: int
    end_line: int
    content: str
    embedded: str  # the text that is embedded and searched for keywords
    digest: bytes  # of `embedded`
    place: str  # JSON of its context and offsets, for passages

    def as_hit(self) -> Hit:
        """With a record's keys. A row has no id, as its `source` tells its document, and keeps its context apart."""
        place = json.loads(self.place)
        context = place.pop("context", "")
        own = {"header_path": self.header_path, "start_line": self.start_line, "end_line": self.end_line}
        return Hit(self.content, {"source": self.source, "chunk_id": "", "context_length": 0, **own, **place}, context)


class Note(NamedTuple):
    rows: list[Row]
    names: list[str]  # its file's name, title and aliases
    tags: list[str]
    targets: list[str]  # of the links in each row


def chunk_note(text: str, max_chunk_size: int = DEFAULT_SIZE) -> list[NoteChunk]:
    """A note's chunks, one or more for each heading. Front matter is left out."""
    chunks = []
    for chunk in chunk_markdown(text, ChunkConfig(max_chunk_size, split_level=6)):
        heading = _heading(chunk.metadata["header_path_list"], chunk.metadata.get("header_level", 0))
        chunks.append(NoteChunk(text=chunk.content, heading=heading, chunk_type=chunk.metadata["chunk_type"]))
    return chunks


class NoteReader:
    """Makes chunks that fit the model's window, context included, if the embedder says what that is."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._maker: RecordMaker | None = None

    @cached_property
    def fingerprint(self) -> str:
        """Of all that decides a note's chunks. Installs from git change without a new version, so code counts."""
        return f"{_code_digest()}/{self._size()}"

    def load(self) -> RecordMaker:
        if self._maker is None:
            self._maker = RecordMaker(
                chunk_size=self._size(),
                chunk_overlap=0,
                split_level=6,
                length_function=self._model.count_tokens,
                clean_text=True,
                metadata_keys=_PLACE_KEYS + _ROW_KEYS,
                front_matter_keys=[],
            )
        return self._maker

    def read(self, source: str, text: str) -> Note:
        title = PurePosixPath(source).stem
        (found,) = self.load().split([Source(text, {"title": title})])
        rows = [_row(source, number, leaf) for number, leaf in enumerate(found.leaves)]
        # What gives no chunk, such as link definitions, counts with the chunk before it.
        starts = [*(leaf.start for leaf in found.leaves), len(text)]
        prose = prose_only(text)
        targets = [link_targets(prose[start:end]) for start, end in pairwise([0, *starts[1:-1], len(text)])]
        if not rows:  # it can still be found by its name
            rows = [Row(source, 0, "top-level", "section", "/", 1, 1, "", title, sha256(title.encode()).digest(), "{}")]
        return Note(rows, *names_and_tags(source, text, prose[starts[0] :]), targets)

    def _size(self) -> int:
        return self._model.max_tokens if self._model.count_tokens else DEFAULT_SIZE


@cache
def _code_digest() -> str:
    paths = [path for package in (chunkana.__file__, __file__) for path in sorted(Path(package).parent.rglob("*.py"))]
    return sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:12]


def _row(source: str, number: int, leaf: Record) -> Row:
    known, embedded = leaf.metadata, leaf.context + leaf.text
    return Row(
        source,
        number,
        _heading(json.loads(known["header_path_list"]), known["header_level"]),
        known["chunk_type"],
        known["header_path"],
        known["start_line"],
        known["end_line"],
        leaf.content,
        embedded,
        sha256(embedded.encode()).digest(),
        json.dumps({"context": leaf.context, **{key: known[key] for key in _PLACE_KEYS}}),
    )


def _heading(path: list[str], level: int) -> str:
    return f"{'#' * level} {path[-1]}".rstrip() if path else "top-level"
