"""Finding notes as an Obsidian user does, with other models, and through an assistant."""

import asyncio
import json
import os
import sys

import pytest

pytest.importorskip("chromadb")

import numpy

from chunkana import read_front_matter
from chunkana.tools import model_file
from chunkana_vault import OnnxEmbedder, Vault, VaultError
from chunkana_vault.models import DEFAULT_MODEL
from tests.embedders import CountingEmbedder, bag_of_words
from tests.test_vault import MODES, write

NOTES = {
    "Empty idea.md": "",
    "links.md": "See [[Project Falcon|the plan]], [this](https://a.org/winter%20timetable) and [that][r]."
    "\n\n[r]: /moorings",
    "work/Standup.md": "---\naliases: [Daily sync]\ntags: Work/Meetings\n---\nWe met. #urgent `#code` #2024",
    "workshop/mentions.md": "The daily sync and the standup. " * 9 + "#urgent",
    "order.md": "Red boats and blue sails.",
    "other.md": "Blue boats and red sails. 東京の図書館",
}


@pytest.fixture
def notes(vault):
    write(vault.path, NOTES)
    vault.index()
    return vault


def sources(hits):
    return [hit["source"] for hit in hits]


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("idea", ["Empty idea.md"]),
        ("falcon", ["links.md"]),
        ("timetable", ["links.md"]),
        ("moorings", ["links.md"]),
        ("daily sync", ["work/Standup.md", "workshop/mentions.md"]),
        ("STANDUP", ["work/Standup.md", "workshop/mentions.md"]),
        ("#meetings", ["work/Standup.md"]),
        ('"red boats"', ["order.md"]),
        ("“blue boat” sails", ["other.md"]),
        ('"京の図"', ["other.md"]),
        ("falc", ["links.md"]),
    ],
)
def test_what_keywords_find(notes, query, found):
    assert sources(notes.keyword_search(query)) == found == sources(notes.hybrid_search(query))[: len(found)]


def test_a_phrase_limits_hybrid_search_too(notes):
    assert sources(notes.hybrid_search('"red boats"')) == ["order.md"]


@pytest.mark.parametrize("mode", MODES)
def test_folders_and_tags(notes, mode):
    def found(**filters):
        return set(sources(getattr(notes, mode)("standup", **filters)))

    assert found(folder="work") == found(folder=str(notes.path / "work")) == {"work/Standup.md"}
    assert found(tags=["#Work", "urgent"]) == found(tags="work/meetings") == {"work/Standup.md"}
    assert found(tags=["urgent"]) == {"work/Standup.md", "workshop/mentions.md"}
    assert found(tags=["code"]) == found(tags=["2024"]) == found(tags=["wor"]) == found(folder="nowhere") == set()


def test_passages(notes):
    passage = notes.passages("range of the Turnstone", 500)[0]
    text = (notes.path / passage.metadata["source"]).read_bytes().decode()
    assert len(passage.text) <= 500 and "|Turnstone|" in passage.text and "|Model|" in passage.text
    assert any("| Turnstone" in text[start:end] for start, end in passage.metadata["spans"])


def test_passages_have_nothing_of_a_long_comment(tmp_path):
    write(tmp_path / "notes", {"a.md": f"# Fares\n\n%%\n{'The private fare is less. ' * 80}\n%%\n\nThe fare is 9."})
    vault = Vault(tmp_path / "notes", tmp_path / "index", CountingEmbedder())
    vault.index()
    assert [passage.text for passage in vault.passages("private fare", 5000)] == ["# Fares\nThe fare is 9."]


def test_the_titles_and_aliases_of_a_real_vault(public_data, tmp_path):
    files = {document["id"]: document["text"] for document in public_data("corpus/obsidian*")}
    write(tmp_path / "help", files)
    real = Vault(tmp_path / "help", tmp_path / "index", CountingEmbedder())
    real.index()
    found = []
    for source, text in files.items():
        aliases = read_front_matter(text, as_text=True).get("aliases") or []
        for name in [source.rpartition("/")[2][:-3], *([aliases] if isinstance(aliases, str) else aliases)]:
            found.append(source in sources(real.hybrid_search(name, 3)))
    assert len(found) > 250 and sum(found) >= 0.95 * len(found)


def test_an_embedder_like_langchains(vault):
    class Embeddings:
        model_name = "words"

        def embed_documents(self, texts):
            return [[9 * value for value in bag_of_words(text)] for text in texts]

        def embed_query(self, text):
            return bag_of_words(text.replace("oven", "Pottery tasks fire the kiln"))

    other = Vault(vault.path, vault.index_dir, Embeddings())
    other.index()
    assert other.semantic_search("oven", 1, folder="sub")[0]["score"] == pytest.approx(1, abs=1e-5)


