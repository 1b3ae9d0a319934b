import json
from dataclasses import fields, replace

import pytest
from hypothesis import given

from chunkana import (
    AdaptiveSizeConfig,
    Chunk,
    ChunkConfig,
    ChunkerConfig,
    ChunkValidationError,
    ConfigValidationError,
    MarkdownChunker,
    StreamingConfig,
    TableGroupingConfig,
    analyze_markdown,
    chunk_hierarchical,
)
from tests.generators import configs, count_words, prose


@given(configs)
def test_round_trip(config):
    config = replace(config, length_function=None)
    assert ChunkConfig.from_dict(json.loads(json.dumps(config.to_dict()))) == config


def test_derived_sizes_and_presets():
    def sizes(config):
        return config.max_chunk_size, config.min_chunk_size, config.overlap_size

    assert ChunkerConfig is ChunkConfig
    assert sizes(ChunkConfig.default()) == (4096, 512, 200)
    assert sizes(ChunkConfig(max_chunk_size=100)) == (100, 12, 20)
    assert ChunkConfig.for_code_heavy() == ChunkConfig(8192, 1024, 100, code_threshold=0.2)
    assert ChunkConfig.for_structured().structure_threshold == 2
    assert sizes(ChunkConfig.minimal()) == (1024, 256, 50)
    assert ChunkConfig.for_changelogs() == ChunkConfig(
        6144, 256, 100, list_ratio_threshold=0.35, list_count_threshold=4
    )
    assert ChunkConfig.with_adaptive_sizing().use_adaptive_sizing


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: ChunkConfig(max_chunk_size=0), "max_chunk_size must be an integer of at least 1"),
        (lambda: ChunkConfig(max_chunk_size="9"), "max_chunk_size"),
        (lambda: ChunkConfig(max_chunk_size=True), "max_chunk_size"),
        (lambda: ChunkConfig(100, 101), "min_chunk_size must be an integer from 0 to 100"),
        (lambda: ChunkConfig(100, overlap_size=100), "overlap_size .* 0 to 99"),
        (lambda: ChunkConfig(overlap_cap_ratio=float("nan")), "overlap_cap_ratio .* 0 to 1"),
        (lambda: ChunkConfig(split_level=7), "split_level .* 1 to 6"),
        (lambda: ChunkConfig(extract_preamble="no"), "extract_preamble must be True or False"),
        (lambda: ChunkConfig(strategy_override="best"), "strategy_override .*code_aware"),
        (lambda: ChunkConfig(tokenizer="gpt2", length_function=len), "length_function"),
        (lambda: ChunkConfig(adaptive_config=3), "adaptive_config"),
        (lambda: ChunkConfig(length_function=len).to_dict(), "length_function"),
        (lambda: ChunkConfig.from_dict({"length_function": len}), "length_function"),
        (lambda: ChunkConfig.from_dict({"max_size": 1}), "max_size"),
        (lambda: ChunkConfig.from_dict({"adaptive_config": {"base": 1}}), "base"),
        (lambda: AdaptiveSizeConfig(min_scale=2), "max_scale .* at least 2"),
        (lambda: TableGroupingConfig(max_grouped_tables=0), "max_grouped_tables"),
        (lambda: StreamingConfig(buffer_size=0), "buffer_size"),
        (lambda: MarkdownChunker({"max_chunk_size": 5}), "must be a ChunkConfig"),
    ],
)
def test_invalid_options_are_named(make, message):
    with pytest.raises(ConfigValidationError, match=message):
        make()


@pytest.mark.parametrize(
    "make",
    [
        lambda: Chunk("a", 0, 1, {}),
        lambda: Chunk("a", 2, 1, {}),
        lambda: Chunk(" \n", 1, 1, {}),
        lambda: Chunk.from_dict({"content": "a"}),
        lambda: Chunk.from_json("[]"),
        lambda: Chunk.from_json("{"),
    ],
)
def test_invalid_chunks_are_refused(make):
    with pytest.raises(ChunkValidationError):
        make()


def fence(size, language="py"):
    return f"```{language}\n{'x' * size}\n```"


def blocks(*parts):
    return "\n\n".join(parts)


TABLE = "| a | b |\n|---|---|\n" + "| one | two |\n" * 4 + "| end | row |"
SECTIONS = blocks("# A", prose(30), "## B", prose(90), "### C", prose(30), "## D", prose(300))
LISTS = blocks(prose(60), "- a\n- b", prose(60), "- c\n- d")
EXPLAINED = blocks(prose(250), prose(100), fence(100), prose(390))
TABLES = blocks(prose(260), TABLE, TABLE, prose(390))
MIXED = blocks(prose(900), fence(300), TABLE, LISTS)
GROUPED = {"group_related_tables": True}
ADAPTIVE = {"max_chunk_size": 4000, "use_adaptive_sizing": True}

