"""Markdown as converters write it: outlines, pages, furniture, and one document for each page."""

import json

import pytest

from chunkana import ChunkConfig, StreamingConfig, chunk_markdown, render_for_embedding, validate_chunks
from chunkana.records import RecordMaker, Source
from tests.examples import join
from tests.generators import prose
from tests.test_streams import streamed

APART = ChunkConfig(split_level=6)
WORDS = ["Kiln", "Loom", "Mill", "Pier", "Weir", "Ford", "Quay", "Dune"]
TITLES = ["1 Tides", "1.1 Springs", "1.2 Neaps", "2 Boats", "2.1 Hulls", "2.2 Masts"]
PATHS = [
    "/1 Tides",
    "/1 Tides/1.1 Springs",
    "/1 Tides/1.2 Neaps",
    "/2 Boats",
    "/2 Boats/2.1 Hulls",
    "/2 Boats/2.2 Masts",
]


def sections(lines):
    return [join(line, prose(900, word)) for line, word in zip(lines, WORDS, strict=False)]


def paths(text, config=APART):
    return [chunk.metadata["header_path"] for chunk in chunk_markdown(text, config)]


def embedded(text):
    return "\n".join(render_for_embedding(chunk_markdown(text, APART)))


@pytest.mark.parametrize("form", ["## {}", "**{}**", "{}", "| {} | |\n|---|---|", "### <u>**{}**</u> "])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_levels_come_from_numbers(form, newline):
    assert paths(join(*sections(map(form.format, TITLES))).replace("\n", newline)) == PATHS


def test_recovery_can_be_turned_off():
    text = join(*sections(f"# {title}" for title in TITLES))
    assert paths(text, ChunkConfig(split_level=6, recover_structure=False)) == [f"/{title}" for title in TITLES]


@pytest.mark.parametrize(
    ("lines", "last_paths"),
    [
        (
            ["# Handbook", "# Abstract", "# 1 A", "# Note", "# References"],
            ["/Handbook/1 A/Note", "/Handbook/References"],
        ),
        (
            ["CHAPTER\nONE\nTides", "1.1 A", "Chapter 2\n\nBoats", "2.1 B"],
            ["/Chapter 2 Boats", "/Chapter 2 Boats/2.1 B"],
        ),
        (["# 第十一章 潮", "# 第一条", "# 第十二章 船", "# 第二条"], ["/第十二章 船", "/第十二章 船/第二条"]),
        (["# 1 A", "# 1.1 B", "# 2.1 C", "# A. D", "# A.1 E"], ["/2.1 C", "/A. D", "/A. D/A.1 E"]),
        (["# Tides", "**Springs**", "**Figure 2: Neaps**"], ["/Tides", "/Tides/Springs"]),
        (["1 A", "1.1 B", "# make install", "#", "1.2 C"], ["/1 A", "/1 A/1.1 B", "/1 A/1.2 C"]),
        (["## 1 A", "### 1.1 B", "## Stray", "### 1.2 C" + " c" * 70], ["/1 A/1.1 B/Stray", "/1 A/1.2 C" + " c" * 70]),
        (["Spring tides", "Neap tides"], ["/Spring tides", "/Neap tides"]),
        (["# 1 A", "1. Oars\n2. Sails\n3. Ropes", "# 2 B"], ["/1 A", "/2 B"]),
    ],
)
def test_the_outline_of_a_document_with_pages(lines, last_paths):
    assert paths("\n\f".join(sections(lines)))[-len(last_paths) :] == last_paths


@pytest.mark.parametrize("form", ["# {}", "{}"])
def test_a_contents_page_gives_headings_their_levels(form):
    entries = ["**Tides** ...... 2", "Springs ...... 2", "Neaps ...... 3", "**Boats** ...... 4", "Hulls ...... 5"]
    text = join(*entries, *sections(map(form.format, ["Tides", "Springs", "Neaps", "Boats", "Hulls"])))
    assert paths(text)[1:] == ["/Tides", "/Tides/Springs", "/Tides/Neaps", "/Boats", "/Boats/Hulls"]


