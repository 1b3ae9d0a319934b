"""The exact result of each rule in docs/guarantees.md and each binding in docs/configuration.md."""

import pytest

from chunkana import ChunkConfig, TableGroupingConfig, chunk_markdown
from tests.examples import bullets, code, formula, join, paragraph, table

HEADED = ("code_aware", "list_aware", "structural")


def chunks(text, size=200, **options):
    return chunk_markdown(text, ChunkConfig(size, **options))


def contents(text, size=200, **options):
    return [chunk.content for chunk in chunks(text, size, **options)]


def paths(text, size=200, **options):
    return [chunk.metadata["header_path"] for chunk in chunks(text, size, **options)]


def assert_cuts(*expected, gap="\n\n", **options):
    """The document that is made of these chunks is cut into them again."""
    assert contents(gap.join(expected), **options) == list(expected)


def section(heading, size):
    return join(heading, paragraph(size - len(heading) - 2))


# Guarantees


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_content_keeps_its_line_ends_and_indentation_but_no_trailing_space(end):
    first, second = f"# A{end}{end}One  {end}\ttwo", f"  # B{end}three"
    assert contents(f"\ufeff{end}{first} \t{end}{end}{second}  {end}", split_level=1) == [first, second]


def test_a_carriage_return_counts_towards_the_size():
    first, second = paragraph(99), paragraph(99)
    assert_cuts(join(first, second))
    assert_cuts(first, second, gap="\r\n\r\n")


@pytest.mark.parametrize("block", [code, table, formula])
def test_an_atomic_block_is_oversize_only_past_the_limit(block):
    assert [c.metadata.get("allow_oversize") for size in (200, 201) for c in chunks(block(size))] == [None, True]


@pytest.mark.parametrize("block", [code, table, formula])
def test_an_oversize_block_takes_its_headings_and_lead_in_and_nothing_else(block):
    assert_cuts(join("# A", "## B", "See this.", block(300)), "After.")
    assert_cuts(join("# A", paragraph(60)), join("See this.", block(300)), "After.")


@pytest.mark.parametrize("block", [code, table, formula])
def test_a_hard_limit_keeps_a_block_that_fits_whole(block):
    assert_cuts(paragraph(100), block(200), paragraph(100), preserve_atomic_blocks=False)


def test_a_hard_limit_cuts_between_rows_then_words_then_characters():
    hard = {"size": 30, "min_chunk_size": 0, "preserve_atomic_blocks": False, "strategy_override": "fallback"}
    assert_cuts("| a |\n|---|\n| one two |", "| three four |\n| five six |", gap="\n", **hard)
    assert_cuts("```\none two three four five", "six seven\n```", gap=" ", **hard)
    assert_cuts("```\n" + "x" * 26, "x" * 30, "xxxx\n```", gap="", **hard)


@pytest.mark.parametrize(
    ("first", "gap", "second"),
    [
        pytest.param("# A\n\nOne two three.", "\n\n", "# B\n\nFour.\n\nFive six seven.", id="heading"),
        pytest.param("One two three four.", "\n\n", "- Five.\n- Six seven eight.", id="block"),
        pytest.param("- One two three four.", "\n", "- Five. Six seven eight.", id="list item"),
        pytest.param("One two three four.", " ", "Five\nsix seven eight nine.", id="sentence"),
        pytest.param("one two three four", "\n", "five six seven eight nine", id="line"),
        pytest.param("one two three four five six seven", " ", "eighteen nine", id="word"),
        pytest.param("x" * 40, "", "x" * 20, id="character"),
    ],
)
def test_a_cut_falls_at_the_strongest_boundary(first, gap, second):
    assert_cuts(first, second, gap=gap, size=40)


def test_a_paragraph_that_must_be_cut_starts_a_new_chunk_once_this_one_is_a_quarter_full():
    def first_chunk(opening):
        return contents(join(opening, " ".join([paragraph(39)] * 12)))[0]

    assert first_chunk(paragraph(48)) == paragraph(48)
    assert first_chunk(paragraph(47)) == join(paragraph(47), " ".join([paragraph(39)] * 3))


