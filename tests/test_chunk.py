"""A chunk's metadata is written when it is first read. Nothing that a program does with a chunk may show that."""

import copy
import dataclasses
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import pytest

from chunkana import Chunk, ChunkConfig, chunk_markdown, render_json
from tests.generators import prose

TEXT = f"# Ferries\n\n{prose(400)}\n\n## Fares\n\n```sh\npay --now\n```\n\n{prose(400)}"


def unread():
    return chunk_markdown(TEXT, ChunkConfig(200))


def test_metadata_is_one_plain_dict_that_keeps_changes():
    chunk = unread()[1]
    chunk.metadata["source"] = "ferries.md"
    assert type(chunk.metadata) is dict and chunk.metadata is chunk.metadata
    assert chunk.to_dict()["metadata"]["source"] == "ferries.md"


def test_metadata_can_be_replaced_unread():
    chunk = unread()[1]
    chunk.metadata = {"source": "ferries.md"}
    assert chunk.metadata == {"source": "ferries.md"}


def test_metadata_does_not_depend_on_the_order_of_reading_or_on_later_edits():
    expected, chunks = [chunk.metadata for chunk in unread()], unread()
    for chunk in chunks:
        chunk.content = "edited"
    found = []
    for chunk in reversed(chunks):
        found.insert(0, copy.deepcopy(chunk.metadata))
        chunk.metadata["header_path_list"].append("edited")
    assert found == expected and all("previous_content" in metadata for metadata in found[1:])


@pytest.mark.parametrize(
    "copied",
    [
        copy.copy,
        copy.deepcopy,
        dataclasses.replace,
        lambda chunk: pickle.loads(pickle.dumps(chunk)),
        lambda chunk: Chunk(**dataclasses.asdict(chunk)),
    ],
    ids=["copy", "deepcopy", "replace", "pickle", "asdict"],
)
def test_an_unread_chunk_is_copied_whole(copied):
    assert [copied(chunk) for chunk in unread()] == unread()


def test_metadata_can_be_patched():
    chunk = unread()[1]
    with mock.patch.object(chunk, "metadata", {}):
        assert chunk.metadata == {}
    assert chunk == unread()[1]


@pytest.mark.parametrize("slots", [False, True])
def test_a_subclass_can_add_fields(slots):
    @dataclasses.dataclass(slots=slots)
    class Scored(Chunk):
        score: float

    assert dataclasses.asdict(copy.copy(Scored("a", 1, 1, {"b": 2}, 0.5)))["metadata"] == {"b": 2}


def test_a_chunk_does_not_hold_its_document():
    text = TEXT + " More."
    references = sys.getrefcount(text)
    chunks = chunk_markdown(text, ChunkConfig(200))
    assert len(chunks) > 1 and sys.getrefcount(text) == references


def test_threads_that_read_at_once_get_the_same_dict():
    chunks = chunk_markdown(TEXT * 200, ChunkConfig(200))
    with ThreadPoolExecutor(4) as pool:
        readings = list(pool.map(lambda _: [chunk.metadata for chunk in chunks], range(4)))
    assert all(seen is chunk.metadata for reading in readings for seen, chunk in zip(reading, chunks, strict=True))


@pytest.mark.parametrize("huge", [sys.maxsize, 10**30])
def test_sizes_past_a_machine_word_are_no_limit(huge):
    assert [chunk.content for chunk in chunk_markdown(prose(900), ChunkConfig(huge))] == [prose(900).rstrip()]
    reaches = ("max_context_chars_before", "max_context_chars_after", "related_block_max_gap")
    found, expected = (chunk_markdown(TEXT, ChunkConfig(200, **dict.fromkeys(reaches, n))) for n in (huge, 10_000))
    assert render_json(found) == render_json(expected)
