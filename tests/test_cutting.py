"""Where cuts fall, and what the chunks say about themselves, by example."""

import pytest

from chunkana import (
    Chunk,
    ChunkConfig,
    Header,
    chunk_markdown,
    chunk_with_analysis,
    chunk_with_metrics,
    validate_chunks,
)
from tests.generators import prose
from tests.test_config import TABLE, blocks, fence


def contents(text, size=400, **options):
    return [chunk.content for chunk in chunk_markdown(text, ChunkConfig(size, **options))]


def values(key, text, size=400, **options):
    return [chunk.metadata.get(key) for chunk in chunk_markdown(text, ChunkConfig(size, **options))]


@pytest.mark.parametrize("text", ["", " \n\t\r\n", "\ufeff", "---\ntitle: x\n---\n\n", "\u3000"])
def test_blank_input_gives_no_chunks(text):
    assert chunk_markdown(text) == []


def test_text_must_be_a_str():
    with pytest.raises(TypeError, match="chunk_file"):
        chunk_markdown(b"# a")


@pytest.mark.parametrize(
    ("source", "title"),
    [
        ("Title ##", "Title"),
        ("C#", "C#"),
        ("#", ""),
        ("Title {#id}", "Title"),
        ("Title { #id } ##", "Title"),
        ("Title {: #id .wide}", "Title"),
        ("/users/{id}", "/users/{id}"),
        ("`a` and `` `b` ``", "a and `b`"),
        ("`<T>` *x* __y__ ~~z~~ ***w***", "<T> x y z w"),
        ("**bold *and* more**", "bold and more"),
        ("**`__init__`**", "__init__"),
        ("snake_case_name 2 * 3 * 4 a == b == c", "snake_case_name 2 * 3 * 4 a == b == c"),
        (r"A\-B \*c\* &lt;d&gt; &#65; R&D &copy2 100%", "A-B *c* <d> A R&D &copy2 100%"),
        ('Title<a name="x_y"></a> <!-- no -->', "Title"),
        ("![logo](a.png) [`x`](b_(c).md) [y][ref] [1.0] [[Note|alias]]", "logo x y [1.0] alias"),
        ("Vec<u8> and grid[row][col]", "Vec<u8> and grid[row][col]"),
        ("2<sup>53</sup> soft\xadly", "2^53 softly"),
        ("[![badge](a.svg)](b) <https://a.b>", "badge https://a.b"),
        ("![x](data:image/png;base64," + "A" * 5000 + ") Name", "x Name"),
    ],
)
def test_titles_are_plain_text(source, title):
    assert values("header_path_list", f"# {source}\n\nText.\n\n[ref]: /a", 9000) == [[title]]


def test_sections_join_only_their_kin():
    text = blocks("# A", prose(300), "## B", prose(300), "### C", prose(300), "## D", "Short.", "# E", "Short.")
    assert values("header_path", text, strategy_override="code_aware") == ["/A", "/A/B", "/A/B/C", "/A/D", "/E"]
    assert values(
        "sub_headers", blocks("# A", prose(390), "## B", "b", "## C", "c"), strategy_override="code_aware"
    ) == [
        None,
        ["B", "C"],
    ]


def test_the_tail_of_a_cut_section_takes_in_only_its_subsections():
    start = blocks("# A", prose(380), "### B", prose(300), prose(200))
    assert contents(blocks(start, "#### C", "c"))[-1].endswith("x.\n\n#### C\n\nc")
    assert contents(blocks(start, "### C", "c"))[-1] == "### C\n\nc"


def test_fallback_fills_across_headings():
    assert len(contents(blocks("# A", prose(150), "# B", prose(150)))) == 1
    assert contents(blocks("# A", "Hi.", "# B", prose(200), prose(300)))[0].endswith(prose(200))


def test_split_level_parts_small_sections_but_not_a_heading_from_its_subsection():
    assert contents("# A\n## B\nb\n## C\n## D\nd", split_level=2) == ["# A\n## B\nb", "## C", "## D\nd"]


