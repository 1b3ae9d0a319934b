import json
import pickle
import sys

import pytest

from chunkana import (
    ChunkConfig,
    ConfigValidationError,
    MarkdownChunker,
    chunk_markdown,
    chunk_with_metrics,
    render_with_context,
    validate_chunks,
)
from chunkana._cut.scale import Scale
from tests.generators import count_words, prose

tiktoken, tokenizers = pytest.importorskip("tiktoken"), pytest.importorskip("tokenizers")
MINILM = "Xenova/all-MiniLM-L6-v2"  # its tokenizer file pads and truncates to 128
TEXT = f"# Guide\n\n{prose(3000)}\n\n## Прочее\n\n{'Маяк <|endoftext|> 渡口👩‍👩‍👧 ' * 150}\n\n{'a1!' * 900}"


def cl100k(text):
    return len(tiktoken.get_encoding("cl100k_base").encode_ordinary(text))


@pytest.mark.parametrize("name", ["cl100k_base", "gpt-4"])
@pytest.mark.parametrize("limit", [8, 60, 300])
def test_tiktoken_limits_hold_on_the_final_text(name, limit):
    config = ChunkConfig(limit, tokenizer=name, size_includes_context=True)
    chunks = chunk_markdown(TEXT, config)
    assert 0.7 * limit < max(map(cl100k, render_with_context(chunks))) <= limit
    assert validate_chunks(chunks, TEXT, config).is_valid


@pytest.mark.parametrize(
    "text",
    [
        "The ferry leaves the north pier every hour, unless the wind is too strong for the crossing. " * 9,
        "\n".join(f"x[{number}] = f({number * 7}, 'k{number}')" for number in range(40)),
        "渡し船は、風が強すぎない限り、北の桟橋から一時間ごとに出ます。" * 9,
    ],
    ids=["prose", "code", "japanese"],
)
def test_the_estimate_is_near_the_count(text):
    assert Scale(cl100k).guess_size(text) == pytest.approx(cl100k(text), rel=0.3)


def test_a_padding_and_truncating_tokenizer_with_special_tokens():
    measure = MarkdownChunker(ChunkConfig(tokenizer=MINILM)).measure
    assert (measure(""), measure("word " * 500)) == (2, 502)
    _, metrics = chunk_with_metrics(TEXT, ChunkConfig(200, tokenizer=MINILM))
    assert 150 < metrics.max_size <= 200


def test_a_local_tokenizer_file(tmp_path):
    model = {"type": "WordLevel", "vocab": {"?": 0}, "unk_token": "?"}
    spec = {"version": "1.0", "model": model, "pre_tokenizer": {"type": "WhitespaceSplit"}, "added_tokens": []}
    (tmp_path / "tokenizer.json").write_text(json.dumps(spec))
    by_words = chunk_markdown(TEXT, ChunkConfig(50, length_function=count_words))
    for name in (tmp_path, tmp_path / "tokenizer.json"):
        chunker = pickle.loads(pickle.dumps(MarkdownChunker(ChunkConfig(50, tokenizer=str(name)))))
        assert chunker.chunk(TEXT) == by_words


def test_a_padded_table_that_fits_in_tokens_stays_whole():
    table = "| a | b |\n|---|---|\n" + "\n".join([f"| x{' ' * 80}| y{' ' * 80}|"] * 8)
    config = ChunkConfig(100, tokenizer="cl100k_base", preserve_atomic_blocks=False)
    assert table in [chunk.content for chunk in chunk_markdown(f"{prose(300)}\n\n{table}\n\n{prose(300)}", config)]


def test_the_corpus_is_tokenized_little_more_than_once(public_data):
    measured = []
    chunker = MarkdownChunker(ChunkConfig(400, length_function=lambda text: measured.append(len(text)) or cl100k(text)))
    texts = [document["text"] for document in public_data("corpus/*")[::2]]
    chunks = [chunk for text in texts for chunk in chunker.chunk(text)]
    assert sum(measured) <= 1.15 * sum(map(len, texts))
    assert all((cl100k(chunk.content) > 400) == ("allow_oversize" in chunk.metadata) for chunk in chunks)


def test_a_section_that_fits_is_not_cut_for_a_file_that_only_looks_large():
    text = f"## Plan\n\nThe beds ![sketch](data:image/png;base64,{'QUJD' * 80}) lie north.\n\nAll move one down."
    assert [c.content for c in chunk_markdown(text, ChunkConfig(60, length_function=count_words))] == [text]


def test_errors_say_what_to_do(monkeypatch, tmp_path):
    with pytest.raises(ConfigValidationError, match="max_chunk_size must hold one character"):
        chunk_markdown("🦩", ChunkConfig(1, tokenizer="cl100k_base"))
    with pytest.raises(ConfigValidationError, match="tokenizer must be"):
        MarkdownChunker(ChunkConfig(tokenizer=str(tmp_path / "missing.json")))
    monkeypatch.setitem(sys.modules, "tiktoken", None)
    with pytest.raises(ImportError, match=r"chunkana\[tokens\]"):
        MarkdownChunker(ChunkConfig(tokenizer="p50k_base"))


def test_an_encoding_that_cannot_be_downloaded_is_a_clear_error(monkeypatch):
    def offline(name):
        raise OSError("no route")

    monkeypatch.setattr(tiktoken, "get_encoding", offline)
    with pytest.raises(ConfigValidationError, match=r"TIKTOKEN_CACHE_DIR.*no route"):
        MarkdownChunker(ChunkConfig(tokenizer="p50k_edit"))
