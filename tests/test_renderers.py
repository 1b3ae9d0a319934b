import json
import pickle
from copy import deepcopy

import pytest

import chunkana
from chunkana import (
    Chunk,
    ChunkConfig,
    chunk_markdown,
    render_dify_style,
    render_for_embedding,
    render_inline_metadata,
    render_with_context,
    render_with_embedded_overlap,
    render_with_prev_overlap,
    visualize,
)
from tests.generators import count_words, prose

RENDERERS = [getattr(chunkana, name) for name in chunkana.__all__ if name.startswith("render_")]
HARD = ChunkConfig(120, preserve_atomic_blocks=False)


@pytest.mark.parametrize("render", RENDERERS)
def test_renderers_change_no_chunk(render):
    chunks = chunk_markdown(f"# A\n\n{prose(300)}", HARD)
    before = deepcopy(chunks)
    assert len(render(chunks)) == len(chunks) and render([]) == []
    assert chunks == before


def test_metadata_blocks():
    chunk = Chunk("Текст", 2, 3, {"header_path": "/Я</metadata>", "chunk_index": 0})
    assert render_inline_metadata([chunk]) == [
        '<metadata>\n{\n  "chunk_index": 0,\n  "header_path": "/Я<\\/metadata>"\n}\n</metadata>\n\nТекст'
    ]
    block = render_dify_style([chunk])[0].removeprefix("<metadata>").split("</metadata>")[0]
    assert json.loads(block) == {**chunk.metadata, "start_line": 2, "end_line": 3}


def test_overlap():
    chunks = [Chunk("b", 1, 1, {"previous_content": "a", "next_content": "c"}), Chunk("d", 1, 1)]
    assert render_with_embedded_overlap(chunks) == ["a\nb\nc", "d"]
    assert render_with_prev_overlap(chunks) == ["a\nb", "d"]


def test_context_is_the_trail_that_the_content_does_not_show():
    chunks = chunk_markdown(f"# A\n\n{prose(110)}\n\n## B\n\n{prose(100)}\n\n{prose(100)}", HARD)
    fronts = [shown.removesuffix(c.content) for shown, c in zip(render_with_context(chunks), chunks, strict=True)]
    assert fronts == ["", "A\n\n", "A > B\n\n"]
    assert render_with_context(chunks, "Doc")[2].startswith("Doc > A > B\n\n")
    assert render_with_context(chunks, "A") == render_with_context(chunks)


def test_a_cut_block_is_reopened_once():
    table = chunk_markdown("| a   | b |\n|-----|---|\n" + "| row | 1 |\n" * 30, HARD)
    assert all(shown.startswith("| a   | b |\n|-----|---|\n| row") for shown in render_with_context(table))
    assert all(shown.startswith("|a|b|\n|row|1|") for shown in render_for_embedding(table))
    code = chunk_markdown("~~~py\n" + "a[0](b)  \\_  <b>\n" * 30 + "~~~", HARD)
    assert all(shown.startswith("~~~py\na[0](b)") for shown in render_with_context(code))
    assert render_for_embedding(code) == render_with_context(code)


def test_context_that_would_crowd_out_the_content_is_shortened():
    text = f"# {'Outer ' * 9}\n## Inner\n\n{prose(400)}"
    chunks = chunk_markdown(text, ChunkConfig(100, size_includes_context=True))
    assert render_with_context(chunks)[-1].startswith("Inner\n\n")
    assert max(map(len, render_with_context(chunks))) <= 100


@pytest.mark.parametrize("measure", [None, count_words])
@pytest.mark.parametrize("render", [render_with_context, render_for_embedding])
def test_a_title_given_to_chunking_is_on_every_chunk_and_within_the_limit(render, measure):
    config = ChunkConfig(40 if measure else 150, length_function=measure, size_includes_context=True)
    shown = render(chunk_markdown(f"# A\n\n{prose(900)}\n\n## B\n\n{prose(900)}", config, title="Ferry\nguide"))
    assert len(shown) > 5 and all(text.startswith("Ferry guide") for text in shown)
    assert max(map(measure or len, shown)) <= config.max_chunk_size


def test_a_title_that_a_heading_has_is_not_repeated():
    chunks = chunk_markdown(f"# Ferries\n\n{prose(300)}", HARD, title="ferries")
    assert [text.lower().count("ferries") for text in render_with_context(chunks)] == [1] * len(chunks)


def test_a_chunk_renders_the_same_after_it_is_stored_or_copied():
    text = f"# A\n\n<!-- {prose(300)} -->\n\nSee [it][a]. {prose(200)}\n\n[a]: /b"
    chunks = chunk_markdown(text, ChunkConfig(100, size_includes_context=True), title="T")
    assert not {"title_room", "context_shortened", "payload_chars"} & {key for c in chunks for key in c.metadata}
    for copies in (
        [Chunk.from_json(c.to_json()) for c in chunks],
        pickle.loads(pickle.dumps(chunks)),
        deepcopy(chunks),
    ):
        assert copies == chunks and render_for_embedding(copies) == render_for_embedding(chunks)


def test_the_page_finds_strings_again_after_many_that_were_rewritten():
    pieces = [f"Piece {number} {'x' * 500}" for number in range(400)]
    page = visualize("\n\n".join(pieces), [piece.upper() for piece in pieces[:-1]] + pieces[-1:])
    assert page.html.count("not in the source") == 399


def test_the_page_shows_text_as_text(tmp_path):
    text = '---\na: 1\n---\n# <script>alert(1)</script> `<img src=x>`\n\n</pre><script>"\x1b $$x$$'
    page = visualize(text, {"<b>ours": chunk_markdown(text), "theirs": [text[:20], text[15:], "rewritten"]}, 40)
    page.save(tmp_path / "page.html")
    saved = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert not any(raw in saved for raw in ("<script", "<img", "<b>ours", "\x1b", "http:", "https:"))
    assert all(part in saved for part in ("in no chunk", "not in the source", "over the limit", "limit 40"))
    assert page._repr_html_().count("<") == 2
    assert "No chunks" in visualize("", []).html


def test_reprs_are_short():
    text = f"# A\n\n{prose(3000)}"
    assert (
        repr(chunk_markdown(text)[0])
        == "<Chunk '/A' lines 1-3, 3005 chars: '# A Word number 0 is here. Word number …'>"
    )
    assert (
        repr(chunkana.chunk_hierarchical(text, ChunkConfig(2000)))
        == "<Tree of 2 leaves in 1 sections, 3 levels, fallback>"
    )