@pytest.mark.parametrize(
    "lines",
    [
        ["## 2.1.0 Fixes", "## 2.0.1 Fixes", "## 2.0.0 Features", "## 1.0.0 Features"],
        ["## 1 A", "### 1.1 B", "### 1.2 C", "**Note**", "## 2 D", "## Thanks"],
        [f"Figure {number}" for number in range(1, 7)],
        [f"**Worked example {number}**" for number in range(1, 7)],
        ["# A", "---", "**B**", "---", "**C**", "---"],
    ],
)
def test_authored_markdown_is_left_alone(lines):
    text = join(*sections(lines))
    chunks, plain = (chunk_markdown(text, ChunkConfig(1000, recover_structure=on)) for on in (True, False))
    assert chunks == plain and render_for_embedding(chunks) == render_for_embedding(plain)


@pytest.mark.parametrize("stray", [prose(200) + "\n---\nTwo.", "\f"])
def test_one_stray_mark_does_not_make_a_long_document_converted(stray):
    text = join("# A", stray, *sections(["**Tides**"]) * 100)
    assert set(paths(text)) == {"/A"}


def test_so_is_the_corpus(public_data):
    for document in public_data("corpus/*"):
        chunks, plain = (chunk_markdown(document["text"], ChunkConfig(recover_structure=on)) for on in (True, False))
        assert chunks == plain and "start_page" not in chunks[0].metadata if chunks else not plain


@pytest.mark.parametrize(
    ("page", "first"),
    [
        ("{text}\n\f", 1),
        ("{text}\n\n--- end of page.page_number={n} ---\n\n", 5),
        ("{text}\n\n--- end of page={n} ---\n\n", 6),
        ("{{{n}}}" + "-" * 48 + "\n\n{text}\n\n", 6),
        ("{text}\n<!-- page break -->\n", 1),
        ("{text}\n\n<!-- PageBreak -->\n\n", 1),
        ("<!-- Slide number: {n} -->\n{text}\n\n", 5),
        ("{text}\n---\n", 1),
        ("{text}\n\n{n}\n\n-----\n\n", 1),
    ],
)
def test_page_markers(page, first):
    text = "".join(page.format(text=body, n=n) for n, body in enumerate(sections(["# A", "# B", "# C", "# D"]), 5))
    chunks = [chunk for chunk in chunk_markdown(text, APART) if chunk.metadata["header_path_list"]]
    assert [(c.metadata["start_page"], c.metadata["end_page"]) for c in chunks] == [(first + n,) * 2 for n in range(4)]
    assert not any(mark in " ".join(render_for_embedding(chunks)) for mark in ("--", "page", "{"))


@pytest.mark.parametrize(
    "page",
    [
        "Ferry handbook\n\n{text}\n\n{n}\n\n",
        "# Ferry handbook\n\n{text}\n\nPage {n} of 95\n\n",
        "{text}\n\f**Ferry handbook** {n} / 95\n",
        '<!-- PageHeader="Ferry handbook" -->\n\n{text}\n\n<!-- PageNumber="{n}" -->\n<!-- PageBreak -->\n',
    ],
)
def test_furniture_is_not_embedded_and_heads_nothing(page):
    text = "# Ferry handbook\n\n" + "".join(page.format(text=prose(900, word), n=n) for n, word in enumerate(WORDS, 71))
    chunks = chunk_markdown(text, ChunkConfig(20_000, split_level=6))
    (shown,) = render_for_embedding(chunks)
    assert shown.split() == join("# Ferry handbook", *(prose(900, word) for word in WORDS)).split()


def test_a_body_line_at_the_top_of_each_page_is_no_furniture():
    table = "| Stop | Fare |\n|---|---|\n| Skye | 4 |"
    shown = embedded("\n\f".join(join(f"Question {n}", prose(900, word), table) for n, word in enumerate(WORDS, 1)))
    assert all(f"Question {n}\n" in shown for n in range(1, 9)) and shown.count("|Stop|Fare|") == 8


