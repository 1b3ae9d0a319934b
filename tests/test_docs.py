"""The examples in the README and the docs, and the notebooks."""

import shutil
from dataclasses import fields
from pathlib import Path

import pytest

from chunkana import ChunkConfig, ChunkMetadata, analyze_markdown
from chunkana.records import DEFAULT_KEYS, RecordOptions

ROOT = Path(__file__).parents[1]


def read(page):
    return (ROOT / page).read_text(encoding="utf-8")


def examples(page):
    return [block.content for block in analyze_markdown(read(page)).code_blocks if block.language == "python"]


PAGES = [
    page for page in ("README.md", *(f"docs/{path.name}" for path in sorted(ROOT.glob("docs/*.md")))) if examples(page)
]


@pytest.mark.parametrize("page", PAGES)
def test_examples(page, tmp_path, monkeypatch):
    from tests import test_langchain, test_llamaindex

    shutil.copy(ROOT / "notebooks" / "manual.md", tmp_path / "manual.md")
    monkeypatch.chdir(tmp_path)
    variables = {"embeddings": test_langchain.Words(), "embed_model": test_llamaindex.Words()}
    for example in examples(page):
        exec(compile(example, page, "exec"), variables)


def test_every_option_and_key_is_documented():
    options, keys = read("docs/configuration.md"), read("docs/metadata.md") + read("docs/hierarchy.md")
    assert [field.name for field in fields(ChunkConfig) if f"`{field.name}" not in options] == []
    assert [key for key in ChunkMetadata.__annotations__ if f"`{key}`" not in keys] == []
    names = [*DEFAULT_KEYS, *(field.name for field in fields(RecordOptions))]
    assert [name for name in names if f"`{name}`" not in read("docs/adapters.md")] == []


@pytest.mark.notebooks
@pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda path: path.stem)
def test_notebook(path):
    import nbclient
    import nbformat

    notebook = nbformat.read(path, as_version=4)
    assert any(cell.get("outputs") for cell in notebook.cells), "commit it with its outputs"
    nbclient.NotebookClient(notebook, timeout=600, resources={"metadata": {"path": path.parent}}).execute()
