import asyncio
import pickle
from uuid import uuid4

import pytest

pytest.importorskip("llama_index.vector_stores.chroma")

import chromadb
from llama_index.core import Document, SimpleDirectoryReader, StorageContext, VectorStoreIndex
from llama_index.core.embeddings import BaseEmbedding
from llama_index.core.ingestion import DocstoreStrategy, IngestionPipeline
from llama_index.core.llms import MockLLM
from llama_index.core.node_parser import NodeParser, SentenceSplitter, get_leaf_nodes
from llama_index.core.postprocessor import PrevNextNodePostprocessor
from llama_index.core.retrievers import AutoMergingRetriever
from llama_index.core.schema import MetadataMode, NodeWithScore, TextNode
from llama_index.core.storage.docstore import SimpleDocumentStore
from llama_index.core.storage.kvstore import SimpleKVStore
from llama_index.vector_stores.chroma import ChromaVectorStore
from pydantic import Field

from chunkana import ChunkConfig, ConfigValidationError, MarkdownChunker, analyze_markdown
from chunkana_llamaindex import ChunkanaNodeParser, ChunkanaPostprocessor
from tests.embedders import bag_of_words
from tests.generators import count_words, prose
from tests.test_files import TEXT


class Words(BaseEmbedding):
    texts: list[str] = Field(default_factory=list)

    def _get_text_embedding(self, text):
        self.texts.append(text)
        return bag_of_words(text)

    _get_query_embedding = _get_text_embedding

    async def _aget_query_embedding(self, query):
        return bag_of_words(query)


def parse(document=None, **options):
    return ChunkanaNodeParser(**options).get_nodes_from_documents([document or Document(text=TEXT, id_="manual")])


def chroma():
    client = chromadb.EphemeralClient(chromadb.Settings(anonymized_telemetry=False))
    return ChromaVectorStore(chroma_collection=client.create_collection(uuid4().hex, embedding_function=None))


def ids(nodes):
    return [node.node_id for node in nodes]


def test_offsets_and_links():
    text = "## A\n\nSame. Same.\n\nSame. Same."
    nodes = parse(Document(text=text, id_="a"), chunk_size=20, add_context=False)
    assert [node.start_char_idx for node in nodes] == [0, 19]
    assert all(text[node.start_char_idx : node.end_char_idx] == node.text and node.ref_doc_id == "a" for node in nodes)
    assert (nodes[0].prev_node, nodes[0].next_node.node_id) == (None, nodes[1].node_id)
    assert (nodes[1].prev_node.node_id, nodes[1].next_node) == (nodes[0].node_id, None)


@pytest.mark.parametrize("tokenizer", [None, "cl100k_base"])
@pytest.mark.parametrize("size", [60, 100, 400])
def test_what_the_models_get_is_within_the_limit(tmp_path, size, tokenizer):
    (tmp_path / "manual.md").write_bytes(TEXT.replace("\n", "\r\n").encode())
    (document,) = SimpleDirectoryReader(tmp_path).load_data()
    measure = MarkdownChunker(ChunkConfig(tokenizer=tokenizer)).measure
    for node in parse(document, chunk_size=size, tokenizer=tokenizer, embed_overlap=size > 60):
        assert node.metadata["file_name"] == "manual.md"
        assert measure(node.get_content(MetadataMode.EMBED)) <= size >= measure(node.get_content(MetadataMode.LLM))


@pytest.mark.parametrize("mode", [MetadataMode.EMBED, MetadataMode.LLM])
def test_context_reaches_the_models_and_bookkeeping_does_not(mode):
    document = Document(
        text=TEXT,
        metadata={"team": "pier", "secret": "xyzzy", "context": "mine"},
        excluded_embed_metadata_keys=["secret"],
        excluded_llm_metadata_keys=["secret"],
        metadata_template="{key}={value}",
    )
    before = document.model_copy(deep=True)
    (node,) = [node for node in parse(document, chunk_size=600) if "Turnstone" in node.text]
    context = node.metadata["chunkana_context"]
    assert "Tidewatch > Gauges" in context and "| Model " in context and "| Model " not in node.text
    assert node.get_content(mode) == f"team=pier\ncontext=mine\nchunkana_context={context}\n{node.text}"
    assert document == before


