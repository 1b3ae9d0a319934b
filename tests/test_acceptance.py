"""Small inputs that other splitters get wrong, and the output of dify-markdown-chunker v2."""

import json
from pathlib import Path

import pytest

from chunkana import ChunkConfig, chunk_markdown, render_for_embedding, validate_chunks

FILES = [Path(__file__).with_name(name) for name in ("cases.jsonl", "untidy.jsonl")]
CASES = [json.loads(line) for path in FILES for line in path.read_bytes().splitlines()]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_case(case):
    chunks = chunk_markdown(case["markdown"], ChunkConfig(case["max_chunk_size"], **case.get("config", {})))
    texts = [chunk.content for chunk in chunks]
    titles = [title for c in chunks for title in (*c.metadata["header_path_list"], *c.metadata.get("sub_headers", ()))]
    for part in case.get("together", ()):
        assert any(part in text for text in texts)
    for marker, path in case.get("path_of", {}).items():
        assert [chunk.metadata["header_path_list"] for chunk in chunks if marker in chunk.content] == [path]
    assert not any(part in title for part in case.get("not_headings", ()) for title in titles)
    assert not any(part in text for part in case.get("absent", ()) for text in texts)
    assert "fits" not in case or max(map(len, texts)) <= case["max_chunk_size"]
    assert all(text.endswith(tuple(case.get("ends_with_one_of", [""]))) for text in texts[:-1])
    embedded = render_for_embedding(chunks)
    assert all(any(part in text for text in embedded) for part in case.get("embedded_has", ()))
    assert not any(part in text for part in case.get("embedded_lacks", ()) for text in embedded)
    for group in case.get("embedded_together", ()):
        assert any(all(part in text for part in group) for text in embedded)


def test_the_v2_baseline(public_data):
    fixtures = public_data("baseline/v2.jsonl")
    assert len(fixtures) == 12
    for fixture in fixtures:
        chunks = chunk_markdown(fixture["text"])
        assert chunks[0].metadata["strategy"] == fixture["chunks"][0]["metadata"]["strategy"], fixture["id"]
        ours = [[line for line in chunk.content.splitlines() if line.strip()] for chunk in chunks]
        theirs = [[line for line in chunk["content"].splitlines() if line.strip()] for chunk in fixture["chunks"]]
        if fixture["id"] == "list_heavy":  # v2 strands each heading at the end of the chunk before
            assert all(lines[0].startswith("#") and not lines[-1].startswith("#") for lines in ours)
        else:
            assert ours == theirs, fixture["id"]


@pytest.mark.parametrize("size", [200, 1500])
@pytest.mark.parametrize("preserve", [True, False])
def test_the_corpus_is_valid(public_data, size, preserve):
    config = ChunkConfig(max_chunk_size=size, preserve_atomic_blocks=preserve)
    for document in public_data("corpus/*"):
        text = document["text"]
        assert validate_chunks(chunk_markdown(text, config), text, config).errors == [], document["id"]
