"""Time grows in proportion to the input. Only ratios are checked, so the machine's speed does not matter."""

import gc
import io
import time

import pytest

from chunkana import ChunkConfig, chunk_hierarchical, chunk_markdown, chunk_stream, render_for_embedding, visualize

FACTOR = 8
BOUND = 3 * FACTOR  # linear code gives about 8, and quadratic code up to 64
MEASURABLE = 0.02  # seconds; a shorter run hides a cheap quadratic term, such as one `str.find` for each chunk
ROUNDS = 4
LONG = 150_000  # a paragraph this long is read in pieces, which costs a constant factor more

SOFT = ChunkConfig(400)
HARD = ChunkConfig(400, preserve_atomic_blocks=False, size_includes_context=True)
WORDS = ChunkConfig(80, length_function=lambda text: len(text.split()))
GROUPED = ChunkConfig(400, group_related_tables=True)
UNCUT = ChunkConfig(10**9)
TABLE_HEAD = "| a | b |\n|---|---|\n"

# The config, an opening, the piece that is repeated, and an ending.
SHAPES = {
    "one line of sentences": (SOFT, "", "The tide is out. ", ""),
    "one line of words": (SOFT, "", "tide ", ""),
    "one word": (SOFT, "", "x", ""),
    "one line without spaces": (SOFT, "", "潮が引いた。", ""),
    "paragraphs with CRLF": (SOFT, "", "The tide is out.\r\n\r\n", ""),
    "paragraphs sized in words": (WORDS, "", "The tide is out.\n\n", ""),
    "a list": (SOFT, "Items:\n\n", "- an item\n  - and its part\n", ""),
    "a quote": (SOFT, "", "> The tide is out.\n>\n", ""),
    "a table under a hard limit": (HARD, "Rows:\n\n" + TABLE_HEAD, "| one | two |\n", ""),
    "an HTML table under a hard limit": (HARD, "<table>", "<tr><td>one</td></tr>", "</table>"),
    "a fence under a hard limit": (HARD, "```py\n", "print(1)\n", "```"),
    "a fence that is all opener": (HARD, "", "`", ""),
    "a payload under a hard limit": (HARD, "![a](data:image/png;base64,", "QUJD", ")"),
    "sections": (SOFT, "# Top\n\n", "## Title\n\nText.\n\n", ""),
    "bare headings": (SOFT, "", "## Title\n", ""),
    "sections in one chunk": (UNCUT, "", "## Title\n\n```\nx\n```\n\n", ""),
    "fences with lead-ins": (SOFT, "", "Run:\n\n```py\nx\n```\n\n", ""),
    "grouped tables": (GROUPED, "", TABLE_HEAD + "| 1 | 2 |\n\n", ""),
    "a comment under a hard limit": (HARD, "<!--\n", "A hidden line.\n", "-->"),
    "a cut paragraph of links": (HARD, "", "[a](b.md) and `c` ", ""),
    "pages with headings": (SOFT, "", "\f# Report\n\n**1.1 Tides**\n\nThe tide is\n\n7\n", ""),
    "a table over many pages": (HARD, TABLE_HEAD, "| 1 | 2 |\n| 3 | 4 |\n\n-----\n\n", ""),
    "a contents page": (SOFT, "\f", "Tides . . . . . . . 4\n", "\nTides\n"),
    "a transcript": (SOFT, "", "Ann: The tide is out.\n", ""),
    "admonitions": (SOFT, "", "::: tip\n## Title\nText.\n:::\n\n", ""),
    "stray block openers": (SOFT, "", "<!--\n\n\\[\n\n\\begin{a}\n\n<table>\n\n::: tip\n\n", ""),
    "stray inline openers": (SOFT, "", "[a ![b](c <d *e ", ""),
}


def cpu_time(run, text):
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        start = time.process_time()
        run(text)
        return time.process_time() - start
    finally:
        if was_enabled:
            gc.enable()


def growth(run, opening, piece, ending, least=4000):
    """How many times longer `run` takes when the piece is repeated FACTOR times as often."""
    count = least // len(piece)
    while min(cpu_time(run, opening + piece * count + ending) for _ in range(2)) < MEASURABLE:
        count += count // 2
    small, large = (opening + piece * repeats + ending for repeats in (count, FACTOR * count))
    best_small = best_large = float("inf")
    for _ in range(ROUNDS):  # noise only adds time, so another round is needed only while the ratio is too high
        best_small = min(best_small, cpu_time(run, small), cpu_time(run, small))
        best_large = min(best_large, cpu_time(run, large))
        if best_large < BOUND * best_small:
            break
    return best_large / best_small


@pytest.mark.parametrize("shape", SHAPES)
def test_chunking_is_linear(shape):
    config, *parts = SHAPES[shape]
    assert growth(lambda text: chunk_markdown(text, config), *parts) < BOUND


@pytest.mark.parametrize("shape", ["sections", "one line of sentences"])
def test_building_a_tree_is_linear(shape):
    config, *parts = SHAPES[shape]
    assert growth(lambda text: chunk_hierarchical(text, config).get_flat_chunks(), *parts) < BOUND


@pytest.mark.parametrize("shape", ["a table under a hard limit", "stray inline openers"])
def test_rendering_one_large_chunk_is_linear(shape):
    _, *parts = SHAPES[shape]
    assert growth(lambda text: render_for_embedding(chunk_markdown(text, UNCUT)), *parts, least=LONG) < BOUND


@pytest.mark.parametrize("piece", ["\n", "- an item\n  - and its part\n"])
def test_streaming_is_linear(piece):
    assert growth(lambda text: list(chunk_stream(io.StringIO(text), SOFT)), "Items:\n\n", piece, "End.") < BOUND


def test_showing_rewritten_strings_is_linear():
    assert growth(lambda text: visualize(text, text.upper().split("\n\n")), "", "The tide is out.\n\n", "") < BOUND
