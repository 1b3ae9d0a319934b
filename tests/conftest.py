import json
import os
from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from chunkana import analyze_markdown

settings.register_profile(
    "quick", max_examples=150, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile("long", settings.get_profile("quick"), max_examples=5000, derandomize=False)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))

os.environ["ANONYMIZED_TELEMETRY"] = "False"  # Chroma's, also in the docs' examples

if find_spec("llama_index") and (core := find_spec("llama_index.core")):
    # It ships tiktoken's encodings, which saves the tests a download.
    os.environ.setdefault("TIKTOKEN_CACHE_DIR", str(Path(core.origin).parent / "_static" / "tiktoken_cache"))


@pytest.fixture(scope="session")
def public_data():
    """A function that reads the JSON Lines files matching a pattern in the public data folder."""
    if not (folder := os.environ.get("CHUNKANA_TEST_DATA")):
        pytest.skip("CHUNKANA_TEST_DATA does not name the folder of public data")

    def read(pattern):
        paths = sorted(Path(folder).glob(pattern))
        assert paths, f"nothing matches {pattern} in {folder}"
        return [json.loads(line) for path in paths for line in path.read_bytes().splitlines()]

    return read


@pytest.fixture
def documented():
    """A function that runs the example in docs/scale.md that contains a marker, and returns its variables."""

    def run(marker, **variables):
        page = (Path(__file__).parents[1] / "docs" / "scale.md").read_text(encoding="utf-8")
        (example,) = [block.content for block in analyze_markdown(page).code_blocks if marker in block.content]
        exec(example, variables)
        return variables

    return run


@pytest.fixture
def vault(tmp_path):
    from chunkana_vault import Vault
    from tests.embedders import CountingEmbedder
    from tests.test_files import TEXT
    from tests.test_vault import write

    write(tmp_path / "My Vault", {"manual.md": TEXT, "sub/Pottery.MD": "Loose start.\n\n## Tasks\n\nFire the kiln."})
    return Vault(tmp_path / "My Vault", tmp_path / "index", CountingEmbedder())
