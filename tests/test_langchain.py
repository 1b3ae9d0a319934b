import asyncio
import pickle
from copy import deepcopy
from uuid import UUID, uuid4

import pytest

pytest.importorskip("langchain_classic")

from langchain_chroma import Chroma
from langchain_classic.embeddings import CacheBackedEmbeddings
from langchain_classic.retrievers import ContextualCompressionRetriever, MultiVectorRetriever, ParentDocumentRetriever
from langchain_core.documents import Document
from langchain_core.embeddings import Embeddings
from langchain_core.indexing import InMemoryRecordManager, index
from langchain_core.language_models import ParrotFakeChatModel
from langchain_core.output_parsers import StrOutputParser
from langchain_core.prompts import ChatPromptTemplate
from langchain_core.runnables import RunnablePassthrough
from langchain_core.stores import InMemoryByteStore, InMemoryStore
from langchain_core.vectorstores import InMemoryVectorStore
from langchain_text_splitters import RecursiveCharacterTextSplitter, TextSplitter

from chunkana import ChunkConfig, MarkdownChunker, analyze_markdown
from chunkana_langchain import NO_ID, ChunkanaCompressor, ChunkanaTextSplitter
from tests.embedders import CountingEmbedder, bag_of_words
from tests.generators import prose
from tests.test_files import TEXT

MANUAL = Document(TEXT, metadata={"source": "manual.md"})


class Words(CountingEmbedder, Embeddings):
    def embed_documents(self, texts):
        return self(texts)

    def embed_query(self, text):
        return bag_of_words(text)


def chroma(embeddings=None):
    from chromadb import Settings

    return Chroma(uuid4().hex, embeddings or Words(), client_settings=Settings(anonymized_telemetry=False))


def ids(documents):
    return [document.id for document in documents]


def own_text(document):
    return document.page_content[document.metadata["context_length"] :]


def test_every_method_agrees():
    splitter = ChunkanaTextSplitter(chunk_size=100)
    documents = splitter.split_documents([MANUAL])
    assert isinstance(splitter, TextSplitter) and max(len(document.page_content) for document in documents) <= 100
    assert splitter.split_text(TEXT) == [document.page_content for document in documents]
    assert splitter.create_documents([TEXT], [MANUAL.metadata]) == documents == splitter.transform_documents([MANUAL])
    assert asyncio.run(splitter.atransform_documents([MANUAL])) == documents
    assert pickle.loads(pickle.dumps(splitter)).split_documents(iter([MANUAL])) == documents
    assert splitter.split_text(" ") == []
    assert documents == [Document(found.page_content, id=found.id, metadata=found.metadata) for found in documents]


def test_the_base_classs_arguments_are_taken_in_its_order():
    expected = ChunkanaTextSplitter(300, 20).split_text(TEXT)
    assert ChunkanaTextSplitter(300, 20, len, "end", True, False).split_text(TEXT) == expected
    assert ChunkanaTextSplitter(300, 20, keep_separator=True, strip_whitespace=True).split_text(TEXT) == expected


def test_by_default_every_piece_of_a_table_is_a_table_and_the_rest_is_verbatim():
    text = "# Fares\r\n\r\n| To | Price |\r\n|---|---|\r\n" + "| Skye | 4 |\r\n" * 200
    documents = ChunkanaTextSplitter().create_documents([text])
    assert len(documents) == 4 and max(len(document.page_content) for document in documents) <= 800
    for document in documents:
        metadata = document.metadata
        assert own_text(document) == text[metadata["start_index"] : metadata["end_index"]]
        assert analyze_markdown(document.page_content).tables[0].row_count == own_text(document).count("Skye")
        assert metadata["chunk_id"] == document.id == str(UUID(document.id))


def test_the_users_keys_and_objects_are_left_alone():
    source = Document(TEXT, metadata={"title": "Mine", "start_index": "x", "nested": {"a": [1]}})
    before = deepcopy(source)
    first, second, *_ = ChunkanaTextSplitter(chunk_size=300).split_documents([source])
    first.metadata["nested"]["a"].append(2)
    assert source == before and before.metadata.items() <= second.metadata.items()
    assert TEXT[second.metadata["chunkana_start_index"] :].startswith(own_text(second))


def test_payloads_become_a_placeholder_and_offsets_stay_true():
    text = f"# A\n\n![Map](data:image/png;base64,{'QUJD' * 9000})\n\n# B\n\n`data:text/plain,example` stays."
    first, second = ChunkanaTextSplitter(chunk_size=100, split_level=1).create_documents([text])
    assert first.page_content == "# A\n\n![Map](data:image/png;base64,...)"
    assert text[: first.metadata["end_index"]].endswith("QUJD)")
    assert text[second.metadata["start_index"] : second.metadata["end_index"]] == second.page_content


