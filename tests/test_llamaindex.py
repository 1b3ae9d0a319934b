import asyncio
import pickle
from uuid import uuid4

import pytest

pytest.importorskip("llama_index.vector_stores.chroma")

import chromadb
from llama_index.core import Document, SimpleDirectoryReader, StorageContext, VectorStoreIndex
from llama_index.core.embeddings import BaseEmbedding
from llama_index.core.ingestion import IngestionPipeline
from llama_index.core.node_parser import NodeParser, SentenceSplitter, get_leaf_nodes
from llama_index.core.postprocessor import PrevNextNodePostprocessor
from llama_index.core.retrievers import AutoMergingRetriever
from llama_index.core.schema import MetadataMode, NodeWithScore
from llama_index.core.storage.docstore import SimpleDocumentStore
from llama_index.vector_stores.chroma import ChromaVectorStore

from chunkana import ChunkConfig, MarkdownChunker
from chunkana_llamaindex import ChunkanaNodeParser
from tests.embedders import bag_of_words
from tests.generators import prose
from tests.test_files import TEXT


class Words(BaseEmbedding):
    def _get_text_embedding(self, text):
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
    assert node.get_content(mode) == f"team=pier\ncontext=mine\nchunkana_context={context}\n\n{node.text}"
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


def test_ids_do_not_depend_on_a_readers_random_ids(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.md").write_text(TEXT)
    parser = ChunkanaNodeParser(chunk_size=500)
    first, second = (ids(parser(SimpleDirectoryReader(tmp_path).load_data())) for _ in range(2))
    assert first == second and len(set(first)) == len(first)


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
    assert ids(leaves) == ids(parse(Document(text=text), chunk_size=300, max_parent_size=600))
    retriever = VectorStoreIndex(leaves, storage_context=storage, embed_model=Words()).as_retriever(similarity_top_k=2)
    assert [hit.text for hit in AutoMergingRetriever(retriever, storage).retrieve("kiln")] == [section]
    assert all(node.parent_node.node_id == node.metadata["parent_id"] for node in leaves if node.parent_node)
    widen = PrevNextNodePostprocessor(docstore=storage.docstore, mode="both")
    assert set(ids(widen.postprocess_nodes([NodeWithScore(node=leaves[2])]))) == set(ids(leaves[1:4]))