POOLED = {"1_Pooling/config.json": {"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}}
SIZED = {**POOLED, "sentence_bert_config.json": {"max_seq_length": 128}}


def model_with(folder, files):
    write(folder, {name: value if isinstance(value, str) else json.dumps(value) for name, value in files.items()})
    (folder / "onnx").mkdir(parents=True)
    for name in ("tokenizer.json", "onnx/model.onnx"):
        (folder / name).symlink_to(model_file(DEFAULT_MODEL, name))
    return str(folder)


def test_a_model_is_used_as_its_files_say(tmp_path):
    prompts = {"config_sentence_transformers.json": {"prompts": {"query": "q: ", "document": "d: "}}}
    model, plain = OnnxEmbedder(model_with(tmp_path, SIZED | prompts)), OnnxEmbedder(pooling="cls")
    assert [model.embed_query("a"), *model.embed_documents(["a"])] == plain.embed_documents(["q: a", "d: a"])
    assert model.max_tokens == 128 and plain.embed_query("a") != OnnxEmbedder().embed_query("a")
    assert numpy.linalg.norm(model(["a"])[0]) == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize(
    ("files", "option"),
    [
        ({}, "--pooling"),
        (POOLED, "--max-tokens"),
        (SIZED | {"README.md": 'Each input should start with "query: ".'}, "--query-prefix"),
        (SIZED | {"modules.json": [{"type": "sentence_transformers.models.Dense"}]}, "Dense"),
    ],
)
def test_what_cannot_be_told_is_refused(tmp_path, files, option):
    with pytest.raises(VaultError, match=option):
        OnnxEmbedder(model_with(tmp_path, files))(["a"])


def test_weights_in_a_further_file(tmp_path):
    onnx = pytest.importorskip("onnx")
    folder, blobs = model_with(tmp_path / "model", {}), tmp_path / "blobs"
    blobs.mkdir()
    graph = onnx.load(model_file(DEFAULT_MODEL, "onnx/model.onnx"))
    onnx.save(graph, blobs / "model.onnx", save_as_external_data=True, location="model.onnx_data")
    (tmp_path / "model" / "onnx" / "model.onnx").unlink()
    for name in ("model.onnx", "model.onnx_data"):  # links to files with other names, as in the hub's cache
        (tmp_path / "model" / "onnx" / name).symlink_to((blobs / name).rename(blobs / str(len(name))))
    assert OnnxEmbedder(folder, 256, pooling="mean").embed_query("a") == pytest.approx(OnnxEmbedder().embed_query("a"))


def test_an_assistant_can_search_and_read_only_the_vault(vault, tmp_path):
    from mcp import Client, StdioServerParameters

    write(tmp_path, {"secret.md": "xyzzy", "My Vault/.hidden/a.md": "xyzzy"})
    (vault.path / "link.md").symlink_to(tmp_path / "secret.md")
    arguments = ["-m", "chunkana_vault", "mcp", str(vault.path), "--index-dir", str(vault.index_dir)]

    async def talk():
        async with Client(
            StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
        ) as client:
            assert {tool.name for tool in (await client.list_tools()).tools} == {"search", "passages", "read_note"}
            hits = await client.call_tool("search", {"query": "algae growing on the probe"})
            assert hits.structured_content["result"][0]["heading"] == "## Troubleshooting"
            write(vault.path, {"new.md": "Zebras have stripes."})
            passages = await client.call_tool("passages", {"query": "zebra", "budget": 100})
            assert passages.structured_content["result"][0]["text"] == "Zebras have stripes."
            assert (await client.call_tool("read_note", {"source": "new.md"})).content[0].text == "Zebras have stripes."
            for source in ("../secret.md", str(tmp_path / "secret.md"), "link.md", ".hidden/a.md", "none.md"):
                refusal = await client.call_tool("read_note", {"source": source})
                assert refusal.is_error and "xyzzy" not in refusal.content[0].text

    asyncio.run(talk())


def test_tags_and_links_count_only_in_prose(vault):
    text = "Text. #real\n\n    #include <x>\n\n<!-- #secret -->\n\n> ```\n> #define\n> ```\n\n$$ #x $$"
    write(vault.path, {"c.md": text + "\n\n%% [[Plot|it]] %%"})
    vault.index()
    tags = ["real", "include", "secret", "define", "x"]
    assert [tag for tag in tags if vault.keyword_search("text", tags=tag)] == ["real"]
    assert not vault.keyword_search("plot")
