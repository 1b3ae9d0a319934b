"""Both adapters against real embedded stores, some of which take their schema from the first records."""

from uuid import uuid4

import pytest

pytest.importorskip("langchain_classic")
pytest.importorskip("llama_index.vector_stores.chroma")

from llama_index.core import Document, StorageContext, VectorStoreIndex
from llama_index.core.vector_stores import MetadataFilter, MetadataFilters

from chunkana_langchain import ChunkanaTextSplitter
from chunkana_llamaindex import ChunkanaNodeParser
from tests import test_langchain, test_llamaindex
from tests.test_files import TEXT

# The first has no front matter, heading or relative, and the others disagree about their values' types.
TEXTS = ["Alone.", "---\ntitle: 1984\ntags: [a, 1]\n---\n# B\n\nText.", "---\ntitle: No\ntags: x\n---\nText.", TEXT]
STORES = ["chroma", *(pytest.param(name, marks=pytest.mark.stores) for name in ("qdrant", "lancedb", "milvus"))]
QUERY = "weed fouled sensor membrane"


def langchain_store(name, folder, first_documents):
    model = test_langchain.Words()
    if name == "qdrant":
        from langchain_qdrant import QdrantVectorStore

        return QdrantVectorStore.from_documents(first_documents, model, location=":memory:")
    if name == "lancedb":
        from langchain_community.vectorstores import LanceDB

        store = LanceDB(uri=str(folder), embedding=model, mode="append")
    elif name == "milvus":
        from langchain_milvus import Milvus
        from pymilvus import connections

        store = Milvus(model, connection_args={"uri": str(folder / "milvus.db")})
        connections.connect(store.alias, uri=str(folder / "milvus.db"))  # langchain-milvus 0.3 leaves this out
    else:
        store = test_langchain.chroma()
    store.add_documents(first_documents)
    return store


def llamaindex_store(name, folder):
    if name == "qdrant":
        from llama_index.vector_stores.qdrant import QdrantVectorStore
        from qdrant_client import QdrantClient

        return QdrantVectorStore(uuid4().hex, QdrantClient(":memory:"))
    if name == "lancedb":
        from llama_index.vector_stores.lancedb import LanceDBVectorStore

        return LanceDBVectorStore(str(folder), mode="create")
    if name == "milvus":
        from llama_index.vector_stores.milvus import MilvusVectorStore

        return MilvusVectorStore(str(folder / "milvus.db"), dim=128)
    return test_llamaindex.chroma()


@pytest.mark.parametrize("name", STORES)
def test_the_splitter(name, tmp_path):
    first, *batches = [ChunkanaTextSplitter().create_documents([text], [{"source": "a"}]) for text in TEXTS]
    store = langchain_store(name, tmp_path, first)
    for batch in batches:
        store.add_documents(batch)
    hits = store.similarity_search(QUERY, k=99)
    stored = {hit.metadata["chunk_id"]: hit for hit in hits}
    assert hits[0].metadata["h2"] == "Troubleshooting" and len(hits) == 1 + sum(map(len, batches))
    for document in (document for batch in (first, *batches) for document in batch):
        assert stored[document.id].page_content == document.page_content
        assert stored[document.id].metadata.items() >= document.metadata.items()


@pytest.mark.parametrize("name", STORES)
def test_the_parser(name, tmp_path):
    storage = StorageContext.from_defaults(vector_store=llamaindex_store(name, tmp_path))
    index, nodes = VectorStoreIndex([], storage_context=storage, embed_model=test_llamaindex.Words()), []
    for text in TEXTS:
        index.insert_nodes(batch := ChunkanaNodeParser()([Document(text=text)]))
        nodes += batch
    hits = index.as_retriever(similarity_top_k=99).retrieve(QUERY)
    assert {hit.node_id: (hit.text, hit.metadata) for hit in hits} == {n.node_id: (n.text, n.metadata) for n in nodes}
    filters = MetadataFilters(filters=[MetadataFilter(key="h2", value="Alarms")])
    assert {hit.metadata["h2"] for hit in index.as_retriever(filters=filters).retrieve(QUERY)} == {"Alarms"}