@pytest.mark.parametrize("image", ["![img-0.jpeg](img-0.jpeg)", "![](_page_3_Picture_1.jpeg)", "<!-- image -->"])
def test_image_placeholders_are_not_embedded(image):
    assert embedded(join("One.", image, "**==> picture [20 x 30] intentionally omitted <==**", "Two.")).split() == [
        "One.",
        "Two.",
    ]


def test_a_sentence_goes_on_through_furniture():
    pages = [
        f"Ferry handbook\n\nof page {word}. {prose(700, word)} This is the end\n\n{n}"
        for n, word in enumerate(WORDS, 1)
    ]
    for size in range(300, 900, 37):
        shown = render_for_embedding(chunk_markdown("\n\f".join(pages), ChunkConfig(size)))
        assert all(any(f"This is the end\nof page {word}." in text for text in shown) for word in WORDS[1:])


def test_a_new_table_after_a_page_break_keeps_its_own_header():
    text = "| Stop | Fare |\n|---|---|\n| Skye | 4 |\n\f\n| Boat | Seats |\n|---|---|\n| Tern | 90 |"
    assert "Stop" not in render_for_embedding(chunk_markdown(text, ChunkConfig(50)))[-1]


def test_converted_files_stream_to_the_same_chunks(public_data, tmp_path):
    for document in [found for found in public_data("converted/*") if "text" in found][::3]:
        text, config = document["text"], ChunkConfig(1000)
        chunks = chunk_markdown(text, config)
        assert streamed(tmp_path, text, config, StreamingConfig(2000)) == chunks
        assert validate_chunks(chunks, text, config).errors == []


PAGES = [
    "Handbook of ferries\r\n\r\n# Fares\r\n\r\n| Stop | Fare |\r\n|---|---|\r\n| Skye | 4 |\r\n\r\n1",
    "Handbook of ferries\n\n| Iona | 9 |\n| Mull | 6 |\n\n## Code\n\n```py\nfirst()",
    "",
    "second()\n```\n\nAfter.\n\n4",
]


def split(metadatas, texts=PAGES, **options):
    sources = [Source(text, metadata) for text, metadata in zip(texts, metadatas, strict=True)]
    return list(RecordMaker(min_chunk_size=0, **options).split(sources))


def test_pages_share_an_outline_and_open_blocks_and_keep_their_own_places():
    found = split([{"source": "a.pdf", "page": n, "page_label": str(n + 1)} for n in range(4)])
    assert [[(leaf.context, leaf.text.split("\n")[0].strip()) for leaf in page.leaves] for page in found] == [
        [("", "# Fares")],
        [("Fares\n\n| Stop | Fare |\r\n|---|---|\n", "| Iona | 9 |"), ("Fares\n\n", "## Code")],
        [],
        [("Fares > Code\n\n```py\n", "second()")],
    ]
    for number, (page, text) in enumerate(zip(found, PAGES, strict=True)):
        for leaf in page.leaves:
            metadata = leaf.metadata
            assert text[metadata["start_index"] : metadata["end_index"]] == leaf.text
            assert metadata["start_line"] == 1 + text.count("\n", 0, metadata["start_index"])
            assert (metadata["page"], metadata["start_page"], metadata["end_page"]) == (number, number + 1, number + 1)


@pytest.mark.parametrize(
    ("first", "second", "join_pages", "is_joined"),
    [
        ({"page_number": 1, "file_name": "a"}, {"page_number": 2, "file_name": "a"}, None, True),
        ({"page": 1, "source": "a"}, {"page": 2, "source": "a"}, False, False),
        ({"page": 1, "source": "a"}, {"page": 2, "source": "b"}, None, False),
        ({"page": 1, "readers": ["me"]}, {"page": 2, "readers": ["all"]}, None, False),
        ({"page": 1, "source": "a"}, {"page": 1, "source": "a"}, None, False),
        ({"source": "a"}, {"source": "a"}, None, False),
        ({}, {}, True, True),
        ({"source": "a"}, {"source": "b"}, True, False),
    ],
)
def test_which_documents_are_pages_of_one(first, second, join_pages, is_joined):
    (leaf,) = split([first, second], ["# Secret\n\nOne.", "Two."], join_pages=join_pages)[1].leaves
    assert ("Secret" in leaf.context + json.dumps(leaf.metadata)) == ("One." in json.dumps(leaf.metadata)) == is_joined


