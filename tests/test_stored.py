"""Chunks and configs that version 0.1.0 wrote still open whole. Never regenerate the files in tests/stored."""

import json
from pathlib import Path

import pytest

from chunkana import Chunk, ChunkConfig, render_for_embedding, render_with_context

FOLDER = Path(__file__).parent / "stored"
PAYLOAD_LETTERS = set("QZXJ")  # the stored payloads are made of these, and no other stored text has them


def read(name):
    return [json.loads(line) for line in (FOLDER / f"{name}.jsonl").read_bytes().splitlines()]


def load(name):
    lines = (FOLDER / f"{name}.chunks.jsonl").read_bytes().splitlines()
    return [Chunk.from_json(line.decode()) for line in lines]


DOCUMENTS = ["guide", "cut_table", "cut_fence", "deep_headings", "payload", "tree"]
CONFIGS = {record["name"]: record["config"] for record in read("configs")}


@pytest.mark.parametrize("name", DOCUMENTS)
def test_a_stored_chunk_keeps_its_content_lines_and_metadata(name):
    for chunk, stored in zip(load(name), read(f"{name}.chunks"), strict=True):
        assert (chunk.content, chunk.metadata) == (stored["content"], stored["metadata"])
        assert (chunk.start_line, chunk.end_line) == (stored["start_line"], stored["end_line"])
        assert json.loads(chunk.to_json()) == stored


@pytest.mark.parametrize("name", DOCUMENTS)
def test_a_stored_chunk_renders_as_it_did(name):
    for chunk, stored in zip(load(name), read(f"{name}.rendered"), strict=True):
        assert render_with_context([chunk]) == [stored["without_title"]]
        assert render_with_context([chunk], stored["title"]) == [stored["with_title"]]


def test_no_piece_of_a_stored_payload_is_embedded():
    chunks = load("payload")
    assert sum(bool(PAYLOAD_LETTERS & set(chunk.content)) for chunk in chunks) >= 3
    rendered = render_for_embedding(chunks)
    assert rendered == [render_for_embedding([chunk])[0] for chunk in chunks]
    assert not PAYLOAD_LETTERS & set("".join(rendered))
    assert "See the bay" in rendered[0] and "where north" in rendered[-2]


def test_the_stored_chunks_have_the_keys_that_rendering_reads():
    keys = {key for name in DOCUMENTS for chunk in load(name) for key in chunk.metadata}
    assert keys >= {"title_room", "context_shortened", "payload_chars", "continues_table", "open_fence", "lead_in"}


@pytest.mark.parametrize("name", CONFIGS)
def test_a_stored_config_keeps_every_value(name):
    assert ChunkConfig.from_dict(CONFIGS[name]).to_dict() == CONFIGS[name] | {"recover_structure": True}


@pytest.mark.parametrize(
    "preset", ["default", "for_code_heavy", "for_structured", "minimal", "for_changelogs", "with_adaptive_sizing"]
)
def test_a_stored_preset_is_still_that_preset(preset):
    assert ChunkConfig.from_dict(CONFIGS[preset]) == getattr(ChunkConfig, preset)()