def test_a_preamble_needs_a_heading_after_it():
    assert values("header_path", "Hi.\n\n# A\n\na") == ["/__preamble__", "/A"]
    assert values("content_type", "Hi.\n\n# A\n\na") == ["preamble", "text"]
    assert values("header_path", "Hi.") == ["/"]


def test_content_types():
    texts = ["Hi.", fence(9), TABLE, "- a", "Hi.\n\n    code", blocks(fence(9), "- a"), "!!! note\n\n    Hi."]
    assert [values("content_type", text)[0] for text in texts] == [
        "text",
        "code",
        "table",
        "list",
        "code",
        "mixed",
        "text",
    ]


def test_chunk_types_name_the_finest_cut():
    assert values("chunk_type", "# A\n\na") == ["section"]
    assert values("chunk_type", blocks(prose(300), prose(300))) == ["paragraph"] * 2
    assert values("chunk_type", prose(600)) == ["sentence"] * 2
    assert values("chunk_type", "word " * 120) == ["fragment"] * 2


@pytest.mark.parametrize(
    "sentence",
    [
        "Ask Dr. Smith or J. R. Doe, e.g. Monday, about Fig. 3 and No. 7 soon.",
        "Read [the guide. It is short](a.md) and run `make. All` twice over.",
        "She said “Go on and on, until all of the work on the roof is done.”",
    ],
)
def test_sentences_end_only_where_they_do(sentence):
    for size in range(len(sentence), 2 * len(sentence)):
        assert contents(" ".join([sentence] * 3), size) == [sentence] * 3


@pytest.mark.parametrize("cluster", ["e\u0301\u0323", "👩‍👩‍👧", "🇫🇷", "👍🏽", "कि"])
def test_combining_sequences_stay_whole(cluster):
    for size in range(7, 13):
        assert all(not piece.replace(cluster, "") for piece in contents(cluster * 20, size))


def test_lists_are_cut_between_outer_items():
    items = [f"- {prose(60)}\n  - {prose(60)}\n  - {prose(30)}"] * 5
    assert all(piece.startswith("- ") for piece in contents("\n".join(items)))
    assert all(piece.startswith("- ") for piece in contents("\n\n".join(items)))


def test_a_list_keeps_its_lead_in():
    items = "\n".join(["- an item of the list"] * 9)
    assert contents(blocks(prose(250), "Here it is.", items), strategy_override="list_aware")[1].startswith("Here")
    assert contents(blocks(prose(250), "Take these:", items))[1].startswith("Take")


@pytest.mark.parametrize(
    "whole",
    [
        "    one()\n\n    two()\n\n    " + "x" * 150,
        "::: tip\n\nOne.\n\n## Inside\n\n" + prose(150) + "\n\n:::",
        "<!--\n\nOne.\n\n" + prose(150) + "\n-->",
        "> One.\n>\n> " + prose(150),
        "<div><table>\n\n<tr><td><table><tr><td>a</td></tr></table>\n\n" + "x" * 99 + "</td></tr></table></div>",
    ],
)
def test_what_fits_stays_whole(whole):
    assert any(whole in piece for piece in contents(blocks(prose(300), whole, prose(300))))


@pytest.mark.parametrize("opener", ["$$", "\\[", "\\begin{a}", "<table>", "::: tip", "<!--", "$$ is the shell's id"])
def test_a_stray_opener_swallows_nothing(opener):
    text = blocks(opener, prose(390), prose(390), "$$\nx\n$$", "# Later", "$$ \\] \\end{a}")
    assert max(map(len, contents(text))) <= 400
    assert values("header_path", text)[-1] == "/Later"


@pytest.mark.parametrize(
    ("block", "reason"),
    [
        (fence(500), "code_block_integrity"),
        (TABLE + "\n| a | b |" * 50, "table_integrity"),
        ("<table>" + "<tr><td>a</td></tr>" * 30 + "</table>", "table_integrity"),
        (f"\\begin{{align}}\n{prose(500)}\n\\end{{align}}", "latex_integrity"),
        ("![a b](data:image/png;base64," + "A" * 500 + ")", "data_uri"),
        ('<img alt="a b" src="data:image/png;base64,' + "A" * 500 + '">', "data_uri"),
        ("[image1]: <data:image/png;base64," + "A" * 500 + ">", "data_uri"),
    ],
)
def test_an_oversize_block_comes_out_whole_with_at_most_its_lead_in(block, reason):
    text = blocks("# A", prose(200), "See:", block, "After.")
    assert contents(text)[1] in (block, blocks("See:", block))
    assert values("oversize_reason", text) == [None, reason, None]
    assert max(map(len, contents(text, preserve_atomic_blocks=False))) <= 400


