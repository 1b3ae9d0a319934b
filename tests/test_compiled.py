"""Compiled classes that the garbage collector doesn't know must still be freed, and safely."""

import gc
import os
import subprocess
import sys
import weakref

import pytest

from chunkana import ChunkConfig, chunk_markdown

DEEP_QUOTE = "chunk_markdown('> ' * 70 + 'a')"
CHUNKS_IN_A_CHAIN = "chain = None\nfor _ in range(20_000): chain = [chunk_markdown('# a')[0], chain]\ndel chain"


@pytest.mark.parametrize("program", [DEEP_QUOTE, CHUNKS_IN_A_CHAIN], ids=["quote", "chain"])
def test_deeply_nested_objects_are_freed_safely(program):
    command = [sys.executable, "-c", f"from chunkana import chunk_markdown\n{program}"]
    result = subprocess.run(command, env={**os.environ, "PYTHONMALLOC": "debug"}, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")


def test_an_object_that_holds_its_chunks_and_their_length_function_is_collected():
    class Indexer:
        def count(self, text):
            return len(text.split())

    indexer = Indexer()
    indexer.chunks = chunk_markdown("# Fares\n\nNine crowns.", ChunkConfig(50, length_function=indexer.count))
    chunk_markdown("Another config takes the place of the last.")
    reference = weakref.ref(indexer)
    del indexer
    gc.collect()
    assert reference() is None
