"""Threads, pickles, batches, and the engines that run batches elsewhere."""

import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from chunkana import BATCH_SCHEMA, ChunkConfig, MarkdownChunker, chunk_batch
from chunkana.records import RecordMaker, Source
from tests.generators import count_bytes
from tests.test_files import TEXT

CONFIG = ChunkConfig(300)
IDS, TEXTS = ["a", "b", "c", "d", "e", "f"], [None, "", TEXT, TEXT, None, "# Маяк\r\n\r\nText."]


def rows(columns):
    return [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)]


LOOP = [row for name, text in zip(IDS, TEXTS, strict=True) for row in rows(chunk_batch([name], [text], CONFIG))]


@pytest.mark.parametrize("length_function", [None, count_bytes])
def test_one_chunker_serves_many_threads_and_pickles(length_function):
    chunker = MarkdownChunker(ChunkConfig(100, length_function=length_function))
    texts = [TEXT[number * 20 :] * 5 for number in range(60)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(chunker.chunk, texts)) == list(map(pickle.loads(pickle.dumps(chunker)).chunk, texts))


def test_the_core_imports_no_framework():
    code = "import sys, chunkana; chunkana.chunk_markdown('---\\na: 1\\n---\\n# A'); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"yaml", "tqdm", "pydantic", "numpy", "tiktoken", "langchain_core"} & set(modules)


def test_a_batch_has_a_fixed_schema_and_its_rows_do_not_depend_on_batching():
    assert chunk_batch([], []) == {name: [] for name in BATCH_SCHEMA}
    assert rows(chunk_batch(IDS, TEXTS, CONFIG)) == LOOP
    (found,) = RecordMaker(config=CONFIG).split([Source(TEXT, id="c")])
    records = [(leaf.id, leaf.context, leaf.text) for leaf in found.leaves]
    assert [(row["chunk_id"], row["context"], row["content"]) for row in LOOP if row["doc_id"] == "c"] == records
    assert chunk_batch(["a"], [f"![a](data:a/b;base64,{'QUJD' * 50_000})"])["content"] == ["![a](data:a/b;base64,...)"]
    assert len({row["chunk_id"] for row in LOOP}) == len(LOOP)
    assert {row["doc_id"] for row in LOOP} == {"c", "d", "f"}
    with pytest.raises(ValueError, match="needs an id"):
        chunk_batch([None], ["Text."])


@pytest.mark.engines
def test_the_spark_recipe(monkeypatch, documented):
    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    monkeypatch.setenv("SPARK_LOCAL_HOSTNAME", "localhost")
    monkeypatch.setenv("PYSPARK_PYTHON", sys.executable)
    from pyspark.sql import SparkSession

    spark = SparkSession.builder.master("local[2]").config("spark.ui.enabled", "false").getOrCreate()
    try:
        frame = spark.createDataFrame(list(zip(IDS, TEXTS, strict=True)), "id string, text string").repartition(4)
        chunks = documented("mapInArrow", documents=frame, config=CONFIG)["chunks"]
        assert [row.asDict() for row in chunks.orderBy("doc_id", "chunk_index").collect()] == LOOP
    finally:
        spark.stop()


@pytest.mark.engines
def test_the_datasets_recipe(documented):
    from datasets import Dataset

    documents = Dataset.from_dict({"id": IDS, "text": TEXTS})
    assert documented("batched=True", documents=documents, config=CONFIG)["chunks"].to_list() == LOOP
