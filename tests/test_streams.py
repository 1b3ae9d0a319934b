import io
import tracemalloc
from dataclasses import replace

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from chunkana import (
    ChunkConfig,
    ParseError,
    StreamingConfig,
    chunk_file_streaming,
    chunk_markdown,
    chunk_stream,
)
from tests.generators import configs, documents, prose

buffers = st.sampled_from([1, 2, 7, 64, 500, 100_000]).map(StreamingConfig)


def without_windows(chunks):
    chunks = list(chunks)
    windows = [chunk.metadata.pop("stream_window_index") for chunk in chunks]
    assert windows == sorted(windows)
    return chunks


def streamed(folder, text, config=None, streaming_config=None):
    path = folder / "streamed.md"
    path.write_bytes(text.encode())
    return without_windows(chunk_file_streaming(path, config, streaming_config))


@given(documents(), st.integers(1, 6), configs, buffers)
def test_a_streamed_file_gives_the_same_chunks(tmp_path_factory, text, copies, config, buffer):
    text = text * copies + "\n\n" + prose(4096) + "\n\n" + text * copies  # so that windows slide
    chunks, whole = streamed(tmp_path_factory.getbasetemp(), text, config, buffer), chunk_markdown(text, config)
    assert [chunk.to_dict() for chunk in chunks] == [chunk.to_dict() for chunk in whole]


@given(documents(), configs, buffers)
def test_one_pass_differs_only_through_what_the_first_window_decides(text, config, buffer):
    config = replace(config, strategy_override="code_aware", use_adaptive_sizing=False, extract_preamble=False)
    whole = chunk_markdown(text, config := replace(config, recover_structure=False))
    assume(not any("start_page" in chunk.metadata for chunk in whole))
    assert without_windows(chunk_stream(io.StringIO(text, newline=""), config, buffer)) == whole


@pytest.mark.parametrize("config", [ChunkConfig(300), ChunkConfig(1500, preserve_atomic_blocks=False)])
def test_the_corpus_as_one_stream(public_data, tmp_path, config):
    text = "\n".join(document["text"] for document in public_data("corpus/*")[::3]).replace("\n", "\r\n")
    assert streamed(tmp_path, text, config, StreamingConfig(3001)) == chunk_markdown(text, config)


@pytest.mark.parametrize(
    "piece",
    ["word ", "x", "A line of a log\n", "- item\n", "  - item\n", "> quote\n", "# h\n", "    code\n", "<p>a</p>\n"],
)
def test_text_without_blank_lines_streams_in_bounded_memory(tmp_path, piece):
    text = "- root\n" + piece * (700_000 // len(piece))
    assert streamed(tmp_path, text, None, StreamingConfig(50_000, max_memory_mb=0.3)) == chunk_markdown(text)


def test_memory_does_not_grow_with_the_file(tmp_path):
    path = tmp_path / "large.md"
    path.write_text(f"## Part\n\n{prose(3000)}\n\n- a\n- b\n\n" * 7000)
    tracemalloc.start()
    count = sum(1 for _ in chunk_file_streaming(path))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 7000
    assert peak < path.stat().st_size / 10


def test_chunks_arrive_before_the_stream_ends():
    stream = io.StringIO(f"# Part\n\n{prose(300)}\n\n" * 200)
    chunks = chunk_stream(stream, ChunkConfig(400), StreamingConfig(1000))
    assert next(chunks).metadata["stream_window_index"] == 0
    assert stream.tell() < 5000
    assert list(chunks)[-1].metadata["stream_window_index"] > 10


@pytest.mark.parametrize("block", ["```\n" + "code\n" * 400_000 + "```", "a|b\n-|-\n" + "1|2\n" * 500_000])
def test_a_block_beyond_the_memory_limit_is_refused_with_its_line(block):
    stream = io.StringIO(f"{prose(99)}\n\n" * 3000 + block + "\n\nEnd.")
    with pytest.raises(ParseError, match=r"line 6001.*max_memory_mb=1"):
        list(chunk_stream(stream, streaming_config=StreamingConfig(max_memory_mb=1)))


def test_a_stream_must_be_text():
    with pytest.raises(TypeError, match="text mode"):
        list(chunk_stream(io.BytesIO(b"# a")))
    with pytest.raises(TypeError, match="text stream"):
        chunk_stream("notes.md")


@pytest.mark.parametrize(
    "text",
    [
        f"{prose(100)}\n\n<h2>Fares\n:::\n- of\n- the\n- winter\n- and\n- spring</h2>\n\n{prose(100)}",
        "::: a\n" * 15 + "1. a\n" + "::: a\n" * 40,
        "1. a\n$$\n$$\n$$\n1. b\n1. c\n1. d\n1. e\n$$\n1. f",
    ],
    ids=["an HTML heading of many lines", "a list at the deepest admonition", "formulas under an item"],
)
def test_a_window_may_end_anywhere_in(text):
    config = ChunkConfig(12, strategy_override="code_aware", extract_preamble=False, recover_structure=False)
    for size in range(1, 24):
        chunks = without_windows(chunk_stream(io.StringIO(text), config, StreamingConfig(size)))
        assert chunks == chunk_markdown(text, config)
