"""The exact value of each key in docs/metadata.md."""

import io

import pytest

from chunkana import (
    AdaptiveSizeConfig,
    ChunkConfig,
    StreamingConfig,
    analyze_markdown,
    chunk_hierarchical,
    chunk_markdown,
    chunk_stream,
)
from tests.examples import bullets, code, formula, join, paragraph, table

ABSENT = "(absent)"
HARD = {"preserve_atomic_blocks": False}


def values(keys, text, size=200, **options):
    """Each chunk's value of one key, or its tuple of values of several."""
    chunks = chunk_markdown(text, ChunkConfig(size, **options))
    rows = [tuple(chunk.metadata.get(key, ABSENT) for key in keys.split()) for chunk in chunks]
    return rows if " " in keys else [value for (value,) in rows]


def lines(text, size=200, **options):
    return [(c.start_line, c.end_line, c.line_count) for c in chunk_markdown(text, ChunkConfig(size, **options))]


def test_a_plain_chunk_has_only_the_keys_that_are_always_present():
    (chunk,) = chunk_markdown(paragraph(50), ChunkConfig(200))
    assert type(chunk.metadata) is dict
    assert chunk.metadata == {
        "chunk_index": 0,
        "start_index": 0,
        "end_index": 50,
        "header_path": "/",
        "header_path_list": [],
        "content_type": "text",
        "chunk_type": "section",
        "strategy": "fallback",
        "has_code": False,
    }


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_lines_count_the_front_matter_and_run_through_the_blank_lines_after(end):
    text = "---\na: 1\n---\n\n# A\na\n\n\n# B\nb\n\n\nc".replace("\n", end)
    assert lines(text, split_level=1) == [(5, 8, 4), (9, 13, 5)]


def test_chunks_share_a_line_only_if_it_was_cut():
    assert lines(f"{paragraph(150)} {paragraph(150)}\n{paragraph(150)}") == [(1, 1, 1), (1, 1, 1), (2, 2, 1)]


def test_offsets_are_in_characters_and_count_the_bom_and_front_matter():
    text = "\ufeff---\r\na: 1\r\n---\r\n# Я\r\n🌊 \r\n\r\n# B\r\nb\r\n"
    assert values("chunk_index start_index end_index", text, split_level=1) == [(0, 17, 23), (1, 28, 34)]


def test_the_path_and_its_level():
    text = join("Hi.", "# A", "a", "### B/C", "b", "D\n---", "d", "# E", "e")
    assert values("header_path header_path_list header_level", text, split_level=6) == [
        ("/__preamble__", [], ABSENT),
        ("/A", ["A"], 1),
        ("/A/B/C", ["A", "B/C"], 3),
        ("/A/D", ["A", "D"], 2),
        ("/E", ["E"], 1),
    ]


def test_chunks_do_not_share_their_path_lists():
    first, second = values("header_path_list", join("# A", paragraph(150), paragraph(150)))
    first.append("B")
    assert second == ["A"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (join("# A", paragraph(150), paragraph(150)), [("/A", 1, 1, ABSENT), ("/A", 1, ABSENT, ABSENT)]),
        (join("# A", "## B", "### C", "c"), [("/A/B/C", 3, 3, ABSENT)]),
        (join("# A", "a", "## B", "b", "### C", "c"), [("/A", 1, 1, ["B", "C"])]),
        (join("# A", "## B", "b", "## C", "c"), [("/A", 1, 1, ["B", "C"])]),
        (join("# A", "## B", "## C", "c"), [("/A/C", 2, 2, ["B"])]),
        (join("# A", "a", "# B", "b"), [("/", ABSENT, ABSENT, ["A", "B"])]),
        (join("# A", paragraph(195), "## B", "b", "## C", "c"), [("/A", 1, 1, ABSENT), ("/A", 1, ABSENT, ["B", "C"])]),
    ],
)
def test_the_headings_that_a_chunk_shows(text, expected):
    assert values("header_path header_level headings_shown sub_headers", text, strategy_override="fallback") == expected


