import json
from pathlib import Path

import pytest

from chunkana import ChunkConfig, validate_chunks
from tests import fuzz, hostile

DOCUMENTS = dict(hostile.documents(5_000))
FINDS = json.loads(Path(__file__).with_name("fuzz_finds.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("preserve", [True, False])
def test_long_runs_keep_the_guarantees_and_bounded_metadata(preserve):
    config = ChunkConfig(1000, preserve_atomic_blocks=preserve, latex_display_only=False)
    for name, text in DOCUMENTS.items():
        chunks = hostile.exercise(text, config)
        assert validate_chunks(chunks, text, config).errors == [], name
        assert all(len(repr(chunk.metadata)) < 6000 for chunk in chunks), name


@pytest.mark.parametrize("find", FINDS, ids=range(len(FINDS)))
def test_what_fuzzing_found(find):
    fuzz.check(find["text"], fuzz.config_from(bytes(find["options"])))
