"""From a note's text to what is stored and embedded for it."""

from hashlib import sha256
from pathlib import PurePosixPath
from typing import NamedTuple, TypedDict

from chunkana import Chunk, ChunkConfig, chunk_markdown
from chunkana.records import RecordMaker, Source
from chunkana_vault.embedding import Embedder

DEFAULT_SIZE = 1500


class NoteChunk(TypedDict):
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


def chunk_note(text: str, max_chunk_size: int = DEFAULT_SIZE) -> list[NoteChunk]:
    """A note's chunks, one or more for each heading. Front matter is left out."""
    return [
        NoteChunk(text=chunk.content, heading=_heading(chunk), chunk_type=chunk.metadata["chunk_type"])
        for chunk in chunk_markdown(text, ChunkConfig(max_chunk_size, split_level=6))
    ]


def record_maker(embedder: Embedder) -> RecordMaker:
    """Chunks that fit the model's window, context included, if the embedder says what that is."""
    count_tokens = getattr(embedder, "count_tokens", None)
    size = getattr(embedder, "max_tokens", 256) if count_tokens else DEFAULT_SIZE
    return RecordMaker(chunk_size=size, chunk_overlap=0, split_level=6, length_function=count_tokens, clean_text=True)


def note_rows(source: str, text: str, maker: RecordMaker) -> list[Row]:
    (found,) = maker.split([Source(text, {"title": PurePosixPath(source).stem})])
    return [_row(source, number, leaf.chunk, leaf.context + leaf.text) for number, leaf in enumerate(found.leaves)]


def _row(source: str, number: int, chunk: Chunk, embedded: str) -> Row:
    return Row(
        source,
        number,
        _heading(chunk),
        chunk.metadata["chunk_type"],
        chunk.metadata["header_path"],
        chunk.start_line,
        chunk.end_line,
        chunk.content,
        embedded,
        sha256(embedded.encode()).digest(),
    )


def _heading(chunk: Chunk) -> str:
    path = chunk.metadata["header_path_list"]
    return f"{'#' * chunk.metadata['header_level']} {path[-1]}".rstrip() if path else "top-level"
