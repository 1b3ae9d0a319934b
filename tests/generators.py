"""Hypothesis strategies for Markdown and for configs, and plain text for examples."""

from hypothesis import strategies as st

from chunkana import AdaptiveSizeConfig, ChunkConfig, TableGroupingConfig

WORDS = [
    *["kiln", "valve", "harbour", "The", "Ferry", "ends.", "Why?", "Dr.", "e.g.", "see:", "маяк", "Река.", "т. е."],
    *[
        "渡口还没有客人。",
        "e\u0301\u0301",
        "👩‍👩‍👧",
        "`a. B`",
        "[a. B c](x.md)",
        "**bold**",
        "$x + y$",
        "x" * 70,
        "^id-1",
    ],
    *["![p q](data:image/png;base64," + "QUJD" * 20 + ")", "a\u00a0b", "<|endoftext|>", "Output:", "Before:", "After:"],
]
STRAYS = [
    *["```", "~~~", "$$", "\\[", "\\]", "\\begin{a}", "\\end{a}", "<table>", "</table>", "<!--", "-->", ":::", "::: x"],
    *[
        "---",
        "===",
        "***",
        "|",
        "|-|",
        "a|b",
        "-|-",
        ">",
        "-",
        "1.",
        "2. x",
        "#",
        "<div>",
        "<pre>",
        "</pre>",
        "\t",
        "  ",
    ],
    *["\u3000", "\x0c", "    x", "[a]: b", "!!! note", "<x>", "title: x", "+++"],
    *[
        "-----",
        "<!-- PageBreak -->",
        "{2}" + "-" * 48,
        "\x0cHeader",
        "12",
        "**1.1 Kiln**",
        "## 1.2 Valve",
        "**Label**",
        "| 1 | 2 |",
    ],
    *[
        "+--+--+",
        "<h2>a</h2>",
        "```{note}",
        "```markdown",
        "import a from 'b'",
        "(name)=",
        "{% a %}",
        "{/*",
        "*/}",
        "Figure 1: a",
        "Ann: a",
    ],
]

words = st.lists(st.sampled_from(WORDS), min_size=1, max_size=25).map(" ".join)
short = st.lists(st.sampled_from(WORDS[:5]), min_size=1, max_size=3).map(" ".join)
paragraphs = st.lists(words, min_size=1, max_size=3).map("\n".join)
headings = st.builds("{} {}".format, st.integers(1, 6).map("#".__mul__), short) | st.builds(
    "{}\n{}".format, short, st.sampled_from(["===", "---"])
)
code_lines = st.lists(st.sampled_from(["x = 1", "", "# note", "  y()", "| a |", "$$", "z" * 50]), max_size=9)
fences = st.builds(
    lambda marker, language, lines: "\n".join([marker + language, *lines, marker]),
    st.sampled_from(["```", "~~~", "````"]),
    st.sampled_from(["", "py", "output"]),
    code_lines,
)
tables = st.lists(short, max_size=9).map(
    lambda cells: "\n".join(["| a | b |", "|---|:-:|", *(f"| {cell} | 1 |" for cell in cells)])
)
html_tables = st.builds(
    lambda gap, cells: gap.join(["<table>", *(f"<tr><td>{cell}</td></tr>" for cell in cells), "</table>"]),
    st.sampled_from(["", "\n"]),
    st.lists(short, min_size=1, max_size=5),
)
formulas = st.builds(str.format, st.sampled_from(["$$\n{}\n$$", "\\[ {} \\]", "\\begin{{a}}\n{}\n\\end{{a}}"]), short)


def _prefixed(first, rest, text):
    return first + text.replace("\n", "\n" + rest)


def _containers(inner):
    body = st.lists(inner, min_size=1, max_size=3).map("\n\n".join)
    items = st.builds(
        lambda marker, gap, bodies: gap.join(_prefixed(marker, " " * len(marker), text) for text in bodies),
        st.sampled_from(["- ", "1. ", "*   "]),
        st.sampled_from(["\n", "\n\n"]),
        st.lists(body, min_size=1, max_size=3),
    )
    return items | body.map(lambda text: _prefixed("> ", "> ", text))


_leaves = st.one_of(paragraphs, paragraphs, headings, fences, tables)
_plain_blocks = st.one_of(headings, paragraphs, st.recursive(_leaves, _containers, max_leaves=6))
_blocks = st.one_of(
    _plain_blocks,
    _plain_blocks,
    html_tables,
    formulas,
    _leaves.map("::: tip\n{}\n:::".format),
    _leaves.map(lambda text: "!!! note\n\n" + _prefixed("    ", "    ", text)),
)

commonmark = st.lists(_plain_blocks, max_size=12).map("\n\n".join)
well_formed = st.lists(_blocks, max_size=14).map("\n\n".join)
_ragged = st.lists(
    st.tuples(_blocks | st.sampled_from(STRAYS), st.sampled_from(["\n", "\n\n", "\n\n", " \n \n\n", " ", ""])),
    max_size=16,
).map(lambda parts: "".join(map("".join, parts)))


@st.composite
def documents(draw):
    """Anything goes: stray openers, front matter, a BOM, and any line ends."""
    text = draw(st.sampled_from(["", "", "\ufeff", "---\ntitle: x\n---\n", "\n\n"])) + draw(well_formed | _ragged)
    ends = draw(st.sampled_from([["\n"], ["\n"], ["\r\n"], ["\r"], ["\n", "\r\n", " \r"]]))
    *lines, last = text.split("\n")
    return "".join(line + ends[number % len(ends)] for number, line in enumerate(lines)) + last


def count_words(text):
    return len(text.split())


def count_bytes(text):
    """A stand-in for a tokenizer: uneven across scripts, not additive, and with two special tokens."""
    return 2 + sum(1 + len(word.encode()) // 4 for word in text.split())


sizes = st.sampled_from([30, 80, 150, 400, 1500])
plain_configs = st.builds(
    ChunkConfig,
    max_chunk_size=sizes,
    strategy_override=st.sampled_from([None, "code_aware", "list_aware", "structural", "fallback"]),
    split_level=st.sampled_from([None, None, 2, 6]),
    extract_preamble=st.booleans(),
)
configs = st.builds(
    ChunkConfig,
    max_chunk_size=sizes | st.integers(8, 300),
    preserve_atomic_blocks=st.booleans(),
    size_includes_context=st.booleans(),
    length_function=st.sampled_from([None, None, None, count_words, count_bytes]),
    strategy_override=st.sampled_from([None, None, "code_aware", "list_aware", "structural", "fallback"]),
    split_level=st.sampled_from([None, None, 1, 3, 6]),
    extract_preamble=st.booleans(),
    overlap_cap_ratio=st.sampled_from([0.35, 0, 1]),
    enable_code_context_binding=st.booleans(),
    preserve_latex_blocks=st.booleans(),
    latex_display_only=st.booleans(),
    group_related_tables=st.booleans(),
    table_grouping_config=st.none() | st.builds(TableGroupingConfig, require_same_section=st.booleans()),
    use_adaptive_sizing=st.booleans(),
    adaptive_config=st.none() | st.builds(AdaptiveSizeConfig, base_size=st.sampled_from([60, 300])),
    include_document_summary=st.booleans(),
)


def prose(size, tag="Word"):
    """A paragraph of distinct sentences, `size` characters long."""
    text = " ".join(f"{tag} number {number} is here." for number in range(size // 15 + 1))
    return text[: size - 2] + "x."
