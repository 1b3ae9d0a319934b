"""What the adapters, the vault and batches share."""

import json
import subprocess
import sys
from uuid import UUID

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chunkana import ChunkConfig, ConfigValidationError, read_front_matter
from chunkana.records import NO_ID, RecordMaker, Source
from chunkana.records.schema import EMPTY_VALUES
from tests.generators import count_bytes, count_words, documents, prose
from tests.test_files import TEXT


def split(text, metadata=None, document_id=None, **options):
    (found,) = RecordMaker(**options).split([Source(text, metadata or {}, document_id)], with_parents=True)
    return found


def values(key, text, **options):
    return [leaf.metadata[key] for leaf in split(text, **options).leaves]


@pytest.mark.parametrize(
    ("options", "size"), [({}, 800), ({"length_function": len}, 800), ({"length_function": count_words}, 256)]
)
def test_the_default_size(options, size):
    assert RecordMaker(**options).limit == size


def test_the_limit_is_hard_unless_the_adapter_is_told_otherwise():
    text = f"```\n{prose(300)}\n```"
    assert len(split(text, config=ChunkConfig(100)).leaves) > 3
    assert len(split(text, config=ChunkConfig(100), preserve_atomic_blocks=True).leaves) == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"chunk_sise": 9}, "did you mean chunk_size"),
        ({"chunk_size": 0}, "^chunk_size must"),
        ({"max_chunk_size": 0}, "^max_chunk_size must"),
        ({"chunk_overlap": 900}, "^chunk_overlap must"),
        ({"chunk_size": 9, "max_chunk_size": 10}, "either chunk_size or max_chunk_size"),
        ({"chunk_size": 9, "config": ChunkConfig()}, "either config or chunk_size"),
        ({"tokenizer": "gpt2", "length_function": len}, "length_function must be None when a tokenizer"),
        ({"tokenizer": str.split}, "is length_function"),
        ({"size_includes_context": False}, "conflicts with add_context"),
        ({"separators": ["\n"]}, "^separators .* split_level"),
        ({"headers_to_split_on": []}, "^headers_to_split_on .* h1"),
        ({"metadata_keys": ["path"]}, "metadata_keys must be among"),
        ({"id_keys": "source"}, "id_keys must be a list"),
        ({"add_context": "no"}, "add_context must be True or False"),
        ({"max_parent_size": 5}, "max_parent_size must"),
    ],
)
def test_a_wrong_option_is_named_as_it_was_spelt(options, message):
    with pytest.raises(ConfigValidationError, match=message):
        RecordMaker(**options)


@pytest.mark.parametrize(
    ("title", "context"),
    [
        ("Timetables", "Timetables > Ferries\n\n"),
        ("Node.js", "Node.js > Ferries\n\n"),
        ("`FERRIES`", "Ferries\n\n"),
        ("Microsoft Word - draft3.docx", "Ferries\n\n"),
        ("ferries.MD", "Ferries\n\n"),
        (None, "Ferries\n\n"),
    ],
)
def test_a_title_is_added_unless_it_is_a_heading_or_a_files_name(title, context):
    assert split(f"# Ferries\n\n{prose(1200)}", {"title": title}).leaves[-1].context == context


def test_a_chunk_that_is_all_noise_gives_no_clean_record():
    leaves = split(f"One.\n\n<!-- {prose(400)} -->\n\nTwo.", chunk_size=100, clean_text=True).leaves
    assert [leaf.text for leaf in leaves] == ["One.", "Two."]
    assert leaves[0].metadata["next_sibling_id"] == leaves[1].id


CALLS = st.tuples(
    st.sampled_from([TEXT, "\n" + TEXT, TEXT + "\n\nMore.", TEXT.replace("\n", "\r\n")]),
    st.dictionaries(st.sampled_from(["source", "version", "readers"]), st.sampled_from([1, "1", True, ["a"]])),
    st.sampled_from([None, "1", "5f0c1a1e-7b1d-4c57-9a43-0d2f4a6b8c90"]),
    st.sampled_from(
        [
            {},
            {"clean_text": True},
            {"max_parent_size": 900},
            {"chunk_size": 200, "length_function": count_words},
            {"chunk_size": 200, "length_function": count_bytes},
        ]
    ),
)