def test_options():
    assert isinstance(ChunkanaNodeParser(), NodeParser)
    for wrong in ({"chunk_sise": 9}, {"chunk_size": 0}, {"config": {"size": 1}}, {"config": {}, "chunk_size": 9}):
        with pytest.raises(ValueError, match=r"si[sz]e"):
            ChunkanaNodeParser(**wrong)
    document = Document(text=TEXT, metadata={"team": "pier"})
    (*_, node) = parse(document, chunk_size=300, include_metadata=False, include_prev_next_rel=False)
    assert "team" not in node.metadata and node.prev_node is None
    first, second, *_ = parse(chunk_size=300, id_func=lambda number, source: f"{source.id_}-{number}")
    assert (first.node_id, first.next_node.node_id, second.metadata["chunk_id"]) == ("manual-0", "manual-1", "manual-1")


def test_serialization_async_and_progress(capsys):
    parser = ChunkanaNodeParser(config=ChunkConfig(200, tokenizer="cl100k_base"), hierarchical=True)
    documents = [Document(text=TEXT)]
    nodes = parser.get_nodes_from_documents(documents, show_progress=True, stray=1)
    assert "Parsing nodes" in capsys.readouterr().err
    copies = type(parser).from_dict(parser.to_dict()), type(parser).from_json(parser.to_json())
    for copy in (*copies, pickle.loads(pickle.dumps(parser))):
        assert asyncio.run(copy.aget_nodes_from_documents(documents)) == nodes


