"""The guarantees, on generated Markdown and random configs."""

import re
from dataclasses import replace
from itertools import accumulate, pairwise

from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from chunkana import (
    Chunk,
    ChunkConfig,
    ChunkMetadata,
    analyze_markdown,
    chunk_markdown,
    iter_chunks,
    render_for_embedding,
    render_with_context,
    validate_chunks,
)
from tests.generators import commonmark, configs, documents, paragraphs, plain_configs, well_formed

READER = MarkdownIt("commonmark").enable("table").disable("inline")
LINE_END = re.compile(r"\r\n|\r|\n")
ALWAYS = {"chunk_index", "content_type", "strategy", "header_path", "header_path_list"}
ALWAYS |= {"start_index", "end_index", "has_code", "chunk_type"}


def span(chunk):
    return chunk.metadata["start_index"], chunk.metadata["end_index"]


def oracle_blocks(text):
    """(token, start, end) for each block that markdown-it sees, without trailing white space."""
    starts = list(accumulate((len(line) + 1 for line in text.split("\n")), initial=0))
    tokens = [token for token in READER.parse(text) if token.map and token.type != "inline"]
    return [(t, starts[t.map[0]], len(text[: starts[t.map[1]]].rstrip())) for t in tokens]


def is_cut(chunks, start, end):
    return any(start < span(chunk)[1] < end for chunk in chunks)


@given(documents(), configs)
def test_chunks_are_verbatim_complete_whole_and_within_the_limit(text, config):
    chunks = chunk_markdown(text, config)
    assert validate_chunks(chunks, text, config).errors == []
    for chunk in chunks:
        assert chunk.content == text[slice(*span(chunk))] == chunk.content.rstrip()
        assert LINE_END.split(chunk.content)[0].strip()
    assert all(span(a)[1] <= span(b)[0] for a, b in pairwise(chunks))
    if chunks:
        kept = "".join("".join(chunk.content for chunk in chunks).split())
        assert kept == "".join(text[span(chunks[0])[0] :].split())
    assert list(iter_chunks(text, config)) == chunks


@given(well_formed, configs, st.sampled_from(["", "\ufeff", "---\ntitle: x\n---\n"]))
def test_only_front_matter_and_the_bom_are_left_out(body, config, front):
    chunks = chunk_markdown(front + body, config)
    assert "".join("".join(chunk.content for chunk in chunks).split()) == "".join(body.split())


@given(documents(), configs)
def test_line_ranges_cover_the_body(text, config):
    chunks = chunk_markdown(text, config)
    for chunk in chunks:
        assert chunk.start_line == len(LINE_END.split(text[: span(chunk)[0]]))
    for left, right in pairwise(chunks):
        shares_line = not LINE_END.search(text[span(left)[1] : span(right)[0]])
        assert left.end_line == right.start_line - (not shares_line)
    assert not chunks or chunks[-1].end_line == len(LINE_END.split(text))


@given(documents(), configs)
def test_a_hard_limit_covers_the_rendered_context(text, config):
    config = replace(config, preserve_atomic_blocks=False, size_includes_context=True)
    chunks, measure = chunk_markdown(text, config), config.length_function or len
    assert all(measure(shown) <= config.max_chunk_size for shown in render_with_context(chunks))
    assert not any("allow_oversize" in chunk.metadata for chunk in chunks)
    if measure is len:
        rendered = render_with_context(chunks, "Заметка") + render_for_embedding(chunks, "Заметка")
        assert all(0 < len(shown) <= config.max_chunk_size for shown in rendered)


@given(commonmark, plain_configs)
def test_fences_and_tables_are_whole_by_an_independent_reader(text, config):
    chunks = chunk_markdown(text, config)
    for token, start, end in oracle_blocks(text):
        assert not (token.type in ("fence", "table_open") and is_cut(chunks, start, end))


@given(commonmark, plain_configs)
def test_paragraphs_that_fit_are_whole_unless_a_heading_needs_their_start(text, config):
    chunks, top = chunk_markdown(text, config), [block for block in oracle_blocks(text) if block[0].level == 0]
    for (before, *_), (token, start, end) in pairwise(top):
        if token.type == "paragraph_open" and before.type != "heading_open" and end - start <= config.max_chunk_size:
            assert not is_cut(chunks, start, end)


@given(st.lists(st.tuples(st.integers(1, 6), paragraphs), min_size=1, max_size=6), plain_configs)
def test_a_heading_stays_with_its_first_block(sections, config):
    text = "\n\n".join(f"{'#' * level} Title\n\nSo {body}" for level, body in sections)
    assert not any(chunk.content.endswith("Title") for chunk in chunk_markdown(text, config))


