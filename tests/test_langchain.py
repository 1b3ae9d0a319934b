import asyncio
import json
import pickle
from copy import deepcopy
from uuid import UUID, uuid4

import pytest

pytest.importorskip("langchain_classic")

from langchain_chroma import Chroma
from langchain_classic.retrievers import MultiVectorRetriever, ParentDocumentRetriever
from langchain_core.documents import Document
from langchain_core.embeddings import Embeddings
from langchain_core.indexing import InMemoryRecordManager, index
from langchain_core.language_models import ParrotFakeChatModel
from langchain_core.output_parsers import StrOutputParser
from langchain_core.prompts import ChatPromptTemplate
from langchain_core.runnables import RunnablePassthrough
from langchain_core.stores import InMemoryStore
from langchain_core.vectorstores import InMemoryVectorStore
from langchain_text_splitters import TextSplitter

from chunkana import ChunkConfig, ConfigValidationError, MarkdownChunker
from chunkana_langchain import ChunkanaTextSplitter
from tests.embedders import CountingEmbedder, bag_of_words
from tests.generators import prose
from tests.test_files import TEXT

MANUAL = Document(TEXT, metadata={"source": "manual.md"})


class Words(CountingEmbedder, Embeddings):
    def embed_documents(self, texts):
        return self(texts)

    def embed_query(self, text):
        return bag_of_words(text)


def chroma():
    from chromadb import Settings

    return Chroma(uuid4().hex, Words(), client_settings=Settings(anonymized_telemetry=False))


def ids(documents):
    return [document.id for document in documents]


def test_every_method_agrees():
    splitter = ChunkanaTextSplitter(chunk_size=100)
    documents = splitter.split_documents([MANUAL])
    assert isinstance(splitter, TextSplitter) and max(len(document.page_content) for document in documents) <= 100
    assert splitter.split_text(TEXT) == [document.page_content for document in documents]
    assert splitter.create_documents([TEXT], [MANUAL.metadata]) == documents == splitter.transform_documents([MANUAL])
    assert asyncio.run(splitter.atransform_documents([MANUAL])) == documents
    assert pickle.loads(pickle.dumps(splitter)).split_documents(iter([MANUAL])) == documents
    assert splitter.split_text(" ") == []


@pytest.mark.parametrize(
    "options",
    [
        {"chunk_sise": 9},
        {"chunk_size": 9, "config": ChunkConfig()},
        {"metadata_keys": ["path"]},
        {"max_parent_size": 5},
    ],
)
def test_wrong_options_are_errors(options):
    with pytest.raises(ConfigValidationError):
        ChunkanaTextSplitter(**options)


def test_a_whole_config_and_its_fields():
    assert len(ChunkanaTextSplitter(config=ChunkConfig(20)).split_text(f"```\n{prose(99)}\n```")) == 1
    assert len(ChunkanaTextSplitter(split_level=2).split_text("# A\na\n## B\nb")) == 2


def test_metadata_is_flat_and_offsets_are_exact():
    text = "---\ntitle: 2020-01-02\ntags: [a, 1]\n---\n" + "## Same\r\n\r\nSame text.\r\n\r\n" * 3
    documents = ChunkanaTextSplitter(chunk_size=100, add_start_index=True).create_documents([text])
    assert [document.metadata["start_line"] for document in documents] == [5, 9, 13]
    for document in documents:
        metadata = document.metadata
        assert text[metadata["start_index"] : metadata["end_index"]] == document.page_content
        assert all(type(value) in (str, int) for value in metadata.values())
        assert (metadata["title"], json.loads(metadata["tags"])) == ("2020-01-02", ["a", 1])
        assert metadata["chunk_id"] == document.id == str(UUID(document.id))


def test_the_users_keys_and_objects_are_left_alone():
    source = Document(TEXT, metadata={"title": "Mine", "start_index": "x", "nested": {"a": [1]}})
    before = deepcopy(source)
    first, second, *_ = ChunkanaTextSplitter(chunk_size=300).split_documents([source])
    first.metadata["nested"]["a"].append(2)
    assert source == before and before.metadata.items() <= second.metadata.items()
    assert TEXT[second.metadata["chunkana_start_index"] :].startswith(second.page_content)