@pytest.mark.parametrize(
    ("block", "content_type", "has_code"),
    [
        ("Plain `code` and more.", "text", False),
        ("> A quote.", "text", False),
        (formula(20), "text", False),
        (code(20), "code", True),
        ("~~~\nx\n~~~", "code", True),
        ("    indented", "code", True),
        (table(20), "table", False),
        ("<table><tr><td>a</td></tr></table>", "table", False),
        (bullets(2), "list", False),
        (join("1. One", "Text.", "- Two"), "list", False),
        (join(code(20), "    indented"), "code", True),
        (join(code(20), table(20)), "mixed", True),
        (join(table(20), bullets(2)), "mixed", False),
        ("- Run:\n  ```\n  x\n  ```", "mixed", True),
        (join(table(20), "Text.", "    indented"), "mixed", True),
    ],
)
def test_content_type_and_has_code(block, content_type, has_code):
    assert values("content_type has_code", join("# A", "Hi.", block)) == [(content_type, has_code)]


def test_content_type_and_has_code_are_of_the_chunk_and_strategy_of_the_document():
    text = join(code(20), "# A", code(20), "# B", "b", "# C", bullets(1), "# D", "d")
    assert values("content_type has_code strategy", text) == [
        ("preamble", True, "code_aware"),
        ("code", True, "code_aware"),
        ("text", False, "code_aware"),
        ("list", False, "code_aware"),
        ("text", False, "code_aware"),
    ]


def test_without_extract_preamble_nothing_is_a_preamble():
    text = join(paragraph(200), "# A", "a")
    assert values("header_path content_type", text, extract_preamble=False) == [("/", "text"), ("/A", "text")]


def test_the_inner_nodes_of_a_tree_are_sections():
    tree = chunk_hierarchical(join("# A", paragraph(150), paragraph(150), "# B", "b"), ChunkConfig(200, split_level=1))
    assert [node.metadata["content_type"] for node in tree.chunks[1:]] == ["section", "text", "text", "text"]


def test_chunk_type_is_the_finer_of_the_cuts_at_either_end():
    text = join("# A", paragraph(150), f"{paragraph(150)} {paragraph(150)}", paragraph(300), paragraph(150), "# B", "b")
    expected = ["paragraph", "sentence", "sentence", "fragment", "fragment", "paragraph", "section"]
    assert values("chunk_type", text, split_level=1) == expected


def test_a_cut_between_items_or_rows_is_a_paragraph_cut_and_between_lines_a_fragment():
    assert values("chunk_type", bullets(15)) == ["paragraph"] * 2
    assert values("chunk_type", table(20) + "\n| a row |" * 25, **HARD) == ["paragraph"] * 2
    assert values("chunk_type", "```\n" + "x = 1\n" * 50 + "```", **HARD) == ["fragment"] * 2


COUNTING = join("One two three four five six.", "Seven eight nine ten eleven.", "Twelve thirteen fourteen.")


def test_overlap_is_the_whole_words_at_the_edges_of_the_neighbours():
    assert values("previous_content overlap_size next_content", COUNTING, 30, overlap_size=12, overlap_cap_ratio=1) == [
        (ABSENT, ABSENT, "Seven eight"),
        ("five six.", 9, "Twelve"),
        ("ten eleven.", 11, ABSENT),
    ]


def test_overlap_is_capped_by_the_size_of_the_neighbour_it_comes_from():
    text = join("a " * 49 + "aa", "b " * 9 + "bb")
    assert values("previous_content next_content", text, 100, overlap_size=90) == [
        (ABSENT, "b b b b"),
        ("a " * 16 + "aa", ABSENT),
    ]


@pytest.mark.parametrize("options", [{"overlap_size": 0}, {"overlap_cap_ratio": 0}, {"overlap_size": 3}])
def test_overlap_without_room_for_a_word_is_absent(options):
    assert values("previous_content overlap_size next_content", COUNTING, 30, **options) == [(ABSENT,) * 3] * 3


def test_overlap_size_is_in_the_unit_of_the_limit():
    text = join("abc " * 39 + "abc", "def " * 39 + "def")
    options = {"overlap_size": 5, "length_function": lambda text: len(text.split())}
    assert values("previous_content overlap_size", text, 50, **options)[1] == ("abc abc abc abc abc", 5)


