import pytest
from hypothesis import given
from hypothesis import strategies as st

from chunkana import ConfigValidationError, Hit, analyze_markdown, select_passages
from chunkana.records import RecordMaker, Source
from tests.examples import join
from tests.generators import count_words, documents, prose
from tests.test_files import TEXT

FILLER = Hit("Nothing.", {"source": "top"})  # the top hit is always taken


def hits_of(text, metadata=None, **options):
    (found,) = RecordMaker(**{"chunk_size": 200, **options}).split([Source(text, metadata or {"source": "a"})])
    return [Hit(leaf.context + leaf.text, leaf.metadata) for leaf in found.leaves]


def shown(query, text, budget, **options):
    passages = select_passages(query, [FILLER, *hits_of(text, **options)], budget)
    return "".join(passage.text for passage in passages[1:])


def letters(text):
    return "".join(filter(str.isalnum, text))


@given(documents(), st.integers(1, 600), st.sampled_from([None, count_words]), st.randoms())
def test_the_budget_holds_and_every_span_is_shown_in_order(text, budget, measure, random):
    hits = hits_of(text, chunk_size=120) + hits_of(TEXT, {"source": "b"})[:3]
    random.shuffle(hits)
    passages = select_passages("kiln ferry маяк 渡口", hits, budget, length_function=measure)
    assert sum((measure or len)(passage.text) for passage in passages) <= budget
    for passage in passages:
        source, spans = text if passage.metadata["source"] == "a" else TEXT, passage.metadata["spans"]
        assert spans == sorted(spans) and len(spans) == len(passage.metadata["lines"])
        has_hidden_text = any(mark in source for mark in ("data:", "<!--", "<script", "<style", "%%"))
        assert has_hidden_text or all(letters(source[start:end]) in letters(passage.text) for start, end in spans)


def test_neighbouring_hits_are_joined_and_cited():
    text = join("# A", "## Fares", prose(500), "\f## Piers", prose(100, "Pier"))
    (passage,) = select_passages("word", hits_of(text)[::-1], 2000)
    assert passage.text == f"# A\n## Fares\n{prose(500)}\n\n## Piers\n{prose(100, 'Pier')}"
    assert passage.metadata == {
        "source": "a",
        "title": "",
        "tags": "",
        "spans": [[15, 515], [len(text) - 100, len(text)]],
        "lines": [[5, 5], [9, 9]],
        "anchors": ["fares", "piers"],
        "pages": [[1, 1], [2, 2]],
    }


def test_gaps_are_marked_and_a_header_is_shown_once():
    text = "# A\n\n| To | Price |\n|----|----|\n" + "".join(f"| Pier{n:02} | {n} |\n" for n in range(60))
    assert shown("10 50", text, 62) == "# A\n|To|Price|\n|-|-|\n|Pier10|10|\n…\n|Pier50|50|"


def test_a_piece_of_code_is_fenced():
    text = "```py\n" + "".join(f"step_{number}()\n" for number in range(90)) + "```\n\nAfter."
    hits = hits_of(text)
    (passage,) = select_passages("step", [hits[1], hits[2], hits[4]], 2000)
    (code,) = analyze_markdown(passage.text).code_blocks
    assert code.is_closed and code.language == "py" and code.content.count("…") == 1


def test_steps_come_whole_and_with_their_lead_in():
    steps = "To remove it:\n\n1. Switch off the supply.\n2. Undo the bracket.\n3. Lift it clear."
    assert steps in shown("bracket", join(prose(600), steps, prose(600)), 200)


def test_a_lead_in_never_comes_without_its_list():
    text = join(prose(300), "Bring these for the kiln:", f"- {prose(150, 'Glove')}", prose(300))
    for budget in range(20, 500, 10):
        assert not shown("bring kiln", text, budget).split("\n…")[0].endswith(":"), budget


@pytest.mark.parametrize(
    ("query", "answer"),
    [
        ("installing gauges", "The gauge is installed with two bolts and a bracket."),
        ("расписание паромов", "Расписания на каждый паром висят у причала в порту."),
        ("渡口几点开门", "渡口每天早上七点开门。"),
        ("skip", "Hidden folders are skipped."),
        ("C++", "The driver is written in C++ and needs no runtime."),
    ],
)
def test_the_answer_is_found_in_a_low_hit(query, answer):
    hits = [Hit(prose(300, f"Word{number}"), {"source": str(number)}) for number in range(30)]
    assert select_passages(query, [*hits, answer], 100)[0].text == answer


def test_without_a_shared_word_the_ranking_decides():
    hits = [Hit(prose(100, word), {"source": word}) for word in ("Kiln", "Loom", "Mill")]
    assert [passage.text for passage in select_passages("паром", hits, 220)] == [hit.text for hit in hits[:2]]