@given(st.lists(CALLS, min_size=2, max_size=6))
def test_equal_ids_mean_equal_records_across_calls(calls):
    seen = {}
    for text, metadata, document_id, options in calls:
        found = split(text, metadata, document_id, **options)
        assert split(text, dict(reversed(metadata.items())), document_id, **options).leaves == found.leaves
        for record in found.leaves + found.parents:
            stored = (record.context, record.text, json.dumps(record.metadata, sort_keys=True), document_id)
            assert seen.setdefault(record.id, stored) == stored and UUID(record.id).version == 8


def test_ids_are_the_same_in_another_process_and_unique_in_one_call():
    code = "import chunkana; print(chunkana.chunk_batch(['a'], ['Text.'])['chunk_id'][0], end='')"
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert printed == split("Text.", document_id="a").leaves[0].id
    assert len({found.leaves[0].id for found in RecordMaker().split([Source("Text.")] * 3)}) == 3


def test_id_keys_give_ids_that_survive_edits():
    def ids(text, **metadata):
        return [leaf.id for leaf in split(text, metadata, chunk_size=100, id_keys=["source", "version"]).leaves]

    text = "## Same\n\nText.\n\n" * 3
    first = ids(text, source="a", version=1)
    assert len(set(first)) == 3 and not set(first) & set(ids(text, source="a", version=2))
    assert ids("## New\r\n\r\nText.\r\n\r\n" + text.replace("\n", "\r\n"), source="a", version=1, day=2)[1:] == first
    with pytest.raises(ConfigValidationError, match="id_keys names 'version'"):
        ids(text, source="a")


@given(documents(), st.sampled_from(["", "---\ntitle: 1984\ntags: [a]\n---\n", "---\ntitle: [\n---\n"]), st.booleans())
def test_every_record_has_the_same_keys_and_types(text, front, all_keys):
    def schema(record):
        return {key: type(value) for key, value in record.metadata.items()}

    options = {"chunk_size": 100, "metadata_keys": list(EMPTY_VALUES) if all_keys else None}
    expected, found = schema(split("Text.", **options).leaves[0]), split(front + text, **options)
    assert set(expected.values()) <= {str, int, bool, float}
    for record in found.leaves + found.parents:
        assert schema(record) == expected
        assert all(UUID(value) for key, value in record.metadata.items() if key.endswith("_id"))


@pytest.mark.parametrize("written", ["12:30", "1.10", "No", "2020-01-02", "0x10", "1e3"])
def test_front_matter_values_are_text_as_written(written):
    metadata = split(f"---\ntitle: {written}\ntags: [{written}, é]\n---\nText.").leaves[0].metadata
    assert (metadata["title"], metadata["tags"]) == (written, f'["{written}", "é"]')


def test_so_are_those_of_toml():
    text = "+++\nv = 1.10 # 2\nx = '''a = 1\n'''\ntags = [\n  1_000,\n  [true]\n]\n"
    text += "[extra.a]\nd = 1979-05-27 07:32:00Z\n+++\n"
    assert read_front_matter(text, as_text=True) == {
        "v": "1.10",
        "x": "a = 1\n",
        "tags": ["1_000", ["true"]],
        "extra": {"a": {"d": "1979-05-27 07:32:00Z"}},
    }


def test_keys_can_be_chosen():
    options = {"metadata_keys": ["sub_headers", "header_level"], "front_matter_keys": ["a"], "add_start_index": True}
    assert split("---\na: 1\n---\nB", **options).leaves[0].metadata == {
        "sub_headers": "[]",
        "header_level": 0,
        "start_index": 13,
        "a": "1",
    }


def test_titles_by_level():
    found = split("Before.\n\n## A/B\n\na\n\n#### C\n\nc\n\n# D\n\nd\n\n### E\n\ne", split_level=6)
    titles = [[leaf.metadata[key] for key in ("h1", "h2", "h3")] for leaf in found.leaves]
    assert titles == [["", "", ""], ["", "A/B", ""], ["", "A/B", ""], ["D", "", ""], ["D", "", "E"]]


def test_anchors():
    anchors = {
        "What's `new` in *2.0*?": "whats-new-in-20",
        "Usage": "usage",
        "usage": "usage-1",
        "Usage 1": "usage-1-1",
        "Own {#my-id}": "my-id",
        "Spaced { #a.b .wide }": "a.b",
        "MDX {/* #mdx-id */}": "mdx-id",
        "A & B 🚀 snake_case": "a--b--snake_case",
        "Привет, हिन्दी": "привет-हिन्दी",
        "Quoted": "quoted-1",
    }
    text = "> # Quoted\n\n" + "".join(f"# {title}\n\nText.\n\n" for title in anchors)
    assert values("anchor", text, split_level=1) == ["", *anchors.values()]