@pytest.mark.parametrize(
    ("block", "reason"),
    [
        (code(201), "code_block_integrity"),
        (table(201), "table_integrity"),
        (f"<table><tr><td>{paragraph(200)}</td></tr></table>", "table_integrity"),
        (formula(201), "latex_integrity"),
        (f"[a](data:text/plain;base64,{'QUJD' * 50})", "data_uri"),
    ],
    ids=["fence", "table", "HTML table", "math", "link"],
)
def test_oversize(block, reason):
    text = join(block, paragraph(200))
    assert values("allow_oversize oversize_reason", text) == [(True, reason), (ABSENT, ABSENT)]
    assert set(values("allow_oversize oversize_reason", text, **HARD)) == {(ABSENT, ABSENT)}


def test_a_chunk_is_small_under_the_minimum():
    assert values("small_chunk small_chunk_reason", paragraph(24)) == [(True, "cannot_merge")]
    assert values("small_chunk small_chunk_reason", paragraph(25)) == [(ABSENT, ABSENT)]


def test_a_small_piece_at_either_end_of_a_cut_section():
    assert values("small_chunk small_chunk_reason", join("Hi.", code(200), "Bye.")) == [
        (True, "cut_section"),
        (ABSENT, ABSENT),
        (True, "cut_section"),
    ]


@pytest.mark.parametrize(
    ("text", "language", "role"),
    [
        (code(20), "py", "standalone"),
        (join("# A", code(20, "")), ABSENT, "standalone"),
        (join("Run:", code(20)), "py", "example"),
        (join(code(20), "That is all."), "py", "example"),
        ('```js title="a.js"\nx\n```', "js", "standalone"),
        (code(20, "output"), "output", "output"),
        (join("Output:", code(20, "text")), "text", "output"),
        (join("Результат:", code(20, "")), ABSENT, "output"),
        (join("Output:", code(20)), "py", "example"),
        (join("Run:", code(20), code(20, "output")), "py", "example"),
        ("No code.", ABSENT, ABSENT),
    ],
)
def test_language_and_role_are_of_the_first_code_block(text, language, role):
    assert values("code_language code_role", text) == [(language, role)]


@pytest.mark.parametrize(
    ("blocks", "relationship", "count"),
    [
        ([code(20)], ABSENT, ABSENT),
        ([code(20), code(20, "js")], ABSENT, ABSENT),
        ([code(20), "## B", code(12)], ABSENT, ABSENT),
        ([code(20), code(20)], "sequential", 2),
        ([code(20), "Then:", code(20), code(20)], "sequential", 3),
        ([code(20), code(20, "output")], "code_output", 2),
        ([code(20), code(20), code(20, "output")], "code_output", 3),
        (["Before:", code(20), "After:", code(20)], "before_after", 2),
        (["```py\n# bad\n```", "```py\n# good\n```", code(20)], "before_after", 3),
    ],
)
def test_related_code(blocks, relationship, count):
    assert values("code_relationship related_code_count", join("# A", *blocks)) == [(relationship, count)]


def test_code_has_no_role_or_relationship_without_its_binding():
    keys, text = "code_language code_role code_relationship related_code_count", join(code(20), code(20))
    assert values(keys, text, enable_code_context_binding=False) == [("py", ABSENT, ABSENT, ABSENT)]


@pytest.mark.parametrize(
    ("header", "rows"),
    [
        ("| a | b |\n|---|--:|", "\n| one | two |" * 30),
        ("<table>\n<tr><th>a</th></tr>", "\n<tr><td>one</td></tr>" * 20 + "\n</table>"),
    ],
    ids=["GFM", "HTML"],
)
def test_the_pieces_of_a_cut_table(header, rows):
    assert values("table_header continues_table lead_in", join("Fares:", header + rows, paragraph(200)), **HARD) == [
        (header, ABSENT, ABSENT),
        (header, True, "Fares:"),
        (header, True, "Fares:"),
        (ABSENT, ABSENT, ABSENT),
    ]


def test_a_whole_table_has_no_table_header():
    assert values("table_header continues_table", table(200), **HARD) == [(ABSENT, ABSENT)]


@pytest.mark.parametrize(("marker", "language"), [("```", "py"), ("~~~~", "js"), ("```", "")])
def test_the_pieces_of_a_cut_fence(marker, language):
    text = join("Run:", f"{marker}{language}\n" + "x = 1\n" * 80 + marker, paragraph(200))
    assert values("open_fence lead_in has_code", text, **HARD) == [
        (ABSENT, ABSENT, True),
        (marker + language, "Run:", True),
        (marker + language, "Run:", True),
        (ABSENT, ABSENT, False),
    ]