def test_pieces_of_a_cut_table_are_rows_and_carry_its_header():
    text = blocks("Prices by day.", "| a | b |\n|---|---|\n" + "\n".join(f"| row {n} | 1 |" for n in range(60)))
    chunks = chunk_markdown(text, ChunkConfig(200, preserve_atomic_blocks=False))
    assert all(chunk.content.endswith("| 1 |") for chunk in chunks)
    assert {chunk.metadata["table_header"] for chunk in chunks} == {"| a | b |\n|---|---|"}
    assert {chunk.metadata["lead_in"] for chunk in chunks[1:]} == {"Prices by day."}


def test_pieces_of_cut_code_are_lines_and_carry_its_language():
    chunks = chunk_markdown("```py\n" + "print(1, 2)\n" * 49 + "```", ChunkConfig(101, preserve_atomic_blocks=False))
    assert all(chunk.content.endswith(("print(1, 2)", ")\n```")) for chunk in chunks)
    assert {chunk.metadata["code_language"] for chunk in chunks} == {"py"}


@pytest.mark.parametrize("strategy", ["fallback", "structural"])
def test_the_last_cut_moves_to_avoid_a_crumb(strategy):
    sizes = list(map(len, contents(blocks(prose(200), prose(190), "Bye now."), strategy_override=strategy)))
    assert sizes == [200, 200]


def test_a_table_that_fits_is_not_cut_to_avoid_a_crumb():
    table = TABLE + "\n| a | b |" * 30
    assert contents(blocks(table, "A last short line.")) == [table, "A last short line."]


@pytest.mark.parametrize(
    ("bound", "relationship"),
    [
        (blocks("Run this:", fence(90), "Output:", fence(90, "")), "code_output"),
        (blocks("Before:", fence(90), "After:", fence(90)), "before_after"),
        (blocks("Steps:", fence(90), fence(90)), "sequential"),
    ],
)
def test_related_code_stays_together(bound, relationship):
    chunk = chunk_markdown(blocks(prose(250), bound, prose(390), prose(390)), ChunkConfig(400))[1]
    assert chunk.content == bound
    assert (chunk.metadata["code_relationship"], chunk.metadata["related_code_count"]) == (relationship, 2)


def test_code_roles():
    texts = [blocks("Run:", fence(9)), blocks("It prints:", fence(9, "")), blocks("# A", fence(9))]
    assert [values("code_role", text)[0] for text in texts] == ["example", "output", "standalone"]


def test_grouped_tables_are_counted():
    assert values("table_group_count", blocks(TABLE, "And:", TABLE), group_related_tables=True) == [2]


def test_adaptive_size_follows_the_formula():
    (metadata,) = [chunk.metadata for chunk in chunk_markdown(fence(90), ChunkConfig.with_adaptive_sizing())]
    assert (metadata["content_complexity"], metadata["size_scale_factor"]) == pytest.approx((0.4, 0.9))
    assert metadata["adaptive_size"] == 1350
    assert values("adaptive_size", fence(90), use_adaptive_sizing=True) == [400]


def test_block_ids_are_stripped_outside_code():
    text = "# A ^h\n\nOne ^a1\r\n- two ^b-2 \n\n```\nx ^y\n```\n\nx ^2 stays ^end"
    config = ChunkConfig(strip_obsidian_block_ids=True)
    (chunk,) = chunk_markdown(text, config)
    assert chunk.content == "# A\n\nOne\r\n- two \n\n```\nx ^y\n```\n\nx ^2 stays"
    assert chunk.metadata["header_path"] == "/A"
    assert validate_chunks([chunk], text, config).is_valid


