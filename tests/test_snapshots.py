"""The cuts and metadata of realistic documents. UPDATE_SNAPSHOTS=1 rewrites the snapshots; read their diff."""

import json
import os
from pathlib import Path

import pytest

from chunkana import ChunkConfig, chunk_markdown, validate_chunks

FOLDER = Path(__file__).parent / "snapshots"
DOCUMENTS = sorted(path.stem for path in FOLDER.glob("*.md"))
CONFIGS = {
    "small": ChunkConfig(300),
    "medium": ChunkConfig(1000),
    "hard": ChunkConfig(250, preserve_atomic_blocks=False, size_includes_context=True),
    "words": ChunkConfig(60, length_function=lambda text: len(text.split())),
}
IN_COLUMNS = ("start_index", "end_index", "strategy", "chunk_type", "content_type", "header_path")
OVERLAPS = ("previous_content", "next_content")
NOT_PINNED = ("chunk_index", "title_room", "context_shortened", "payload_chars")


def compact(value):
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def describe(chunk):
    start, end, *columns = (chunk.metadata[key] for key in IN_COLUMNS)
    others = [
        f"{key}={len(value) if key in OVERLAPS else compact(value)}"
        for key, value in sorted(chunk.metadata.items())
        if key not in IN_COLUMNS + NOT_PINNED
    ]
    edges = compact(f"{chunk.content[:16]}…{chunk.content[-16:]}")
    return " ".join([f"{start}:{end}", f"L{chunk.start_line}-{chunk.end_line}", edges, *columns, *others])


def body_start(text):
    marker = text[:4]
    return text.index(f"\n{marker}") + 5 if marker in ("---\n", "+++\n") else 0


def assert_rejoins(chunks, text):
    position = body_start(text)
    for index, chunk in enumerate(chunks):
        start, end = chunk.metadata["start_index"], chunk.metadata["end_index"]
        assert chunk.metadata["chunk_index"] == index
        assert position <= start and not text[position:start].strip()
        assert chunk.content == text[start:end]
        position = end
    assert not text[position:].strip()


@pytest.mark.parametrize("config_name", CONFIGS)
@pytest.mark.parametrize("document", DOCUMENTS)
def test_snapshot(document, config_name):
    text, config = (FOLDER / f"{document}.md").read_text(encoding="utf-8"), CONFIGS[config_name]
    chunks = chunk_markdown(text, config)
    assert validate_chunks(chunks, text, config).errors == []
    assert_rejoins(chunks, text)

    lines, snapshot = list(map(describe, chunks)), FOLDER / f"{document}.{config_name}.txt"
    if os.environ.get("UPDATE_SNAPSHOTS") == "1":
        snapshot.write_text("\n".join(lines) + "\n", encoding="utf-8", newline="\n")
    assert lines == snapshot.read_text(encoding="utf-8").splitlines()


def test_every_snapshot_has_a_document_and_a_config():
    expected = {f"{document}.{name}" for document in DOCUMENTS for name in CONFIGS}
    assert DOCUMENTS and {path.stem for path in FOLDER.glob("*.txt")} == expected