def test_a_block_that_must_be_cut_starts_a_new_chunk_once_this_one_is_a_quarter_full():
    def first_chunk(opening):
        block = "```\n" + "x = 1\n" * 90 + "```"
        return contents(join(opening, "Run:", block), preserve_atomic_blocks=False)[0]

    assert first_chunk(paragraph(48)) == paragraph(48)
    assert first_chunk(paragraph(30)) == join(paragraph(30), "Run:", "```" + "\nx = 1" * 26)


def test_a_list_that_fits_stays_whole():
    assert_cuts(paragraph(30), bullets(9))


def test_a_heading_takes_the_start_of_a_paragraph_that_fits_only_without_it():
    assert_cuts(join("# Title", paragraph(100)), paragraph(99), gap=" ")


@pytest.mark.parametrize("block", [code, table, formula])
def test_a_heading_goes_alone_before_an_atomic_block_that_fits_only_without_it(block):
    assert_cuts("# Title", block(200))


def test_only_as_many_stacked_headings_go_ahead_as_must():
    assert_cuts("# Title", join("## B", code(194)))


@pytest.mark.parametrize("strategy", [*HEADED, "fallback"])
def test_stacked_headings_travel_together(strategy):
    assert_cuts(section("# A", 150), join("# B", "## C", section("### D", 100)), strategy_override=strategy)


@pytest.mark.parametrize("hidden", ["```\n# B\n```", "    # B", "<div>\n# B\n</div>", "> # B", "- # B", "- a\n\n  # B"])
def test_headings_in_code_html_quotes_and_lists_do_not_count(hidden):
    assert paths(join("# A", hidden, paragraph(190)), split_level=6) == ["/A", "/A"]


def test_overlap_moves_no_cut():
    for overlap in (0, 50, 199):
        assert_cuts(paragraph(200), paragraph(200), overlap_size=overlap)


# Strategies

THREE_HEADINGS = join("# A", "a", "# B", "b", "# C", "c")


def lists(count, gap="Text between the lists."):
    return join(*[join(bullets(1, 10), gap)] * count)


@pytest.mark.parametrize(
    ("text", "options", "strategy"),
    [
        (join(paragraph(900), code(12)), {}, "code_aware"),
        (join(paragraph(900), table(20)), {}, "code_aware"),
        (join(paragraph(900), "<table><tr><td>a</td></tr></table>"), {}, "code_aware"),
        (join(THREE_HEADINGS, lists(5, "a"), code(12)), {}, "code_aware"),
        (join(paragraph(68), "    " + "x" * 26), {}, "code_aware"),
        (join(paragraph(69), "    " + "x" * 25), {}, "fallback"),
        (join(paragraph(69), "    " + "x" * 25), {"code_threshold": 0.29}, "code_aware"),
        (formula(50), {}, "fallback"),
        (join(paragraph(57), bullets(1, 41)), {}, "list_aware"),
        (join(paragraph(58), bullets(1, 40)), {}, "fallback"),
        (join(paragraph(58), bullets(1, 40)), {"list_ratio_threshold": 0.39}, "list_aware"),
        (lists(5), {}, "list_aware"),
        (lists(4), {}, "fallback"),
        (lists(4), {"list_count_threshold": 4}, "list_aware"),
        (join(THREE_HEADINGS, lists(5, "a")), {}, "list_aware"),
        (join(THREE_HEADINGS, lists(5)), {}, "structural"),
        (join(THREE_HEADINGS, bullets(9)), {}, "structural"),
        (THREE_HEADINGS, {}, "structural"),
        (THREE_HEADINGS, {"structure_threshold": 4}, "fallback"),
        (join("# A", "a", "# B", "b"), {}, "fallback"),
        (code(12), {"strategy_override": "fallback"}, "fallback"),
    ],
    ids=lambda value: f"{len(value)} characters" if isinstance(value, str) and "\n" in value else None,
)
def test_the_first_strategy_that_matches_is_used(text, options, strategy):
    assert {chunk.metadata["strategy"] for chunk in chunks(text, **options)} == {strategy}