def test_overlap_is_cut_at_words_or_in_unspaced_scripts_at_characters():
    assert values("previous_content", blocks("one two three " * 20, "four " * 70), overlap_size=11)[1] == "two three"
    assert values("next_content", blocks("one two three " * 20, "four " * 70), overlap_size=11)[0] == "four four"
    assert values("previous_content", blocks("河水" * 150, "船夫" * 150), overlap_size=3)[1] == "水河水"
    assert values("next_content", blocks("河水" * 150, "船夫" * 150), overlap_size=3)[0] == "船夫船"


def test_analysis():
    text = blocks(
        "Hi.", "# A", "Run:", "~~~~py\nx\n~~~~", TABLE, "- [x] a\n  - b\n- c", "$$ x $$", "### B", "```\nopen"
    )
    result = chunk_with_analysis(text)
    found, (closed, unclosed) = result.analysis, result.analysis.code_blocks
    assert (result.chunks, result.strategy_used) == (chunk_markdown(text), "code_aware")
    assert (result.total_chars, result.total_lines) == (len(text), text.count("\n") + 1)
    assert found.headers[0] == Header(level=1, text="A", line=3, pos=5)
    assert (found.header_count, found.max_header_depth, found.has_preamble, found.preamble_end_line) == (2, 3, True, 2)
    assert (closed.language, closed.content, closed.fence_char, closed.fence_length) == ("py", "x", "~", 4)
    assert text[closed.start_pos : closed.end_pos] == "~~~~py\nx\n~~~~"
    assert (closed.context_role, closed.has_explanation_before, closed.has_explanation_after) == (
        "example",
        True,
        False,
    )
    assert (unclosed.is_closed, unclosed.content, unclosed.context_role) == (False, "open", "standalone")
    assert [(table.column_count, table.row_count, table.content) for table in found.tables] == [(2, 5, TABLE)]
    assert (found.list_count, found.list_item_count, found.max_list_depth, found.has_checkbox_lists) == (1, 3, 2, True)
    assert (found.latex_block_count, found.latex_ratio) == (1, 7 / len(text))


def test_sentence_length():
    assert chunk_with_analysis("One two. Three four! 河水涨了。").analysis.avg_sentence_length == 26 / 3


def test_metrics():
    _, metrics = chunk_with_metrics(blocks("x" * 10, "# A", fence(485)), ChunkConfig(400))
    assert (metrics.total_chunks, metrics.min_size, metrics.max_size) == (2, 10, 500)
    assert (metrics.avg_chunk_size, metrics.std_dev_size) == (255, 245)
    assert (metrics.undersize_count, metrics.oversize_count) == (1, 1)
    assert chunk_with_metrics("")[1].total_chunks == 0


@pytest.mark.parametrize(
    ("pieces", "error"),
    [
        ([("One.", 1)], "in no chunk"),
        ([("One!", 1), ("```\na\n```", 3)], "not the text"),
        ([("One.\n\n```", 1), ("a\n```", 4)], "is cut"),
        ([("One.\n\n```\na\n```", 1)], "over the limit"),
        ([("One.", 2), ("```\na\n```", 3)], "claims lines"),
    ],
)
def test_validation_finds_faults(pieces, error):
    chunks = [Chunk(content, line, line + content.count("\n")) for content, line in pieces]
    result = validate_chunks(chunks, "One.\n\n```\na\n```", ChunkConfig(12))
    assert not result.is_valid and error in " ".join(result.errors)


def test_evening_out_breaks_no_binding():
    bound = blocks("# A", prose(120), fence(200))
    assert contents(blocks(bound, prose(160)), max_context_chars_after=0)[0] == bound


def test_a_binding_does_not_reach_into_a_list():
    items = "\n\n".join(["- " + prose(90)] * 3)
    assert contents(blocks(items, fence(150), prose(390), prose(390)))[0] == items


def test_a_formula_right_under_an_item_stays_in_it():
    text = "1. Let\n$$a$$\n$$b$$\n    * Find [c](d.md).\n2. Go on."
    assert values("content_type", text, 9000) == ["list"]


def test_an_odd_line_separator_near_a_heading_is_white_space():
    assert values("header_path", "\u2028\n# A\u2028\n\u2028\n## B\n\nText.\u2028", 9000) == ["/A/B"]