def test_keys_can_be_chosen_and_bad_front_matter_stops_nothing():
    splitter = ChunkanaTextSplitter(metadata_keys=["header_path_list"], front_matter_keys=["a"], add_start_index=True)
    found = splitter.create_documents(["---\na: [\n---\n# A", "---\na: 1\ntitle: x\n---\nB"])
    assert [document.metadata for document in found] == [
        {"header_path_list": '["A"]', "start_index": 13},
        {"header_path_list": "[]", "start_index": 22, "a": 1},
    ]


def test_payloads_become_a_placeholder_and_offsets_stay_true():
    text = f"# A\n\n![Map](data:image/png;base64,{'QUJD' * 9000})\n\n# B\n\n`data:text/plain,example` stays."
    first, second = ChunkanaTextSplitter(chunk_size=100, split_level=1).create_documents([text])
    assert first.page_content == "# A\n\n![Map](data:image/png;base64,...)"
    assert text[: first.metadata["end_index"]].endswith("QUJD)")
    assert text[second.metadata["start_index"] : second.metadata["end_index"]] == second.page_content


def test_ids_are_unique_across_calls_and_survive_edits():
    splitter, same = ChunkanaTextSplitter(chunk_size=100), "## Same\n\nText.\n\n" * 2
    metadatas = [{"source": "a"}, {"source": "b"}, {"source": "a", "page": 1}, {"source": "a", "page": 2}, {}, {"x": 1}]
    calls = [[Document(same * 2, metadata=metadata)] for metadata in metadatas]
    calls += [
        [Document(same + "## Other")],
        [Document(same * 2, id="1")],
        [Document(same, metadata={"source": "c"})] * 2,
    ]
    found = [name for call in calls for name in ids(splitter.split_documents(call))]
    assert len(set(found)) == len(found)
    edited = Document("## New\n\nText.\n\n" + same * 2, metadata={"source": "a", "modified": "today"})
    assert ids(splitter.split_documents([edited]))[1:] == found[:4]


