"""Data moves one way, so imports do too."""

import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
STAGES = ["_read", "_scan", "_outline", "_cut", "_build"]
PLAIN_TYPES = {"_native", "chunk", "config", "elements", "errors", "limits"}


def imported_from_chunkana(folder):
    """Each dotted name, as a list without its leading `chunkana`."""
    names = []
    for path in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                names += [f"{prefix}{alias.name}".split(".") for alias in node.names]
    return [name[1:] for name in names if name[0] == "chunkana"]


@pytest.mark.parametrize("stage", STAGES)
def test_a_stage_imports_only_earlier_stages(stage):
    allowed = PLAIN_TYPES | set(STAGES[: STAGES.index(stage) + 1])
    assert {name[0] for name in imported_from_chunkana(f"chunkana/{stage}")} <= allowed


@pytest.mark.parametrize("package", ["chunkana_langchain", "chunkana_llamaindex", "chunkana_vault"])
def test_an_adapter_imports_only_public_names(package):
    names = imported_from_chunkana(package)
    assert names and [name for name in names if any(part.startswith("_") for part in name)] == []