@pytest.mark.parametrize(
    ("first", "second", "count"),
    [
        (hits_of(prose(300))[0], hits_of(prose(300))[1], 1),
        (hits_of(prose(300), id_keys=["source"])[0], hits_of(prose(300), id_keys=["source"])[1], 1),
        (hits_of(prose(300), {"source": "a", "user": 1})[0], hits_of(prose(300), {"source": "a", "user": 2})[1], 2),
        (hits_of(prose(300))[0], hits_of(prose(301))[1], 2),
        (Hit("One.", {"source": "a", "start_index": 0}), Hit("Two.", {"source": "a", "start_index": 9}), 1),
        ("One.", "Two.", 2),
        (Hit("One.", {"chunk_id": 1, "header_path": None}), Hit("Two.", {"chunk_id": 2, "header_path": None}), 2),
    ],
)
def test_only_hits_of_one_document_are_merged(first, second, count):
    assert len(select_passages("word", [first, second], 2000)) == count


def test_what_a_store_adds_to_a_hit_does_not_part_it_from_its_source():
    hits = [
        Hit(hit.text, {**hit.metadata, "pk": hit.metadata["chunk_id"], "relevance_score": 1 / rank})
        for rank, hit in enumerate(hits_of(prose(500)), 1)
    ]
    assert [passage.text for passage in select_passages("word", hits * 2, 2000)] == [prose(500)]


def test_a_hit_that_is_not_verbatim_is_cited_whole():
    text = "See [the fares](fares.md). <!-- secret -->"
    (passage,) = select_passages("fares", hits_of(text, clean_text=True))
    assert (passage.text, passage.metadata["spans"]) == ("See the fares.", [[0, len(text)]])


def test_a_hit_larger_than_the_budget_gives_its_best_part():
    (passage,) = select_passages(
        "bracket", [join(prose(9000), "The bracket is held by four bolts of steel.", prose(9000))], 50
    )
    assert passage.text == "The bracket is held by four bolts of steel." and passage.metadata["spans"] == []


def test_bad_input():
    assert select_passages("a", []) == select_passages("a", [" "]) == []
    with pytest.raises(ConfigValidationError, match="budget"):
        select_passages("a", ["a"], 0)
    with pytest.raises(TypeError, match="Hit"):
        select_passages("a", [1])


def test_a_tight_budget_gives_neither_half_a_fence_nor_a_lone_lead_in():
    text = (
        "# Setup\n\nTo set up the agent, run this command:\n\n```sh\n"
        + "apt-get install -y libfoo libbar\n" * 10
        + "```"
    )
    for budget in range(120, 500, 10):
        (passage,) = select_passages("agent", hits_of(text, chunk_size=800), budget)
        assert "apt-get" in passage.text and passage.text.count("```") % 2 == 0, budget


def test_a_list_that_was_shortened_says_so():
    items = "- A passport\n- The booking number\n- A vaccination card"
    text = join("For boarding you must bring all of these documents:", items)
    assert select_passages("boarding", [text], 75)[0].text.endswith("- A passport\n…")
    assert select_passages("boarding", [text])[0].text == text


def test_comments_in_a_hit_are_left_out():
    table = "| To | Fare |\n|-|-|\n| Iona | 9<!-- 8 --> |"
    text = join("The fare is 9 crowns.<!-- margin --> Pay aboard. %%ask%%", table, "`<!-- x -->`")
    (passage,) = select_passages("fare", [text])
    assert passage.text == "The fare is 9 crowns. Pay aboard.\n\n|To|Fare|\n|-|-|\n|Iona|9|\n\n`<!-- x -->`"


@pytest.mark.parametrize(
    "form", ["<!--\n{}\n-->", "%%\n{}\n%%", "Pay aboard. %%{}%% Thanks.", "<style>\n{}\n</style>", "{{/* {} */}}"]
)
@pytest.mark.parametrize("above", ["", "# Fares\n\n", "# Fares\n\nThe fare is 9.\n\n", "- The fare\n\n"])
def test_no_piece_of_a_long_comment_reaches_a_passage(form, above):
    text = above + form.format(prose(900, "Secret")) + "\n\nThe secretary sells tickets."
    hits = hits_of(text)
    assert all((hit.metadata["content_type"] == "comment") == ("Secret " in hit.text) for hit in hits)
    assert letters("".join(hit.text[hit.metadata["context_length"] :] for hit in hits)) == letters(text)
    passage = shown("secret number", text, 5000)
    assert "The secretary sells tickets." in passage and "Secret " not in passage
