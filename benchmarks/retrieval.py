"""How much of a question's evidence is retrieved within a fixed budget of context, per splitter.

Chunks are ranked by BM25, or by the dense model all-MiniLM-L6-v2, and read best first until the budget
is spent; the last one is cut off. Whatever a splitter adds to a chunk's indexed text is charged to
the budget, and what it drops earns nothing. The score is the share of evidence read, averaged over
questions; a table row counts only with its `table_header` in the context.
A question with a `scope` searches only that document.
"""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import bm25s
import numpy as np
import Stemmer

from benchmarks.common import json_lines, table
from benchmarks.splitters import SPLITTERS, Split
from benchmarks.structure import ink
from chunkana_vault import OnnxEmbedder

BUDGET = 2000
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


def main(folders: list[Path], with_dense: bool, plot_path: Path | None) -> None:
    sets = list(map(load_set, folders))

    @cache
    def scores(name: str, size: int, rank: Ranker) -> list[np.ndarray]:
        return [100 * recall(*data, SPLITTERS[name](size), rank, BUDGET) for data in sets]

    def mean(name: str, size: int, rank: Ranker = bm25) -> float:
        return float(np.mean([found.mean() for found in scores(name, size, rank)]))

    for rank in (bm25, dense) if with_dense else (bm25,):
        rows = (
            [
                name,
                *(f"{found.mean():.1f} ±{found.std() / len(found) ** 0.5:.1f}" for found in scores(name, 1000, rank)),
                f"{mean(name, 1000, rank):.1f}",
            ]
            for name in SPLITTERS
        )
        table(
            f"Evidence found by {rank.__name__} at size 1000, %", ["Splitter", *(f.name for f in folders), "Mean"], rows
        )
    sizes = (500, 800, 900, 1000, 1100, 1200, 1500)
    curves = {name: [mean(name, size) for size in sizes] for name in SPLITTERS if name != "llamaindex-markdown"}
    rows = ([name, *(f"{value:.1f}" for value in curve)] for name, curve in curves.items())
    table("Mean by bm25 at each size, %", ["Splitter", *sizes], rows)
    if plot_path:
        plot(sizes, curves, plot_path)


def plot(sizes: tuple[int, ...], curves: dict[str, list[float]], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 4), layout="constrained")
    axes = figure.subplots()
    for name, curve in curves.items():
        axes.plot(sizes, curve, marker="o", markersize=4, label=name, linewidth=2.6 if "chunkana" in name else 1)
    axes.set(xlabel="Chunk size, characters", ylabel="Evidence found by BM25, %")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside right center", frameon=False)
    figure.savefig(path, dpi=110)