@given(commonmark, plain_configs)
def test_header_path_is_the_deepest_section_that_holds_the_text(text, config):
    tokens, stack, placed = READER.parse(text), [], []
    titles = {id(token): " ".join(following.content.split()) for token, following in pairwise(tokens)}
    starts = list(accumulate((len(line) + 1 for line in text.split("\n")), initial=0))
    for token in (token for token in tokens if token.level == 0 and token.map):
        if token.type == "heading_open":
            stack = [*(above for above in stack if above.tag < token.tag), token]
        start, end = starts[token.map[0]], len(text[: starts[token.map[1]]].rstrip())
        placed.append((start, end, token.type == "heading_open", stack))
    for chunk in chunk_markdown(text, config):
        inside = [block for block in placed if block[0] < span(chunk)[1] and block[1] > span(chunk)[0]]
        stacks = [stack for *_, is_heading, stack in inside if not is_heading] or [inside[-1][3]]
        shared = [level[0] for level in zip(*stacks, strict=False) if all(token is level[0] for token in level)]
        assert chunk.metadata["header_path_list"] == [titles[id(token)] for token in shared]


@given(documents(), configs)
def test_overlap_is_metadata_and_under_its_cap(text, config):
    chunks = chunk_markdown(text, config)
    for left, right in pairwise(chunks):
        before, after = right.metadata.get("previous_content", ""), left.metadata.get("next_content", "")
        assert left.content.endswith(before) and right.content.startswith(after)
        assert len(before) <= config.overlap_cap_ratio * left.size
        assert len(after) <= config.overlap_cap_ratio * right.size
        assert config.length_function or max(len(before), len(after)) <= config.overlap_size
    without = chunk_markdown(text, replace(config, overlap_size=0))
    assert [chunk.content for chunk in without] == [chunk.content for chunk in chunks]


@given(well_formed, well_formed, paragraphs, configs)
def test_an_edit_moves_no_cut_outside_its_section(before, after, added, config):
    config = replace(config, strategy_override=config.strategy_override or "structural", use_adaptive_sizing=False)
    head, tail = f"{before}\n\nend\n\n# Edited\n\nText.\n\n", f"\n\n# Later\n\n{after}"
    versions = [chunk_markdown(head + middle + tail, config) for middle in ("Old.", added)]
    for marker, side in (("# Edited", lambda at: slice(at)), ("# Later", lambda at: slice(at, None))):
        places = [[i for i, chunk in enumerate(chunks) if chunk.content.startswith(marker)] for chunks in versions]
        if all(places):
            old, new = ([c.content for c in chunks[side(at[0])]] for chunks, at in zip(versions, places, strict=True))
            assert old == new


@given(documents(), configs)
def test_metadata_is_complete_and_small_chunks_are_flagged(text, config):
    config = replace(config, use_adaptive_sizing=False)
    for index, chunk in enumerate(chunk_markdown(text, config)):
        assert ALWAYS <= set(chunk.metadata) <= set(ChunkMetadata.__annotations__)
        assert chunk.metadata["chunk_index"] == index
        is_small = (config.length_function or len)(chunk.content) < config.min_chunk_size
        assert chunk.metadata.get("small_chunk", False) == is_small == ("small_chunk_reason" in chunk.metadata)


@given(documents(), st.integers(1, 4), st.floats(0, 1), st.integers(1, 3))
def test_the_strategy_follows_from_the_analysis(text, structure, list_ratio, list_count):
    config = ChunkConfig(
        structure_threshold=structure, list_ratio_threshold=list_ratio, list_count_threshold=list_count
    )
    found = analyze_markdown(text)
    structured, lists = found.header_count >= structure, (found.list_ratio > list_ratio, found.list_count >= list_count)
    if found.code_block_count or found.table_count or found.code_ratio >= 0.3:
        expected = "code_aware"
    elif all(lists) if structured else any(lists):
        expected = "list_aware"
    else:
        expected = "structural" if structured else "fallback"
    assert {chunk.metadata["strategy"] for chunk in chunk_markdown(text, config)} <= {expected}


@given(documents(), configs)
def test_chunks_round_trip(text, config):
    for chunk in chunk_markdown(text, config):
        assert Chunk.from_dict(chunk.to_dict()) == chunk == Chunk.from_json(chunk.to_json())