@pytest.mark.parametrize("strategy", ["structural", "list_aware"])
def test_h1_and_h2_start_a_chunk_however_small(strategy):
    assert_cuts(section("# A", 50), "## B\n\nb\n\n### C\n\nc", "## D\n\nd", "# E\n\ne", strategy_override=strategy)


@pytest.mark.parametrize("strategy", ["structural", "list_aware"])
def test_a_small_opening_takes_in_only_its_first_subsection(strategy):
    options = {"strategy_override": strategy, "min_chunk_size": 50}
    assert_cuts(join(section("# A", 49), section("## B", 100)), **options)
    assert_cuts(section("# A", 50), section("## B", 100), **options)
    assert_cuts("# A\n\na\n\n## B\n\nb", "## C\n\nc", **options)
    assert_cuts("# A\n\na", "# B\n\nb", **options)


def test_under_code_aware_small_sections_join_at_any_level():
    assert_cuts(join(section("# A", 50), "## B\n\nb", "## C\n\nc"), strategy_override="code_aware")


def test_fallback_fills_up_to_the_limit_and_cuts_at_a_heading():
    options = {"strategy_override": "fallback"}
    assert_cuts(join(section("## A", 99), section("# B", 99)), section("# C", 99), **options)
    assert_cuts(section("# A", 99), join("# B", paragraph(45), paragraph(48)), **options)


def test_only_a_small_chunk_under_fallback_goes_on_into_a_section_that_must_be_cut():
    start, rest = section("## B", 120), paragraph(120)
    assert_cuts(join(section("# A", 24), start), rest, strategy_override="fallback")
    assert_cuts(section("# A", 25), start, rest, strategy_override="fallback")
    assert_cuts(section("# A", 24), start, rest, strategy_override="code_aware")


# Joining and evening


@pytest.mark.parametrize("strategy", HEADED)
def test_a_section_joins_when_either_is_under_the_minimum(strategy):
    options = {"strategy_override": strategy, "min_chunk_size": 50}
    assert_cuts(section("## A", 50), section("### B", 50), **options)
    assert_cuts(join(section("## A", 49), section("### B", 50)), **options)
    assert_cuts(join(section("## A", 50), section("### B", 49)), **options)


@pytest.mark.parametrize("strategy", HEADED)
def test_a_section_joins_only_if_all_of_it_fits(strategy):
    small = join("### B", "One.", "Two.")
    assert_cuts(join(section("## A", 198 - len(small)), small), strategy_override=strategy)
    assert_cuts(section("## A", 199 - len(small)), small, strategy_override=strategy)


@pytest.mark.parametrize("strategy", HEADED)
def test_siblings_join_only_under_a_common_heading(strategy):
    assert_cuts(section("## A", 195), "### B\n\nb\n\n### C\n\nc", strategy_override=strategy)
    assert_cuts("### B\n\nb", "### C\n\nc", strategy_override=strategy)


@pytest.mark.parametrize("strategy", HEADED)
def test_a_section_does_not_join_a_chunk_that_starts_deeper(strategy):
    assert_cuts(section("## A", 195), section("### B", 195), "#### C\n\nc", "### D\n\nd", strategy_override=strategy)


@pytest.mark.parametrize("strategy", HEADED)
def test_a_tail_takes_in_its_subsections_but_not_its_siblings(strategy):
    tail = join(paragraph(100), "#### C\n\nc")
    assert_cuts(section("## A", 195), section("### B", 150), tail, "### D\n\nd", strategy_override=strategy)


def test_the_small_tail_of_an_h1_is_not_an_opening():
    assert_cuts(section("# A", 200), "End.", "## B\n\nb", strategy_override="structural", min_chunk_size=5)


@pytest.mark.parametrize("strategy", [*HEADED, "fallback"])
def test_the_preamble_stays_apart_unless_told_otherwise(strategy):
    assert_cuts("Hi.", "### A\n\na", strategy_override=strategy)
    assert_cuts("Hi.\n\n### A\n\na", strategy_override=strategy, extract_preamble=False)