def test_ids_follow_the_documents_id_unless_keys_identify_it(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.md").write_text(TEXT)

    def twice(parser, **options):
        return [ids(parser(SimpleDirectoryReader(tmp_path, **options).load_data())) for _ in range(2)]

    for first, second in (
        twice(ChunkanaNodeParser(), filename_as_id=True),
        twice(ChunkanaNodeParser(id_keys=["file_path"])),
    ):
        assert first == second and len(set(first)) == len(first)
    first, second = (ids(parse(Document(text=TEXT, id_=str(uuid4())))) for _ in range(2))
    assert not set(first) & set(second)


def test_nodes_are_valid_and_share_nothing_that_can_change():
    first, second, *_ = nodes = parse(chunk_size=300, hierarchical=True)
    assert [TextNode.from_json(node.to_json()).to_dict() for node in nodes] == [node.to_dict() for node in nodes]
    before = second.to_dict()
    first.excluded_embed_metadata_keys.append("x")
    first.metadata["x"], first.embedding = 1, [1.0]
    assert second.to_dict() == before and pickle.loads(pickle.dumps(second)) == second


@pytest.mark.parametrize("opening", ["", "# Fares\n\n"])
def test_a_reopened_table_or_fence_reads_as_one(opening):
    table, code = "| To | Price |\n|---|---|\n" + "| Skye | 4 |\n" * 200, "```py\n" + "skye()\n" * 300 + "```"
    for node in parse(Document(text=opening + table)):
        assert analyze_markdown(node.get_content(MetadataMode.LLM)).tables[0].row_count == node.text.count("Skye")
    for node in parse(Document(text=opening + code)):
        assert analyze_markdown(node.get_content(MetadataMode.LLM)).code_blocks[0].content.startswith("skye()")


@pytest.mark.parametrize("clean_text", [False, True])
def test_the_limit_in_tokens_holds_on_the_final_text_of_the_corpus(public_data, clean_text):
    parser = ChunkanaNodeParser(chunk_size=128, tokenizer="cl100k_base", clean_text=clean_text)
    documents = [Document(text=found["text"], metadata={"name": found["id"]}) for found in public_data("corpus/*")[::2]]
    measure = MarkdownChunker(ChunkConfig(tokenizer="cl100k_base")).measure
    assert max(measure(node.get_content(MetadataMode.EMBED)) for node in parser(documents)) <= 128


def test_any_config_field_is_an_option_that_caches_and_workers_see():
    parser = ChunkanaNodeParser(split_level=1, length_function=count_words, chunk_size=50)
    documents = [Document(text=f"# A\na\n# B\n{prose(500)}", id_="a")]
    assert parser(documents)[0].text == "# A\na" and pickle.loads(pickle.dumps(parser))(documents) == parser(documents)
    assert parser.to_json() != ChunkanaNodeParser(split_level=1, length_function=len, chunk_size=50).to_json()
    assert ChunkanaNodeParser.from_json(ChunkanaNodeParser(split_level=1).to_json())(documents)[0].text == "# A\na"
    with pytest.raises(ConfigValidationError, match="pass it again"):
        ChunkanaNodeParser.from_dict(parser.to_dict())
    with pytest.raises((pickle.PicklingError, AttributeError), match="lambda"):
        pickle.dumps(ChunkanaNodeParser(length_function=lambda text: 1))
    assert len(parse(config=ChunkConfig(9000, length_function=count_words, strategy_override="fallback"))) == 1


def test_after_an_edit_a_rename_and_a_deletion_the_store_equals_a_fresh_one():
    def new_pipeline(model):
        return IngestionPipeline(
            transformations=[ChunkanaNodeParser(chunk_size=400), model],
            docstore=SimpleDocumentStore(),
            docstore_strategy=DocstoreStrategy.UPSERTS_AND_DELETE,
            vector_store=chroma(),
            disable_cache=True,
        )

    def update(pipeline, files):
        pipeline.run(documents=[Document(text=text, id_=name) for name, text in files.items()])
        stored = pipeline.vector_store.client.get()
        return sorted(zip(stored["ids"], stored["documents"], stored["metadatas"], strict=True))

    def book(word):
        return "\n\n".join(f"## Part {number}\n\n{prose(300, f'{word}{number}')}" for number in range(20))

    pipeline = new_pipeline(model := Words(embeddings_cache=SimpleKVStore()))
    update(pipeline, {name: book(name) for name in ("Edit", "Move", "Drop")})
    model.texts.clear()
    added = f"## New\n\n{prose(200)}"
    files = {"Edit": f"{added}\n\n{book('Edit')}", "Moved": book("Move")}
    assert update(pipeline, files) == update(new_pipeline(Words()), files)
    assert model.texts == [added]


def test_nodes_as_input_keep_the_original_source():
    for node in ChunkanaNodeParser(chunk_size=200)(parse(chunk_size=900)):
        assert (node.ref_doc_id, TEXT[node.start_char_idx : node.end_char_idx]) == ("manual", node.text)
    assert SentenceSplitter(chunk_size=100, chunk_overlap=0, tokenizer=str.split)(parse(chunk_size=900))


def test_an_index_on_chroma():
    store = chroma()
    index = VectorStoreIndex.from_documents(
        [Document(text=TEXT, id_="manual")],
        storage_context=StorageContext.from_defaults(vector_store=store),
        transformations=[ChunkanaNodeParser(chunk_size=400)],
        embed_model=Words(),
    )
    assert (
        index.as_retriever().retrieve("weed fouled sensor")[0].metadata["header_path"] == "/Tidewatch/Troubleshooting"
    )
    index.delete_ref_doc("manual")
    assert store.client.count() == 0


def test_a_pipeline_with_cache_upserts_and_workers():
    store, parser = chroma(), ChunkanaNodeParser(chunk_size=400)
    documents = [Document(text=f"{TEXT}\n\nCopy {name}.", id_=name) for name in "ab"]
    pipeline = IngestionPipeline(transformations=[parser, Words()], docstore=SimpleDocumentStore(), vector_store=store)
    nodes = pipeline.run(documents=documents)
    assert pipeline.run(documents=documents) == []
    pipeline.run(documents=[Document(text="Short now.", id_="a")])
    assert store.client.count() == len(nodes) // 2 + 1
    other = IngestionPipeline(transformations=[ChunkanaNodeParser(chunk_size=200)], cache=pipeline.cache)
    assert len(other.run(documents=documents)) > len(nodes)
    assert ids(IngestionPipeline(transformations=[parser]).run(documents=documents, num_workers=2)) == ids(nodes)


def test_auto_merging_and_neighbours():
    section = f"## Kilns\n\n{prose(200, 'Kiln')}\n\n{prose(200, 'Kiln')}"
    text = f"# Book\n\n{prose(200)}\n\n{section}\n\n## Other\n\n{prose(2000)}"
    nodes = parse(Document(text=text), chunk_size=300, hierarchical=True, max_parent_size=600)
    storage, leaves = StorageContext.from_defaults(), get_leaf_nodes(nodes)
    storage.docstore.add_documents(nodes)
    assert [leaf.text for leaf in leaves] == [node.text for node in parse(Document(text=text), chunk_size=300)]
    retriever = VectorStoreIndex(leaves, storage_context=storage, embed_model=Words()).as_retriever(similarity_top_k=2)
    assert [hit.text for hit in AutoMergingRetriever(retriever, storage).retrieve("kiln")] == [section]
    assert all(node.parent_node.node_id == node.metadata["parent_id"] for node in leaves if node.parent_node)
    widen = PrevNextNodePostprocessor(docstore=storage.docstore, mode="both")
    assert set(ids(widen.postprocess_nodes([NodeWithScore(node=leaves[2])]))) == set(ids(leaves[1:4]))


def test_the_pages_of_a_pdf_share_an_outline_and_keep_their_sources():
    pages = [Document(text=text, metadata={"page_label": str(n)}) for n, text in enumerate(["# A\n\nOne.", "Two."], 1)]
    nodes = ChunkanaNodeParser()(pages)
    assert [(node.ref_doc_id, node.metadata["context"]) for node in nodes] == [(pages[0].id_, ""), (pages[1].id_, "A")]
    assert ChunkanaNodeParser(join_pages=False)(pages)[1].metadata["context"] == ""


def test_the_postprocessor_in_a_query_engine_over_chroma():
    storage = StorageContext.from_defaults(vector_store=chroma())
    document = Document(text=TEXT, id_="manual", metadata={"secret": "xyzzy"}, excluded_llm_metadata_keys=["secret"])
    index = VectorStoreIndex(parse(document, chunk_size=300), storage_context=storage, embed_model=Words())
    engine = index.as_query_engine(
        MockLLM(), similarity_top_k=40, node_postprocessors=[ChunkanaPostprocessor(budget=700)]
    )
    query = "range of the Turnstone"
    answer = engine.query(query)
    (passage,) = answer.source_nodes
    assert str(answer) == str(asyncio.run(engine.aquery(query))) and passage.text in str(answer)
    assert "xyzzy" not in str(answer) and "spans" not in str(answer) and passage.node.ref_doc_id == "manual"
    assert len(passage.text) <= 700 and passage.text.count("|Model|") == 1
    assert any("| Turnstone" in TEXT[start:end] for start, end in passage.metadata["spans"])


def test_the_postprocessor_takes_another_parsers_nodes():
    nodes = SentenceSplitter(chunk_size=60, chunk_overlap=20, tokenizer=str.split)([Document(text=prose(900))])
    (passage,) = ChunkanaPostprocessor().postprocess_nodes([NodeWithScore(node=n) for n in nodes], query_str="word")
    assert (passage.text, passage.metadata["spans"]) == (prose(900), [[0, 900]])
