"""The scanner against markdown-it-py."""

import pytest
from hypothesis import given
from markdown_it import MarkdownIt

from chunkana import ChunkConfig, analyze_markdown
from chunkana._scan.front_matter import body_start
from tests.generators import commonmark

READER = MarkdownIt("commonmark").enable("table")
NO_MATH = ChunkConfig(preserve_latex_blocks=False)


def theirs(text):
    lines, found = text.split("\n"), set()
    for token in READER.parse(text):
        if token.type == "heading_open" and token.level == 0:
            found.add((token.tag, token.map[0] + 1, None))
        elif token.type in ("fence", "table_open"):
            first, last = token.map
            while not lines[last - 1].strip():
                last -= 1
            found.add((token.type, first + 1, last))
    return found


def ours(text, config=NO_MATH):
    found = analyze_markdown(text, config)
    return {
        *((f"h{header.level}", header.line, None) for header in found.headers),
        *(("fence", block.start_line, block.end_line) for block in found.code_blocks),
        *(("table_open", t.start_line, t.end_line) for t in found.tables if "<table" not in t.content.lower()),
    }


def unexplained(text):
    """The disagreements that are none of the deliberate ones."""
    start = body_start(text)
    text = "\n" * text[:start].count("\n") + text[start:]  # front matter is data, not a rule and a setext heading
    hosts = [range(t.map[0] + 1, t.map[1] + 1) for t in READER.parse(text) if t.type in ("code_block", "html_block")]
    lines = text.split("\n")
    extra, missing = ours(text) - theirs(text), theirs(text) - ours(text)
    # Admonitions and MDX indent their fences and tables or put them next to tags. CommonMark sees
    # indented code, a paragraph or HTML there; authors don't.
    extra = {
        (kind, first, last)
        for kind, first, last in extra
        if last is None or not (any(first in host for host in hosts) or lines[first - 1].startswith("    "))
    }
    return extra | missing


@given(commonmark)
def test_generated_commonmark(text):
    assert ours(text) == theirs(text)


def test_the_specifications(public_data):
    differing = [example["markdown"] for example in public_data("spec/*") if unexplained(example["markdown"])]
    assert differing == ["| abc | def |\n| --- |\n| bar |\n"]  # converters miscount, so this is a table


def test_the_corpus(public_data):
    assert {
        document["id"]: found for document in public_data("corpus/*") if (found := unexplained(document["text"]))
    } == {}


@pytest.mark.parametrize(
    ("reason", "text", "expected"),
    [
        ("front matter is data", "---\ntitle: x\n---\n", set()),
        ("a line of a formula is no underline", "$$\na\n=\nb\n$$", set()),
        ("an admonition indents its fence", "!!! note\n\n    ```\n    x\n    ```", {("fence", 3, 5)}),
        ("an admonition indents its table", "!!! note\n\n    a | b\n    --|--", {("table_open", 3, 4)}),
        ("MDX needs no blank line before a fence", "<Tab>\n```\n\n# x\n```\n</Tab>", {("fence", 2, 5)}),
        ("a stray comment swallows nothing", "<!--\n\n# Title", {("h1", 3, None)}),
        ("an HTML table is one block", "<table>\n\n# x\n\n</table>", set()),
        ("a table ends with its `:::` block", "::: tip\na | b\n--|--\n:::", {("table_open", 2, 3)}),
    ],
)
def test_deliberate_differences(reason, text, expected):
    assert ours(text, ChunkConfig()) == expected != theirs(text), reason


def test_an_html_block_ends_with_its_list_item():
    assert ours("1. <div>\n  # Title") == theirs("1. <div>\n  # Title") == {("h1", 2, None)}