@pytest.mark.parametrize("strategy", [*HEADED, "fallback"])
def test_split_level_parts_headings_down_to_its_level(strategy):
    assert_cuts("## A\n\na", "### B\n\nb\n\n#### C\n\nc", strategy_override=strategy, split_level=3)


def paragraphs(count):
    return join(*[paragraph(38)] * count)


@pytest.mark.parametrize("strategy", HEADED)
def test_the_last_two_chunks_of_a_section_are_evened_out(strategy):
    assert_cuts(paragraphs(3), paragraphs(3), strategy_override=strategy)
    assert_cuts(paragraphs(5), paragraphs(5), paragraphs(3), paragraphs(3), strategy_override=strategy)


def test_evening_leans_towards_the_first_chunk():
    assert_cuts(join(paragraph(60), paragraph(68)), paragraph(110), strategy_override="structural")


def test_evening_does_not_part_code_from_its_output():
    assert_cuts(join(code(110), code(80, "output")), paragraph(80), max_context_chars_after=0)


def test_evening_keeps_a_binding_that_cannot_move_to_the_next_chunk():
    assert_cuts(join(paragraph(90, ":"), paragraph(90)), paragraph(60), strategy_override="structural")


def test_evening_also_cuts_between_sentences_if_it_has_to_anyway():
    sentences = " ".join([paragraph(39)] * 3)
    assert_cuts(sentences, sentences, gap=" ", strategy_override="structural")


def test_evening_does_not_make_a_cut_finer():
    assert_cuts(" ".join([paragraph(39)] * 5), paragraph(40), strategy_override="structural")
    start, tail, item = bullets(1, 200), f"{paragraph(100)} {paragraph(58)}", bullets(1, 90)
    assert contents(f"{start} {tail}\n{item}", strategy_override="structural") == [start, tail, item]


def test_evening_makes_no_chunk_under_the_minimum():
    assert_cuts(join(paragraph(20), paragraph(150)), paragraph(40), strategy_override="structural")


def test_fallback_fills_and_does_not_even_out():
    assert_cuts(paragraphs(5), paragraphs(1), strategy_override="fallback")


def test_fallback_gives_up_just_enough_to_avoid_a_crumb():
    assert_cuts(paragraphs(4), join(paragraphs(1), "End."), strategy_override="fallback")


# Departures from CommonMark


@pytest.mark.parametrize("front", ["---\na: 1\n---", "---\n---", "+++\na = 1\n+++"])
def test_front_matter_is_in_no_chunk(front):
    assert contents(f"{front}\nText.") == ["Text."]


@pytest.mark.parametrize("text", ["Hi.\n\n---\na: 1\n---", "---\na: 1\n\nText.", "---\nJust some words.\n\n---\nText."])
def test_what_only_resembles_front_matter_is_content(text):
    assert_cuts(text, extract_preamble=False)


MATH = [("$$", "$$"), ("\\[", "\\]"), ("\\begin{align}", "\\end{align}")]


@pytest.mark.parametrize(("opener", "closer"), MATH)
def test_math_at_the_start_of_a_line_is_one_block(opener, closer):
    first, second = f"{opener}\n{paragraph(150)}", f"{paragraph(150)}\n{closer}"
    assert_cuts(join(first, second))
    assert_cuts(f"So {first}", second)
    assert_cuts(first, second, preserve_latex_blocks=False)


@pytest.mark.parametrize(("opener", "closer"), MATH)
@pytest.mark.parametrize("barrier", ["# A", "```\nx\n```"])
def test_math_does_not_close_past_a_heading_or_fence(opener, closer, barrier):
    assert_cuts(f"{opener}\n{paragraph(185)}", join(barrier, f"{paragraph(150)}\n{closer}"))