def test_a_later_page_may_have_a_bom_and_never_closes_front_matter():
    first, second = split([{"page": 0}, {"page": 1}], ["---\ntitle: a", "\ufeff# b: c\n---\nText."])
    assert [leaf.text for leaf in first.leaves + second.leaves] == ["---\ntitle: a", "# b: c\n---\nText."]
    assert [second.leaves[0].metadata[key] for key in ("h1", "start_index", "start_line")] == ["b: c", 1, 1]


def test_a_pages_ids_follow_the_pages_before_it():
    first, second = (split([{"page": 0}, {"page": 1}], [f"# {title}\n\nOne.", "Two."])[1].leaves[0] for title in "AB")
    assert first.id != second.id


@pytest.mark.parametrize("opening", ["Dose: 5 mg", "Dear diary,"])
@pytest.mark.parametrize("size", [90, 900])
def test_what_opens_each_entry_of_a_diary_is_no_running_header(opening, size):
    entries = [join(opening, prose(size, word)) for word in WORDS[:4]]
    entries[0] += " and then she slept"
    assert embedded("\n\n---\n\n".join(entries)).count(opening) == 4


@pytest.mark.parametrize(
    ("line", "path"), [("Это **важное** замечание", "/"), ("**Важное замечание**", "/Важное замечание")]
)
def test_one_bold_word_makes_no_heading_in_any_script(line, path):
    assert paths(join("Intro text.", line, "More text.\n\f\nPage two."))[-1] == path


def test_records_of_one_text_leave_furniture_out_unless_it_tears_a_sentence():
    bodies = [prose(900, word) for word in WORDS[:4]]
    bodies[2:] = bodies[2] + " It is paid back at", "the north pier. " + bodies[3]
    text = "\n\f".join(join("Handbook of ferries", body, str(page)) for page, body in enumerate(bodies, 1))
    (found,) = RecordMaker().split([Source(text)])
    assert all(leaf.text == text[leaf.start : leaf.end] for leaf in found.leaves)
    (torn,) = [leaf.text for leaf in found.leaves if "Handbook" in leaf.text]
    assert "paid back at" in torn and "the north pier." in torn
    assert [leaf.text[-1] for leaf in found.leaves] == ["."] * len(found.leaves)


@pytest.mark.parametrize("marker", ["<!-- page break -->", "--- end of page.page_number={} ---"])
def test_records_leave_page_markers_out(marker):
    text = join(*(join(prose(500, word), marker.format(page)) for page, word in enumerate(WORDS[:3], 1)))
    (found,) = RecordMaker().split([Source(text)])
    expected = [(prose(500, word), page) for page, word in enumerate(WORDS[:3], 1)]
    assert [(leaf.text, leaf.metadata["end_page"]) for leaf in found.leaves] == expected


def test_a_bold_table_header_is_no_heading():
    table = join("**Stop** **Fare** **Minutes**", "Skye 4 25\nIona 9 70")
    text = "\n\f".join([join("**Winter fares**", prose(900), table), prose(900, "Loom")])
    assert set(paths(text)) == {"/Winter fares"}
    assert paths(text.replace(table, join("**Release** **notes**", "March 2021")))[-1] == "/Release notes"


def test_a_bold_entry_of_the_contents_is_no_heading():
    titles = ["Winter fares", "Summer fares", "Lost things", "Pets aboard"]
    contents = join(*(f"**{title}** **{page}**" for page, title in enumerate(titles, 2)))
    text = "\n\f".join([contents, *sections(f"**{title}**" for title in titles)])
    assert paths(text) == ["/__preamble__", *(f"/{title}" for title in titles)]
    assert paths(join("**Contents**", text)) == [f"/{title}" for title in ["Contents", *titles]]
    assert paths(text.replace("\f", f"\f**Highlights of 2024**\n\n{prose(900)}\n\f", 1))[1] == "/Highlights of 2024"
