"""How much of a question's evidence is retrieved within a fixed budget of context, per splitter.

Chunks are ranked by BM25, by the dense model all-MiniLM-L6-v2 or by both, and read best first until the budget
is spent; the last one is cut off. Whatever a splitter adds to a chunk's indexed text is charged to
the budget, and what it drops earns nothing. The score is the share of evidence read, averaged over
questions; a table row counts only with its `table_header` in the context.
A question with a `scope` searches only that document.
"""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import bm25s
import numpy as np
import Stemmer
from langchain_core.documents import Document

from benchmarks.common import json_lines, race, table
from benchmarks.splitters import SPLITTERS, Split
from benchmarks.structure import ink
from chunkana_langchain import ChunkanaCompressor, ChunkanaTextSplitter
from chunkana_vault import OnnxEmbedder

BUDGET, HITS = 2000, 40
MODEL = OnnxEmbedder()
Rows = list[dict[str, Any]]
Ranker = Callable[[list[str], list[str]], np.ndarray]


def letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def bm25(texts: list[str], questions: list[str]) -> np.ndarray:
    options = {"stopwords": "en", "stemmer": Stemmer.Stemmer("english"), "show_progress": False, "return_ids": False}
    index = bm25s.BM25()
    index.index(bm25s.tokenize(texts, **options), show_progress=False)
    return np.array([index.get_scores(words or [""]) for words in bm25s.tokenize(questions, **options)])


@cache
def _embed(text: str) -> np.ndarray:
    (vector,) = MODEL([text])
    return vector / np.linalg.norm(vector)


def dense(texts: list[str], questions: list[str]) -> np.ndarray:
    return np.array([_embed(q) for q in questions]) @ np.array([_embed(t) for t in texts]).T


def hybrid(texts: list[str], questions: list[str]) -> np.ndarray:
    """Reciprocal rank fusion."""
    return sum(1 / (60 + np.argsort(np.argsort(-rank(texts, questions)))) for rank in (bm25, dense))


def recall(documents: Rows, questions: Rows, split: Split, rank: Ranker, budget: int) -> np.ndarray:
    """Positions count non-blank characters, so a peer that rewrites white space is still placed."""
    texts = {document["id"]: document["text"] for document in documents}
    chunks = []
    for name, text in texts.items():
        flat, cursor = ink(text), 0
        for piece in split(text):
            start = flat.find(ink(piece.text), cursor)
            if start >= 0 and piece.text.strip():
                cursor = start + len(ink(piece.text))
                chunks.append((name, start, cursor, piece))
    scores = rank([piece.indexed for *_, piece in chunks], [q["question"] for q in questions])
    owners = np.array([name for name, *_ in chunks])

    def span(where: dict[str, Any]) -> set[tuple[str, int]]:
        text = texts[where["doc"]]
        return {(where["doc"], i) for i in range(len(ink(text[: where["start"]])), len(ink(text[: where["end"]])))}

    results = []
    for question, row in zip(questions, scores, strict=True):
        order = np.argsort(-row, kind="stable")
        if "scope" in question:
            order = order[owners[order] == question["scope"]]
        read, context, left = set(), "", budget
        for name, start, _, piece in (chunks[i] for i in order):
            if left <= 0:
                break
            cost = max(len(piece.indexed), len(piece.text))
            room = max(0, left - (cost - len(piece.text)))
            read |= {(name, start + i) for i in range(len(ink(piece.text[:room])))}
            context += letters(piece.indexed[:left] + piece.text[:room])
            left -= cost
        wanted = set().union(*map(span, question["evidence"]))
        share = len(wanted & read) / len(wanted)
        if header := question.get("table_header"):
            share *= letters(texts[header["doc"]][header["start"] : header["end"]]) in context
        results.append(share)
    return np.array(results)


def load_set(folder: Path) -> tuple[Rows, Rows]:
    return json_lines(folder / "docs.jsonl"), json_lines(folder / "questions.jsonl")