@pytest.mark.parametrize("opening", ["!!! note\n\n", "<Tab>\n"])
@pytest.mark.parametrize(
    ("lines", "reason"),
    [(["```", *["x = 1"] * 50, "```"], "code_block_integrity"), (["a | b", "-|-", *["1 | 2"] * 50], "table_integrity")],
)
def test_a_fence_or_table_may_be_indented_or_follow_a_tag(opening, lines, reason):
    indent = "    " if opening.startswith("!") else ""
    text = opening + "\n".join(indent + line for line in lines)
    assert [(chunk.content, chunk.metadata["oversize_reason"]) for chunk in chunks(text)] == [(text, reason)]


def test_an_html_table_is_one_block_across_blank_lines():
    row = f"<tr><td>{paragraph(150)}</td></tr>"
    assert_cuts(join("<table>", row, "# A", row, "</table>"), "After.")


def test_a_heading_in_a_colon_block_starts_a_chunk_only_if_the_block_does_not_fit():
    options = {"strategy_override": "structural"}
    opening = join("::: tip", paragraph(60))
    assert_cuts(section("# A", 100), join(opening, section("## B", 60), ":::"), **options)
    assert_cuts(join(section("# A", 100), opening), join(section("## B", 160), ":::"), **options)


@pytest.mark.parametrize(("opener", "closer"), [("<!--", "-->"), ("<pre>", "</pre>")])
def test_an_opener_is_text_unless_it_closes_within_reach(opener, closer):
    def has_heading(distance):
        return "/A" in paths(join(opener, "# A", paragraph(distance), closer), 10**8)

    assert not has_heading(9_900_000)
    assert has_heading(10_100_000)


def test_an_unclosed_fence_runs_to_the_end_of_its_container():
    assert paths(join("# A", "```\nx", "# B", "b"), split_level=1) == ["/A"]
    assert paths(join("# A", "> ```\n> x", "# B", "b"), split_level=1) == ["/A", "/B"]
    assert paths(join("# A", "- ```\n  x", "# B", "b"), split_level=1) == ["/A", "/B"]


# Bindings

FULL = paragraph(200)  # two of these end each example, so that evening plays no part in the first cut


def first_chunk(*blocks, **options):
    return contents(join(*blocks, FULL, FULL), **options)[0]


def is_bound(first, second, **options):
    """Whether `first` leaves a chunk that has room for it, to go with `second`."""
    filler = paragraph(198 - len(first))
    found = first_chunk(filler, first, second, **options)
    assert found in (filler, join(filler, first))
    return found == filler


@pytest.mark.parametrize("block", [code(60), table(60)])
def test_max_context_chars_before_is_the_longest_lead_in(block):
    assert is_bound(paragraph(40), block, max_context_chars_before=40)
    assert not is_bound(paragraph(41), block, max_context_chars_before=40)


def test_a_formula_has_its_own_longest_lead_in():
    assert is_bound(paragraph(40), formula(60), latex_max_context_chars=40, max_context_chars_before=0)
    assert not is_bound(paragraph(41), formula(60), latex_max_context_chars=40)


@pytest.mark.parametrize("options", [{"enable_code_context_binding": False}, {"strategy_override": "structural"}])
def test_code_is_bound_only_under_code_aware_but_a_table_always(options):
    assert not is_bound(paragraph(40), code(60), **options)
    assert not is_bound(code(60), paragraph(40), max_context_chars_before=0, **options)
    assert is_bound(paragraph(40), table(60), **options)


@pytest.mark.parametrize("announced", [paragraph(60), bullets(3), "> " + paragraph(60)])
@pytest.mark.parametrize("colon", [":", "："])
def test_a_colon_binds_whatever_it_announces(announced, colon):
    assert is_bound(paragraph(40, colon), announced)
    assert not is_bound(paragraph(40, colon), announced, max_context_chars_before=39)
    assert not is_bound(paragraph(40), announced)


def test_list_aware_binds_a_lead_in_without_a_colon():
    assert is_bound(paragraph(40), bullets(3), strategy_override="list_aware")
    assert not is_bound(paragraph(40), bullets(3), strategy_override="structural")