@pytest.mark.parametrize("tokenizer", [None, "cl100k_base"])
@pytest.mark.parametrize("size", [40, 90, 300])
def test_context_and_overlap_stay_within_the_limit(size, tokenizer):
    measure = MarkdownChunker(ChunkConfig(tokenizer=tokenizer)).measure
    splitter = ChunkanaTextSplitter(size, size // 3, tokenizer=tokenizer, add_context=True, embed_overlap=True)
    documents = splitter.split_documents([MANUAL])
    assert max(measure(document.page_content) for document in documents) <= size
    assert any(document.metadata["previous_content"] + "\n" in document.page_content for document in documents[1:])


def test_context_and_cleaning():
    (piece,) = [text for text in ChunkanaTextSplitter(500, add_context=True).split_text(TEXT) if "Turnstone" in text]
    assert piece.startswith("Tidewatch manual > Tidewatch > Gauges\n") and "| Model      | Principle" in piece
    assert ChunkanaTextSplitter(clean_text=True).split_text("See [this](a.md).") == ["See this."]


def test_the_tokenizer_factories():
    from tokenizers import Tokenizer

    text = "word <|endoftext|> " * 300
    splitter = pickle.loads(pickle.dumps(ChunkanaTextSplitter.from_tiktoken_encoder("cl100k_base", chunk_size=50)))
    assert splitter.split_text(text) == ChunkanaTextSplitter(50, tokenizer="cl100k_base").split_text(text)
    special = ChunkanaTextSplitter.from_tiktoken_encoder(model_name="gpt-4", allowed_special="all", chunk_size=50)
    assert len(special.split_text(text)) < len(splitter.split_text(text))
    name = "Xenova/all-MiniLM-L6-v2"
    splitter = ChunkanaTextSplitter.from_huggingface_tokenizer(Tokenizer.from_pretrained(name), chunk_size=200)
    assert pickle.loads(pickle.dumps(splitter)).split_text(text) == ChunkanaTextSplitter(
        200, tokenizer=name
    ).split_text(text)


@pytest.mark.parametrize("make_store", [lambda: InMemoryVectorStore(Words()), chroma])
def test_a_rag_chain(make_store):
    store = make_store()
    store.add_documents(ChunkanaTextSplitter(chunk_size=400, add_context=True).split_documents([MANUAL]))
    chain = (
        {"context": store.as_retriever(search_kwargs={"k": 1}) | (lambda found: found[0].page_content)}
        | RunnablePassthrough()
        | ChatPromptTemplate.from_template("Answer from: {context}")
        | ParrotFakeChatModel()
        | StrOutputParser()
    )
    assert "rinse it with fresh water" in chain.invoke("weed fouled sensor membrane")


def test_an_upsert_leaves_no_stale_value():
    store, splitter = chroma(), ChunkanaTextSplitter(chunk_size=100)
    for text in ("## A\n\nOne two three.\n\n## B\n\nFour five six.", "## A\n\nOne two three."):
        documents = splitter.create_documents([text], [{"source": "a"}])
        store.add_documents(documents)
    assert store.get_by_ids(ids(documents)) == documents


def test_parent_document_retriever_with_identical_parents():
    text = "# Book\n\n" + f"## Same\n\n{prose(190)}\n\n{prose(190, 'Kiln')}\n\n" * 3
    retriever = ParentDocumentRetriever(
        vectorstore=(store := chroma()),
        docstore=InMemoryStore(),
        parent_splitter=ChunkanaTextSplitter(chunk_size=450),
        child_splitter=ChunkanaTextSplitter(chunk_size=220),
    )
    retriever.add_documents([Document(text, metadata={"source": "a"})])
    assert all("## Same" in parent.page_content for parent in retriever.invoke("kiln"))
    children = store.similarity_search("kiln", k=99)
    assert len(children) == 6 and {child.metadata["header_path"] for child in children} == {"/Book/Same"}
    for child in children:
        assert text[child.metadata["start_index"] : child.metadata["end_index"]] == child.page_content
        assert child.metadata["chunk_id"] == child.id


@pytest.mark.parametrize("max_parent_size", [300, 900, 9000])
def test_small_to_big_drops_no_hit(max_parent_size):
    splitter = ChunkanaTextSplitter(chunk_size=300, max_parent_size=max_parent_size)
    chunks, parents = splitter.split_with_parents([MANUAL, Document("Alone.")])
    retriever = MultiVectorRetriever(
        vectorstore=InMemoryVectorStore(Words()), docstore=InMemoryStore(), id_key="parent_id", search_kwargs={"k": 1}
    )
    retriever.vectorstore.add_documents(chunks)
    retriever.docstore.mset([(parent.id, parent) for parent in parents])
    for chunk in chunks:
        (parent,) = retriever.invoke(chunk.page_content)
        assert chunk.page_content in parent.page_content and len(parent.page_content) <= max_parent_size
        assert {chunk.metadata["prev_sibling_id"], chunk.metadata["next_sibling_id"]} <= {"", *ids(chunks + parents)}
    gauges = TEXT[TEXT.index("## Gauges") : TEXT.index("## Alarms")].strip()
    assert (gauges in [parent.page_content for parent in parents]) == (max_parent_size > len(gauges))


@pytest.mark.parametrize(
    ("options", "recipe"),
    [
        ({}, {"key_encoder": lambda document: document.id}),
        ({"metadata_keys": ["header_path"]}, {"key_encoder": "sha256"}),
    ],
)
def test_indexing_an_edit_embeds_little(options, recipe):
    sections = [f"## Part {number}\n\n{prose(300, f'Part{number}')}" for number in range(150)]
    splitter = ChunkanaTextSplitter(chunk_size=500, add_context=True, **options)
    store, manager = InMemoryVectorStore(Words()), InMemoryRecordManager("notes")
    for edit in ("", " One more sentence."):
        sections[20] += edit
        store.embedding.texts.clear()
        documents = splitter.create_documents(["\n\n".join(["# Book", *sections])], [{"source": "book.md"}])
        index(documents, manager, store, cleanup="scoped_full", source_id_key="source", **recipe)
    assert (len(store.embedding.texts), len(store.store)) == (1, 150)