@pytest.mark.parametrize(
    ("opening", "lead_in"),
    [("Pack these:", "Pack these:"), (join("Pack these:", "## List"), ABSENT), ("# List", ABSENT), (code(12), ABSENT)],
)
def test_the_lead_in_of_a_cut_list_is_the_text_right_before_it(opening, lead_in):
    found = values("lead_in", join(opening, bullets(22)), strategy_override="fallback", extract_preamble=False)
    assert found == [ABSENT, lead_in, lead_in]


def test_a_long_lead_in_gives_its_last_sentence_or_nothing():
    def lead_in(opening):
        return values("lead_in", join(opening, bullets(60)), 1000)[-1]

    assert lead_in(paragraph(200, ":")) == paragraph(200, ":")
    assert lead_in(paragraph(201, ":")) == ABSENT
    assert lead_in(f"{paragraph(200)} Pack these:") == "Pack these:"


def test_table_group_count_is_of_the_largest_group():
    text = join(table(20), table(20), "\n" * 10, table(20), table(20), table(20))
    assert values("table_group_count", text, group_related_tables=True) == [3]


def test_table_groups():
    keys, text = "is_table_group table_group_count", join("# A", *[table(20)] * 3, "# B", table(20))
    assert values(keys, text, group_related_tables=True) == [(True, 3), (ABSENT, ABSENT)]
    assert values(keys, text) == [(ABSENT, ABSENT)] * 2


@pytest.mark.parametrize(
    ("text", "weight", "complexity"),
    [
        (join(paragraph(48), code(50)), "code_weight", 0.25),
        (join(paragraph(73), table(25)), "table_weight", 0.125),
        (join(paragraph(23), bullets(1, 75)), "list_weight", 0.375),
        (f"{paragraph(49)} " * 2, "sentence_length_weight", 0.25),
        (f"{paragraph(300)} ", "sentence_length_weight", 0.5),
    ],
    ids=["code", "table", "list", "sentences", "sentences past the cap"],
)
def test_adaptive_sizing(text, weight, complexity):
    weights = dict.fromkeys(["code_weight", "table_weight", "list_weight", "sentence_length_weight"], 0) | {weight: 0.5}
    options = {"use_adaptive_sizing": True, "adaptive_config": AdaptiveSizeConfig(800, 1, 3, **weights)}
    scale = 1 + 2 * complexity
    keys = "content_complexity size_scale_factor adaptive_size"
    assert values(keys, text, 4096, **options) == [(complexity, scale, 800 * scale)]


def test_the_adaptive_size_is_the_limit_and_the_minimum_shrinks_with_it():
    options = {"use_adaptive_sizing": True, "adaptive_config": AdaptiveSizeConfig(100, 1, 1), "min_chunk_size": 200}
    text = join(paragraph(20), paragraph(100), paragraph(19))
    assert values("adaptive_size small_chunk", text, 1000, **options) == [(100, ABSENT), (100, ABSENT), (100, True)]


def test_adaptive_options_turn_the_feature_on_unless_it_is_turned_off():
    assert values("adaptive_size", "Hi.", adaptive_config=AdaptiveSizeConfig(base_size=100)) == [50]
    assert values("adaptive_size", "Hi.", adaptive_config=AdaptiveSizeConfig(), use_adaptive_sizing=False) == [ABSENT]


def test_stream_windows_count_up_from_zero():
    text = join(*[paragraph(150)] * 2000)
    chunks = chunk_stream(io.StringIO(text), ChunkConfig(200), StreamingConfig(50_000))
    windows = [chunk.metadata["stream_window_index"] for chunk in chunks]
    assert windows == sorted(windows)
    assert windows[0] == 0 < windows[-1] <= len(text) // 50_000 + 1


@pytest.mark.parametrize("lead_in", ["To renew:", "Blueprints:"])
def test_a_cue_is_a_whole_word(lead_in):
    (chunk,) = chunk_markdown(f"Old way:\n\n```py\na\n```\n\n{lead_in}\n\n```sh\nb\n```")
    assert "code_relationship" not in chunk.metadata


def test_the_shape_of_a_grid_table():
    (grid,) = analyze_markdown("+---+---+\n| a | b |\n+===+===+\n| 1 | 2 |\n+---+---+").tables
    assert (grid.column_count, grid.row_count) == (2, 1)