def test_max_context_chars_after_is_the_longest_explanation():
    options = {"max_context_chars_after": 40, "max_context_chars_before": 0}
    assert is_bound(code(60), paragraph(40), **options)
    assert not is_bound(code(60), paragraph(41), **options)


def test_a_paragraph_that_announces_something_does_not_explain_the_code_before_it():
    assert not is_bound(code(60), paragraph(40, ":"), max_context_chars_before=0)


def test_a_binding_never_makes_a_chunk_oversize():
    assert is_bound(paragraph(40), code(158))
    assert not is_bound(paragraph(40), code(159))


def test_related_block_max_gap_is_the_most_lines_between_related_code():
    assert is_bound(code(60), "\n" * 4 + code(60), max_context_chars_before=0)
    assert not is_bound(code(60), "\n" * 5 + code(60), max_context_chars_before=0)
    assert is_bound(code(60), "\n" * 5 + code(60), max_context_chars_before=0, related_block_max_gap=6)


def test_code_in_another_language_is_not_bound():
    assert not is_bound(code(60), code(60, "js"))


@pytest.mark.parametrize(
    "output",
    [code(40, "output"), code(40, ""), join("Output:", code(40, "json")), join("Вывод:", code(40, "json"))],
)
def test_code_keeps_its_output(output):
    assert is_bound(code(60), output)
    assert not is_bound(code(60), output, bind_output_blocks=False)


@pytest.mark.parametrize(("before", "after"), [("Before:", "After:"), ("Было:", "Стало:")])
def test_code_keeps_its_twin(before, after):
    first, second = join(before, code(60)), join(after, code(60, "js"))
    assert is_bound(first, second)
    assert not is_bound(first, second, preserve_before_after_pairs=False)


def test_a_lead_in_is_stronger_than_an_explanation():
    # The middle paragraph could go with either block, and the three do not fit together.
    assert first_chunk(code(100), paragraph(40), code(100, "js")) == code(100)


def test_a_lead_in_is_stronger_than_a_sequence():
    opening = join(paragraph(30), paragraph(50), code(60))
    assert first_chunk(opening, code(100)) == opening


def test_an_output_is_stronger_than_a_lead_in():
    pair = join(code(60), code(100, "output"))
    assert pair in contents(join(paragraph(30), paragraph(50), pair, FULL, FULL))


def test_a_table_group_is_stronger_than_a_lead_in():
    group = join(table(60), table(100))
    assert group in contents(join(paragraph(30), paragraph(50), group, FULL, FULL), group_related_tables=True)


def test_a_chain_of_bindings_does_not_empty_the_chunk():
    assert first_chunk("Hi.", "Run:", *[code(40)] * 6) == join("Hi.", "Run:", *[code(40)] * 4)


def test_inline_math_is_cut_like_words_unless_asked_for():
    opening = "one two three four five six seven"
    assert_cuts(f"{opening} $a + b", "+ c$ nine", gap=" ", size=40)
    assert_cuts(opening, "$a + b + c$ nine", gap=" ", size=40, latex_display_only=False)


def test_inline_math_that_cannot_fit_is_cut_all_the_same():
    assert_cuts("$" + "a + " * 9 + "b +", "c + d + e$", gap=" ", size=40, latex_display_only=False)


def grouping(**options):
    return {"group_related_tables": True, "table_grouping_config": TableGroupingConfig(**options)}


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, False),
        ({"group_related_tables": True}, True),
        (grouping(max_distance_lines=1), True),
        (grouping(max_distance_lines=0), False),
        (grouping(max_grouped_tables=2), True),
        (grouping(max_grouped_tables=1), False),
        (grouping(max_group_size=122), True),
        (grouping(max_group_size=121), False),
    ],
)
def test_neighbouring_tables_are_grouped_within_their_limits(options, expected):
    assert is_bound(table(60), table(60), max_context_chars_before=0, **options) == expected


def test_tables_are_grouped_across_headings_only_if_allowed():
    first, second = join("# A", table(60)), join("# B", table(60))
    assert_cuts(first, second, **grouping())
    assert_cuts(join(first, second), **grouping(require_same_section=False))
