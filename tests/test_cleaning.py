"""The text to embed has every word that a reader sees, as it reads, and nothing that none sees."""

import pytest

from chunkana import ChunkConfig, chunk_markdown, render_for_embedding
from tests.generators import prose

HARD = ChunkConfig(120, preserve_atomic_blocks=False)


def embedded(text, config=None):
    return render_for_embedding(chunk_markdown(text, config))


@pytest.mark.parametrize(
    ("text", "clean"),
    [
        ('See [the *guide*](a/b_(c).md "t") and [more][ref].\n\n[ref]: https://a.b', "See the *guide* and more."),
        ('# Set\\-up<a name="x"></a> {#id}', "# Set-up"),
        ("![A map](data:image/png;base64,QUJDRA==) [![b](c.svg)](d) [[Note|alias]]", "A map b alias"),
        ('<img src="data:image/png;base64,QUJD" alt="A map">a<br>b&nbsp;c<!-- x -->', "A map a b c"),
        ("![A map](data:image/png;base64,QUJD", "A map"),
        ("2<sup>53</sup> and H<sub>2</sub>O", "2^53 and H_(2)O"),
        ("<p>3</p><p>4</p>", "3 4"),
        ("un<b>believ</b>able", "unbelievable"),
        ("<table><tr><td>1</td><td>2</td></tr><tr><td>3</td><td>4</td></tr></table>", "|1|2|\n|3|4|"),
        ("![[chart.png|300]]", "chart.png"),
        ("Fish &amp; chips &#x20AC;5 &lt;b&gt; R&D", "Fish & chips €5 <b> R&D"),
        ("co\xadop\u200beration", "cooperation"),
        ("<pre>a[0](b) \\_ &lt;T&gt;</pre>", "a[0](b) \\_ <T>"),
        ("Use <code>[a](b) \\_</code>.", "Use [a](b) \\_."),
        ("Seen.<style>p {color: red}</style><script>run()</script>", "Seen."),
        ("Seen %%not seen%% too.", "Seen  too."),
        ("图![a](data:image/png;base64,QUJD)之后的文字", "图 a 之后的文字"),
        ("A\r\nB", "A\nB"),
        ("[](a.md)", "…"),
    ],
)
def test_noise_goes(text, clean):
    assert embedded(text) == [clean]


@pytest.mark.parametrize(
    "text",
    [
        "Keep `[a](b) \\_` and $a\\{b\\}$, m[0][1] and Vec<T>.",
        "grid[row][col], [see][undefined] and handlers[name](event)",
        "[Skipper]: No.",
        "Type <name> or Map<String, u8>, if a < b > c.",
        "x %% 2 and y %% 3, or 50%% of it",
        "Run:\n\n    a[0](b)  \\_",
        "- Run:\n\n      [a](b)  \\_ <b>",
        "```\n<!-- a --> %% b %% ![c](data:image/png;base64,QUJD)\n```",
        "Write `data:image/png;base64,QUJD` or data:text/plain,a之后的文字",
    ],
)
def test_text_and_code_stay(text):
    assert embedded(text) == [text]


@pytest.mark.parametrize(
    ("opener", "closer"), [("<!--", "-->"), ("%%", "%%"), ("<style>", "</style>"), ("<script>", "</script>")]
)
def test_what_no_reader_sees_is_not_embedded_however_long_and_heads_nothing(opener, closer):
    chunks = chunk_markdown(f"# A\n\nFirst.\n\n{opener}\n# Word\n\n{prose(600)}\n{closer}\n\nLast.", HARD)
    shown = " ".join(render_for_embedding(chunks))
    assert len(chunks) > 4 and "Word" not in shown and "First." in shown and "Last." in shown
    assert {chunk.metadata["header_path"] for chunk in chunks} == {"/A"}


@pytest.mark.parametrize(("opener", "closer"), [("$$", "$$"), ("<pre>", "</pre>")])
def test_the_pieces_of_a_cut_formula_or_listing_are_not_altered(opener, closer):
    line = "f[x](y) \\{ z \\}"
    shown = embedded("\n".join([opener, *[line] * 30, closer]), HARD)
    assert len(shown) > 3 and "\n".join(shown).count(line) == 30


def test_no_piece_of_a_cut_payload_is_embedded():
    chunks = chunk_markdown("# A\n\nSee ![map](data:image/png;base64," + "QUJD" * 200 + ") here.", HARD)
    shown = " ".join(render_for_embedding(chunks))
    assert len(chunks) > 5 and "QUJD" not in shown and "map" in shown and "here." in shown