def compressed(documents: Rows, questions: Rows, rank: Ranker, budget: int) -> np.ndarray:
    """At the adapter's defaults. A span that the compressor reports counts only if all its letters are in the text."""
    texts = {document["id"]: document["text"] for document in documents}
    compressor, results = ChunkanaCompressor(budget=budget), []

    def inked(name: str, start: int, end: int) -> set[tuple[str, int]]:
        return {(name, i) for i in range(start, end) if not texts[name][i].isspace()}

    for question, hits in zip(questions, best_hits(documents, questions, rank), strict=True):
        passages, read = compressor.compress_documents(hits, question["question"]), set()
        for passage in passages:
            name, shown = passage.metadata["source"], letters(passage.page_content)
            for start, end in passage.metadata["spans"]:
                read |= inked(name, start, end) if letters(texts[name][start:end]) in shown else set()
        wanted = set().union(*(inked(part["doc"], part["start"], part["end"]) for part in question["evidence"]))
        share = len(wanted & read) / len(wanted)
        if header := question.get("table_header"):
            context = letters("".join(passage.page_content for passage in passages))
            share *= letters(texts[header["doc"]][header["start"] : header["end"]]) in context
        results.append(share)
    return np.array(results)


def best_hits(documents: Rows, questions: Rows, rank: Ranker) -> list[list[Document]]:
    sources = [Document(document["text"], metadata={"source": document["id"]}) for document in documents]
    chunks = ChunkanaTextSplitter().split_documents(sources)
    scores = rank([chunk.page_content for chunk in chunks], [question["question"] for question in questions])
    owners, found = np.array([chunk.metadata["source"] for chunk in chunks]), []
    for question, row in zip(questions, scores, strict=True):
        order = np.argsort(-row, kind="stable")
        order = order[owners[order] == question["scope"]] if "scope" in question else order
        found.append([chunks[i] for i in order[:HITS]])
    return found


def milliseconds(documents: Rows, questions: Rows) -> list[str]:
    compress = ChunkanaCompressor(budget=BUDGET).compress_documents
    times = [
        1000 * race({0: partial(compress, hits, question["question"])}, 3)[0]
        for question, hits in zip(questions, best_hits(documents, questions, bm25), strict=True)
    ]
    return [f"{np.median(times):.1f}", f"{np.percentile(times, 95):.1f}"]


def main(folders: list[Path], with_dense: bool) -> None:
    sets = list(map(load_set, folders))

    def row(title: str, results: list[np.ndarray]) -> list[str]:
        cells = [f"{100 * found.mean():.1f} ±{100 * found.std() / len(found) ** 0.5:.1f}" for found in results]
        return [title, *cells, f"{100 * np.mean([found.mean() for found in results]):.1f}"]

    def plain(name: str, size: int, rank: Ranker, budget: int) -> list[str]:
        return row(f"{name} {size}", [recall(*data, SPLITTERS[name](size), rank, budget) for data in sets])

    runs = [(bm25, BUDGET), (bm25, 3 * BUDGET), *([(dense, BUDGET), (hybrid, BUDGET)] if with_dense else [])]
    for rank, budget in runs:
        sizes = (500, 800, 1200) if rank is bm25 else (800,)  # embedding is slow
        peers = ("langchain-trail", "text-splitter", *(["chonkie"] if rank is bm25 else []))
        rows = [max((plain(name, size, rank, budget) for size in sizes), key=lambda r: float(r[-1])) for name in peers]
        rows.append(plain("chunkana-langchain", 800, rank, budget))
        rows.append(row("with the compressor", [compressed(*data, rank, budget) for data in sets]))
        table(
            f"Evidence in {budget} characters by {rank.__name__}, %",
            ["Splitter", *(f.name for f in folders), "Mean"],
            rows,
        )
    rows = [[folder.name, *milliseconds(*data)] for folder, data in zip(folders, sets, strict=True)]
    table(f"Milliseconds to compress up to {HITS} hits", ["Set", "Median", "95th percentile"], rows)