def test_a_long_section_is_divided_into_even_parents_with_context():
    found = split("# A\n\n" + "\n\n".join([prose(180)] * 12), chunk_size=200, max_parent_size=1000)
    assert [len(parent.children_ids) for parent in found.parents] == [4, 4, 4]
    assert [parent.context for parent in found.parents] == ["", "A\n\n", "A\n\n"]
    assert [parent.metadata["parent_id"] for parent in found.parents] == [NO_ID] * 3


@given(documents(), st.sampled_from([None, count_bytes]), st.integers(1, 5))
def test_a_parent_fits_and_holds_its_children(text, measure, factor):
    found = split(text, chunk_size=60, max_parent_size=60 * factor, length_function=measure)
    by_id = {record.id: record for record in found.leaves + found.parents}
    for parent in found.parents:
        children = [by_id[child] for child in parent.children_ids]
        assert len(children) > 1 and (measure or len)(parent.context + parent.text) <= 60 * factor
        assert (parent.start, parent.end) == (children[0].start, children[-1].end)
        assert all(child.text in parent.text and child.metadata["parent_id"] == parent.id for child in children)


@pytest.mark.parametrize("options", [{}, {"chunk_size": 400, "max_parent_size": 2000}])
def test_few_chunks_of_the_corpus_are_alone(public_data, options):
    split_all = RecordMaker(**options).split(Source(document["text"]) for document in public_data("corpus/*"))
    alone = [leaf.parent_id == NO_ID for found in split_all for leaf in found.leaves]
    assert sum(alone) <= 0.05 * len(alone)


def test_a_record_that_is_split_again_keeps_its_place_in_the_document():
    table = "| To | Price |\n|---|---|\n" + "| Skye | 4 |\n" * 100
    text = f"# A/B\n\n### Fares\n\nOld.\n\n## C\n\n### Fares\n\n##### GET /d\n\n{table}\n{prose(900)}"
    for parent in split(text, {"source": "a", "h2": "mine"}, chunk_size=600, split_level=3).leaves[1:]:
        for child in split(parent.context + parent.text, parent.metadata, parent.id, chunk_size=200).leaves:
            metadata = child.metadata
            assert text[metadata["start_index"] : metadata["end_index"]] == child.text
            assert metadata["start_line"] == 1 + text.count("\n", 0, metadata["start_index"])
            assert json.loads(metadata["header_path_list"]) == ["A/B", "C", "Fares", "GET /d"]
            keys = ("header_path", "h1", "h2", "chunkana_h2", "h3", "anchor")
            assert [metadata[key] for key in keys] == ["/A/B/C/Fares/GET /d", "A/B", "mine", "C", "Fares", "get-d"]
            assert child.context.startswith("A/B") and metadata.keys() == parent.metadata.keys()
            assert ("Skye" in child.text) == ("| To | Price |\n|---|---|\n| Skye" in child.context + child.text)


def test_overlap_does_not_bring_back_what_cleaning_removed():
    text = f"{prose(100)} <!-- secret --> See [it](http://a.b/c).\n\n{prose(140, 'Kiln')}"
    (found,) = RecordMaker(chunk_size=220, chunk_overlap=60, clean_text=True, embed_overlap=True).split([Source(text)])
    assert "See it.\nKiln" in found.leaves[1].text and "secret" not in found.leaves[1].text


@pytest.mark.parametrize("sources", ["Text.", ["Text."], Source("Text.")])
def test_anything_but_a_list_of_sources_gets_a_clear_error(sources):
    with pytest.raises(TypeError, match=r"Source\(text\)"):
        list(RecordMaker().split(sources))


@pytest.mark.parametrize("clean_text", [False, True])
def test_a_comment_that_fits_parts_nothing(clean_text):
    text = f"# Fares\n\nThe fare is <!-- {prose(140)} --> nine crowns."
    (found,) = RecordMaker(chunk_size=200, clean_text=clean_text).split([Source(text)])
    assert [(leaf.content, leaf.metadata["content_type"]) for leaf in found.leaves] == [(text, "text")]


def test_a_long_comment_is_no_overlap_and_takes_its_full_stop():
    text = f"The fare is nine <!-- {prose(600, 'Secret')} -->.\n\nPay aboard."
    (found,) = RecordMaker(chunk_size=200, chunk_overlap=40, embed_overlap=True).split([Source(text)])
    seen = [leaf.text for leaf in found.leaves if leaf.metadata["content_type"] != "comment"]
    assert seen == ["The fare is nine", "Pay aboard."]
