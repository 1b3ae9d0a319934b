from datetime import date

import pytest

from chunkana import ParseError, chunk_markdown, read_front_matter


@pytest.mark.parametrize(
    ("front", "values"),
    [
        (
            "---\ntitle: A\ntags:\n- x\n# note\n\nday: 2020-01-02\n---\n",
            {"title": "A", "tags": ["x"], "day": date(2020, 1, 2)},
        ),
        ("\ufeff--- \r\ndate created: 1\r\n---  \r\n", {"date created": 1}),
        ("---\rзаголовок: да\r...\r", {"заголовок": "да"}),
        ("---\na: &x [1]\nb: *x\n---\n", {"a": [1], "b": [1]}),
        ('+++\ntitle = "A"\n[extra]\nlist = [\n  1,\n]\n+++\n', {"title": "A", "extra": {"list": [1]}}),
        ("---\n---\n", {}),
        ("---\n  title: A\n  tags: [x]\n---\n", {"title": "A", "tags": ["x"]}),
        ("---\n🌊 tide: high\n---\n", {"🌊 tide": "high"}),
    ],
)
def test_front_matter_is_read_and_in_no_chunk(front, values):
    (chunk,) = chunk_markdown(front + "Body.")
    assert read_front_matter(front + "Body.") == values
    assert (chunk.content, chunk.start_line) == ("Body.", len(front.splitlines()) + 1)


@pytest.mark.parametrize(
    "text",
    [
        "\n---\na: 1\n---\n",
        "---\na: 1\n",
        "---\nJust words.\n---\n",
        "---\na: 1\nThen prose.\n---\n",
        "---\n\n# Title\n\nNote: this.\n---\n",
        "---\n# Title\n---\n",
        "---\n\n# Monday\n\nWeather: wet\n\n- Called the office\n\n---\n",
        "---\n## Call\nTime: noon\n---\n",
        "---\nhttps://a.b\n---\n",
        "---\n**Note**: this\n---\n",
        "---\n" + "a: 1\n" * 30_000 + "---\n",
    ],
    ids=range(11),
)
def test_anything_else_is_content(text):
    assert read_front_matter(text) == {}
    assert "".join("".join(chunk.content for chunk in chunk_markdown(text)).split()) == "".join(text.split())


BOMB = "a0: &a0 {k: v}\n" + "".join(f"a{n}: &a{n} {{<<: [{f'*a{n - 1}, ' * 9}]}}\n" for n in range(1, 30))


@pytest.mark.parametrize(
    "source",
    [
        "a: [1",
        "a: 2020-13-45",
        "a: !!bool maybe",
        "a: !!python/object/apply:os.getcwd []",
        "a: &a [*a]",
        "a: " + "[" * 20_000 + "]" * 20_000,
        BOMB,
    ],
    ids=range(7),
)
def test_unreadable_front_matter_is_a_parse_error_and_still_chunks(source):
    text = f"---\n{source}\n---\nBody."
    with pytest.raises(ParseError, match="front matter"):
        read_front_matter(text)
    assert [chunk.content for chunk in chunk_markdown(text)] == ["Body."]


def test_unreadable_toml():
    with pytest.raises(ParseError, match="TOML"):
        read_front_matter("+++\na = " + "[" * 20_000 + "\n+++\n")