# field: (text, the value that changes the result, other options)
EFFECTS = {
    "max_chunk_size": (SECTIONS, 200, {}),
    "min_chunk_size": (SECTIONS, 0, {}),
    "overlap_size": (SECTIONS, 10, {}),
    "overlap_cap_ratio": (SECTIONS, 0.1, {}),
    "preserve_atomic_blocks": (fence(500), False, {}),
    "size_includes_context": (blocks("# " + "T" * 90, prose(2000)), True, {}),
    "tokenizer": (prose(900), "cl100k_base", {}),
    "length_function": (prose(900), count_words, {}),
    "split_level": (SECTIONS, 3, {}),
    "extract_preamble": ("Hello.\n\n# A\n\nText.", False, {}),
    "code_threshold": (blocks(prose(90), "    code()"), 0.05, {}),
    "structure_threshold": (SECTIONS, 5, {}),
    "list_ratio_threshold": (LISTS, 0.05, {}),
    "list_count_threshold": (LISTS, 2, {}),
    "strategy_override": (SECTIONS, "fallback", {}),
    "enable_code_context_binding": (EXPLAINED, False, {}),
    "max_context_chars_before": (EXPLAINED, 50, {}),
    "max_context_chars_after": (
        blocks(prose(250), fence(100), prose(100), prose(390)),
        50,
        {"max_context_chars_before": 0},
    ),
    "related_block_max_gap": (blocks(fence(9), fence(9)), 0, {}),
    "bind_output_blocks": (blocks(prose(250), fence(100), fence(100, "output"), prose(390)), False, {}),
    "preserve_before_after_pairs": (blocks("Before:", fence(9), "After:", fence(9, "js")), False, {}),
    "preserve_latex_blocks": (f"$$\n{prose(500)}\n$$", False, {}),
    "latex_display_only": ("word " * 77 + "$a + b + c + d + e$" + " end" * 30, False, {}),
    "latex_max_context_chars": (blocks(prose(250), prose(100), f"$$\n{'x' * 99}\n$$"), 50, {}),
    "group_related_tables": (TABLES, True, {}),
    "table_grouping_config": (TABLES, TableGroupingConfig(max_distance_lines=0), GROUPED),
    "use_adaptive_sizing": (MIXED, True, {"max_chunk_size": 4000}),
    "adaptive_config": (MIXED, AdaptiveSizeConfig(base_size=500), ADAPTIVE),
    "include_document_summary": (SECTIONS, False, {}),
    "recover_structure": (blocks("**Tides**", prose(300), "\f**Boats**", prose(300)), False, {}),
    "strip_obsidian_block_ids": ("Text. ^id-1", True, {}),
}


def outcome(text, config):
    tree = chunk_hierarchical(text, config)
    seen = ("strategy", "previous_content", "code_relationship", "size_scale_factor", "header_path")
    return [(chunk.content, *map(chunk.metadata.get, seen)) for chunk in tree.chunks]


@pytest.mark.parametrize("name", [field.name for field in fields(ChunkConfig)])
def test_every_option_has_an_effect(name):
    text, value, options = EFFECTS[name]
    if name == "tokenizer":
        pytest.importorskip("tiktoken")
    config = ChunkConfig(**{"max_chunk_size": 400} | options)
    assert outcome(text, config) != outcome(text, replace(config, **{name: value}))


@pytest.mark.parametrize("name", [field.name for field in fields(AdaptiveSizeConfig)])
def test_every_adaptive_option_has_an_effect(name):
    changed = AdaptiveSizeConfig(**{name: {"base_size": 500, "max_scale": 3}.get(name, 0.9)})
    assert outcome(MIXED, ChunkConfig(**ADAPTIVE)) != outcome(MIXED, ChunkConfig(**ADAPTIVE, adaptive_config=changed))


@pytest.mark.parametrize(
    ("text", "option"),
    [
        (TABLES, {"max_distance_lines": 0}),
        (TABLES, {"max_grouped_tables": 1}),
        (TABLES, {"max_group_size": 100}),
        (blocks("## A", TABLE, "## B", TABLE), {"require_same_section": False}),
    ],
)
def test_every_grouping_option_has_an_effect(text, option):
    config = ChunkConfig(400, **GROUPED)
    assert outcome(text, config) != outcome(text, replace(config, table_grouping_config=TableGroupingConfig(**option)))


def test_replace_derives_the_sizes_again_unless_they_were_given():
    assert replace(ChunkConfig(), max_chunk_size=400) == ChunkConfig(400)
    assert replace(ChunkConfig(4096, overlap_size=200), max_chunk_size=400) == ChunkConfig(400, overlap_size=200)


def test_the_options_of_a_feature_turn_it_on():
    assert ChunkConfig(table_grouping_config=TableGroupingConfig()).group_related_tables is True
    assert replace(ChunkConfig(), adaptive_config=AdaptiveSizeConfig()).use_adaptive_sizing is True


def test_an_analysis_compares_and_converts():
    text = "# A\n\n- b\n\n```py\nc\n```"
    assert analyze_markdown(text) == analyze_markdown(text) != analyze_markdown(text + "\n\nd")
    assert json.loads(json.dumps(analyze_markdown(text).to_dict()))["code_blocks"][0]["language"] == "py"
