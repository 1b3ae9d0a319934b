"""The examples in the docs, and the notebooks.

A `text` block right after an example is what it prints. UPDATE_DOCS=1 rewrites those; read their diff.
"""

import json
import os
import re
import shutil
from dataclasses import fields
from pathlib import Path

import pytest

from chunkana import ChunkConfig, ChunkMetadata
from chunkana.records import DEFAULT_KEYS, RecordOptions

ROOT = Path(__file__).parents[1]
EXAMPLE = re.compile(r"^```python\n(?P<code>.*?)^```\n(?:\n```text\n(?P<output>.*?)^```$)?", re.M | re.S)
NEEDS_EXTRA = re.compile(r"langchain|llama_?index|chunkana_vault|tokenizer=")
RELEASED = json.loads((ROOT / "tests" / "stored" / "examples.json").read_bytes())  # those of version 0.1.0


def read(page):
    return (ROOT / page).read_text(encoding="utf-8")


def is_core(code):
    return "from chunkana" in code and not NEEDS_EXTRA.search(code)


PAGES = ["README.md", "CONTRIBUTING.md", *(f"docs/{path.name}" for path in sorted(ROOT.glob("docs/*.md")))]
EXAMPLES = {page: list(EXAMPLE.finditer(read(page))) for page in PAGES}


@pytest.fixture(autouse=True)
def in_a_folder_with_the_sample(tmp_path, monkeypatch):
    shutil.copy(ROOT / "examples" / "manual.md", tmp_path)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def models():
    """The two names that other pages take from docs/models.md."""
    for module in ("langchain_classic", "langchain_chroma", "llama_index.core", "onnxruntime"):
        pytest.importorskip(module)
    variables = {}
    for example in EXAMPLES["docs/models.md"]:
        exec(example["code"], variables)
    return {name: variables[name] for name in ("embeddings", "embed_model")}


def check(page, examples, variables, capsys):
    printed = []
    for example in examples:
        exec(compile(example["code"], page, "exec"), variables)
        printed.append(capsys.readouterr().out)
    if os.environ.get("UPDATE_DOCS"):
        text = read(page)
        for example, output in zip(examples, printed, strict=True):
            if example["output"] is not None:
                text = text.replace(example[0], f"```python\n{example['code']}```\n\n```text\n{output}```")
        (ROOT / page).write_text(text, encoding="utf-8")
    else:
        assert printed == [example["output"] or "" for example in examples]


@pytest.mark.parametrize("page", [page for page in PAGES if any(is_core(found["code"]) for found in EXAMPLES[page])])
def test_the_examples_that_need_no_extra(page, capsys):
    check(page, [found for found in EXAMPLES[page] if is_core(found["code"])], {}, capsys)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if not all(is_core(found["code"]) for found in EXAMPLES[page])]
)
def test_all_examples(page, models, capsys):
    check(page, EXAMPLES[page], models, capsys)


@pytest.mark.parametrize("page", RELEASED)
def test_the_examples_of_the_last_release_still_run(page, request):
    variables = {} if all(map(is_core, RELEASED[page])) else request.getfixturevalue("models")
    for code in RELEASED[page]:
        exec(compile(code, page, "exec"), variables)


def test_the_dify_recipe_survives_being_cut_at_its_delimiter():
    exec(EXAMPLES["docs/recipes.md"][0]["code"], variables := {})
    pieces = Path("manual.txt").read_text(encoding="utf-8").split(variables["DELIMITER"])
    assert len(pieces) > 3 and all(piece.startswith("Tidewatch manual") and len(piece) <= 800 for piece in pieces)


def test_every_option_and_key_is_documented():
    options, keys = read("docs/configuration.md"), read("docs/metadata.md") + read("docs/hierarchy.md")
    assert [field.name for field in fields(ChunkConfig) if f"`{field.name}" not in options] == []
    assert [key for key in ChunkMetadata.__annotations__ if f"`{key}`" not in keys] == []
    names = [*DEFAULT_KEYS, *(field.name for field in fields(RecordOptions))]
    assert [name for name in names if f"`{name}`" not in read("docs/adapters.md")] == []


def test_the_api_reference_is_current(monkeypatch):
    pytest.importorskip("griffe")
    monkeypatch.syspath_prepend(ROOT / "tools")
    from api_reference import reference

    assert read("docs/api.md") == reference(), "run python tools/api_reference.py"


@pytest.mark.notebooks
@pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda path: path.stem)
def test_notebook(path):
    import nbclient
    import nbformat

    notebook = nbformat.read(path, as_version=4)
    assert any(cell.get("outputs") for cell in notebook.cells), "commit it with its outputs"
    nbclient.NotebookClient(notebook, timeout=600, resources={"metadata": {"path": path.parent}}).execute()
