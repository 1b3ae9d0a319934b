"""What sites, crawlers and people write, beyond the cases of untidy.jsonl."""

import pytest

from chunkana import ChunkConfig, analyze_markdown, chunk_markdown, render_for_embedding
from tests.examples import join, paragraph
from tests.generators import prose


@pytest.mark.parametrize(
    ("text", "clean"),
    [
        ("import {\n  A,\n} from 'b'\nexport const c = {\n  d: 1,\n}\n\nText.", "Text."),
        ("Text.\n\n{/* One.\n\n# Two. */}\n\nMore {/* three */}text.", "Text.\n\nMore text."),
        ('{{< figure src="a.png" caption="The pier" >}}', "The pier"),
        ("{% comment %}Not this.{% endcomment %}Text.", "Text."),
        ('## A<a class="headerlink" href="#a">¶</a>', "## A"),
        ("Text.\n\n```compressed-json\nN4KAkARA\n```", "Text."),
        ("```{note}\nSee [it](a.md).\n```\n\nAnd [this](b.md).", "```{note}\nSee it.\n```\n\nAnd this."),
        ("Fares . . . . . . . 4", "Fares 4"),
    ],
)
def test_what_a_site_does_not_show_is_not_embedded(text, clean):
    assert render_for_embedding(chunk_markdown(text)) == [clean]


@pytest.mark.parametrize(
    "text",
    [
        "import duties from 'abroad' are high.",
        "Run:\n\nexport PATH=/bin",
        "Hello {{ name }}, {%d} and `{% raw %}`... or `.......`",
        "```{code-cell}\nsee[a](b.md)\n```",
        "```markdown\n[a](b.md)\n```\n\nOr:\n\n```\n[c](d.md)\n```",
    ],
)
def test_what_only_looks_like_that_stays(text):
    assert render_for_embedding(chunk_markdown(text)) == [text]


@pytest.mark.parametrize(
    ("text", "path"),
    [
        ('<div align="center">\n<h1>\n  Tide <b>watch</b>\n</h1>\n</div>\n\nText.', ["Tide watch"]),
        ("<h1>A</h1>\n<h2>B</h2>\n<h3>C</h3>\n<h4>D</h4>\n\nText.", []),
        ("::: {#a .section}\n# A\n\nText.\n:::", ["A"]),
        ("```markdown\n# A\n\n```py\n# no\n```\n\n## B\n\nText.\n```\n", ["A", "B"]),
        ("## [A](#a) [\u200b](#a) ¶\n\nText.", ["A"]),
    ],
)
def test_headings(text, path):
    chunks = chunk_markdown(text, ChunkConfig(split_level=6))
    assert [chunk.metadata["header_path_list"] for chunk in chunks if "Text." in chunk.content] == [path]


@pytest.mark.parametrize("label", ["**Refunds**", "Can I get a refund?", "Refunds", "**Q: Refunds.**", "__Refunds:__"])
def test_no_size_parts_a_label_from_its_text(label):
    text = join(*[join(label, prose(length)) for length in (60, 130, 260, 90)])
    for size in range(70, 400, 7):
        assert not any(chunk.content.endswith(label) for chunk in chunk_markdown(text, ChunkConfig(size))), size


@pytest.mark.parametrize("caption", ["*The north pier*", "**Fig. 3.** Tides", "Source: the harbour office."])
def test_a_caption_stays_with_its_figure(caption):
    chunks = chunk_markdown(join(paragraph(80), "![](a.png)", caption), ChunkConfig(100))
    assert chunks[-1].content == join("![](a.png)", caption)


def test_a_sub_item_carries_the_items_above_it():
    text = "Pack:\n\n- Winter\n  - [Feet](a.md)\n" + "    - wool socks\n" * 30 + "- Summer"
    assert {chunk.metadata["lead_in"] for chunk in chunk_markdown(text, ChunkConfig(100))[1:-1]} == {
        "Pack:\nWinter\nFeet"
    }


def test_a_row_under_a_merged_cell_of_pipes_carries_its_label():
    text = "| Line | Stop |\n|---|---|\n| Blue | Skye |\n" + "| | Iona |\n" * 20 + "| Red | Mull |\n" * 20
    for chunk in chunk_markdown(text, ChunkConfig(100, preserve_atomic_blocks=False))[1:]:
        assert chunk.metadata.get("lead_in") == ("Blue" if chunk.content.startswith("| |") else None)


@pytest.mark.parametrize("end", ["։", "॥", "။", "។", ".[4]", ".[4][5]", ".¹²", ".[[4]](#n4)"])
def test_sentence_ends(end):
    chunks = chunk_markdown(f"One two three four{end} " * 6, ChunkConfig(75))
    assert len(chunks) > 1 and all(chunk.content.endswith(end) for chunk in chunks)


def test_a_script_ends_only_at_its_own_closing_tag():
    chunks = chunk_markdown('<script>\nvar a="</pre>";\nsecret\n</script>\n\nText.')
    assert render_for_embedding(chunks) == ["Text."]


def test_an_import_after_a_list_is_not_embedded():
    assert render_for_embedding(chunk_markdown("- Item\n\nimport Tabs from './tabs'\n\nText.")) == ["- Item\n\nText."]


def test_a_target_stays_with_its_heading_and_is_not_embedded():
    text = join("(top)=\n# A", "(a+b)=\nc", "(fares)=\n(prices)=\n## Fares", "Nine.")
    chunks = chunk_markdown(text, ChunkConfig(split_level=2))
    assert [chunk.content[:6] for chunk in chunks] == ["(top)=", "(fares"]
    assert [header.pos for header in analyze_markdown(text).headers] == [text.index("# A"), text.index("## Fares")]
    assert render_for_embedding(chunks) == ["# A\n\n(a+b)=\nc", "A\n\n## Fares\n\nNine."]