@pytest.mark.parametrize("tokenizer", [None, "cl100k_base"])
@pytest.mark.parametrize("size", [40, 90, 300])
def test_context_and_overlap_stay_within_the_limit(size, tokenizer):
    measure = MarkdownChunker(ChunkConfig(tokenizer=tokenizer)).measure
    splitter = ChunkanaTextSplitter(size, size // 3, tokenizer=tokenizer, add_context=True, embed_overlap=True)
    documents = splitter.split_documents([MANUAL])
    assert max(measure(document.page_content) for document in documents) <= size
    assert all(own_text(d) == TEXT[d.metadata["start_index"] : d.metadata["end_index"]] for d in documents)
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
    store, splitter = chroma(), ChunkanaTextSplitter(chunk_size=100, id_keys=["source"])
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
        assert text[child.metadata["start_index"] : child.metadata["end_index"]] == own_text(child)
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
        assert own_text(chunk) in parent.page_content and len(parent.page_content) <= max_parent_size
        assert {chunk.metadata["prev_sibling_id"], chunk.metadata["next_sibling_id"]} <= {NO_ID, *ids(chunks + parents)}
    gauges = TEXT[TEXT.index("## Gauges") : TEXT.index("## Alarms")].strip()
    assert (gauges in map(own_text, parents)) == (max_parent_size > len(gauges))


def test_parent_document_retriever_with_langchains_parents_that_share_a_chunk():
    retriever = ParentDocumentRetriever(
        vectorstore=(store := chroma()),
        docstore=InMemoryStore(),
        parent_splitter=RecursiveCharacterTextSplitter(chunk_size=400, chunk_overlap=0),
        child_splitter=ChunkanaTextSplitter(chunk_size=200),
    )
    text = "".join(f"{prose(190, word)}\n\n{prose(190)}\n\n" for word in ("Kiln", "Loom", "Mill"))
    retriever.add_documents([Document(text, metadata={"source": "a"})])
    assert len(store.get()["ids"]) == 6 and "Loom" in retriever.invoke("loom")[0].page_content


@pytest.mark.parametrize("fields", [None, ["source"]])
def test_parent_document_retriever_with_langchains_parents_that_are_equal(fields):
    retriever = ParentDocumentRetriever(
        vectorstore=(store := chroma()),
        docstore=InMemoryStore(),
        parent_splitter=RecursiveCharacterTextSplitter(chunk_size=400, chunk_overlap=0),
        child_splitter=ChunkanaTextSplitter(chunk_size=200),
        child_metadata_fields=fields,
    )
    for _ in range(2):  # the second run replaces the first
        retriever.add_documents([Document(f"{prose(190)}\n\n{prose(190, 'Kiln')}\n\n" * 3, metadata={"source": "a"})])
        parents = [metadata["doc_id"] for metadata in store.get()["metadatas"]]
        assert len(parents) == 6 and len(set(parents)) == 3


def test_splitting_again_gives_the_same_ids_whatever_became_of_the_chunks():
    splitter, twin = ChunkanaTextSplitter(300), MANUAL.model_copy()
    first = splitter.split_documents([MANUAL])
    second = splitter.split_documents([twin])
    second[0].metadata["batch"] = 7
    assert ids(first) == ids(second) == ids(splitter.split_documents([twin]))
    assert ids(pickle.loads(pickle.dumps(splitter)).split_documents([MANUAL])) == ids(first)


def test_after_an_edit_a_rename_and_a_deletion_the_store_equals_a_fresh_one():
    def update(store, manager, files):
        documents = [Document(text, metadata={"source": name, "readers": who}) for name, (text, who) in files.items()]
        chunks = ChunkanaTextSplitter(400).split_documents(documents)
        index(chunks, manager, store, cleanup="full", key_encoder=lambda chunk: chunk.id)
        return sorted(store.get_by_ids(store.get()["ids"]), key=lambda document: document.id)

    def book(word):
        return "\n\n".join(f"## Part {number}\n\n{prose(300, f'{word}{number}')}" for number in range(20))

    model = Words()
    cached = CacheBackedEmbeddings.from_bytes_store(model, InMemoryByteStore(), key_encoder="sha256")
    store, manager = chroma(cached), InMemoryRecordManager("notes")
    update(store, manager, {name: (book(name), "all") for name in ("Edit", "Move", "Drop", "Lock")})
    model.texts.clear()
    added = f"## New\n\n{prose(200)}"
    files = {
        "Edit": (f"{added}\n\n{book('Edit')}", "all"),
        "Moved": (book("Move"), "all"),
        "Lock": (book("Lock"), "me"),
    }
    assert update(store, manager, files) == update(chroma(), InMemoryRecordManager("fresh"), files)
    assert model.texts == [added]


def test_the_pages_of_a_pdf_share_an_outline():
    pages = [Document(text, metadata={"source": "a.pdf", "page": n}) for n, text in enumerate(["# A\n\nOne.", "Two."])]
    assert [document.page_content for document in ChunkanaTextSplitter().split_documents(pages)] == [
        "# A\n\nOne.",
        "A\n\nTwo.",
    ]


def test_the_compressor_in_a_chain_over_chroma():
    store = chroma()
    store.add_documents(ChunkanaTextSplitter(300).split_documents([MANUAL]))
    retriever = ContextualCompressionRetriever(
        base_retriever=store.as_retriever(search_kwargs={"k": 40}), base_compressor=ChunkanaCompressor(budget=700)
    )
    chain = retriever | (lambda found: found[0].page_content) | ParrotFakeChatModel() | StrOutputParser()
    query = "range of the Turnstone"
    (passage,) = retriever.invoke(query)
    assert chain.invoke(query) == asyncio.run(chain.ainvoke(query)) == passage.page_content
    assert len(passage.page_content) <= 700 and passage.page_content.count("|Model|") == 1
    assert any("| Turnstone" in TEXT[start:end] for start, end in passage.metadata["spans"])
    with pytest.raises(ValueError, match="budget"):
        ChunkanaCompressor(budget=0)
