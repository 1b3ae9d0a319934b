"""The vault's search quality with its real model, and its costs at 10,000 notes with a cheap stand-in."""

import os
import random
import statistics
import tempfile
import time
from collections import Counter
from pathlib import Path

from benchmarks.common import race, table
from benchmarks.retrieval import load_set
from chunkana_vault import Vault
from tests.embedders import bag_of_words

NOTES = 10_000
MODES = ("semantic_search", "keyword_search", "hybrid_search")


def write(folder, name, text):
    path = Path(folder, "notes", name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8", newline="")
    os.utime(path, (0, 0))  # a note saved in the last two seconds is read again by the next run
    return path


def quality(question_set):
    """The share of the evidence's characters that is in the first five hits."""
    documents, questions = load_set(question_set)
    texts = {document["id"]: document["text"] for document in documents}

    def share(question, hits):
        read = set()
        for hit in hits:
            text = texts[hit["source"]]
            start = text.find(hit["content"], len("\n".join(text.split("\n")[: hit["start_line"] - 1])))
            read |= {(hit["source"], at) for at in range(start, start + len(hit["content"]))}
        wanted = {(e["doc"], at) for e in question["evidence"] for at in range(e["start"], e["end"])}
        return len(wanted & read) / len(wanted)

    with tempfile.TemporaryDirectory() as folder:
        for name, text in texts.items():
            write(folder, name, text)
        vault = Vault(Path(folder, "notes"), Path(folder, "index"))
        vault.index()
        searches = vault.semantic_search, vault.keyword_search, vault.hybrid_search
        return [
            [f"{100 * statistics.mean(share(q, search(q['question'])) for q in questions):.1f}" for search in searches]
        ]


def costs(texts):
    chance, embedded = random.Random(0), []
    paragraphs = [part for text in texts for part in text.split("\n\n") if part[:1].isalpha() and len(part) > 80]

    def embedder(batch):
        embedded.extend(batch)
        return [bag_of_words(text, 384) for text in batch]

    def note():
        return "\n\n".join(f"## Part {part}\n\n" + "\n\n".join(chance.choices(paragraphs, k=3)) for part in range(3))

    with tempfile.TemporaryDirectory() as folder:
        for number in range(NOTES):
            write(folder, f"{number % 100}/{number}.md", note())
        vault = Vault(Path(folder, "notes"), Path(folder, "index"), embedder)
        start = time.perf_counter()
        report = vault.index()
        first = time.perf_counter() - start
        yield f"First index, {report.chunks:,} chunks", f"{first:.0f} s"
        yield "Index again with no change", f"{race({0: vault.index}, 3)[0] / first:.1%} of that"

        queries = [" ".join(paragraph.split()[:8]) for paragraph in chance.choices(paragraphs, k=100)]
        vectors = embedder(queries)
        with vault._store.locked() as catalog:
            collection = vault._store.vectors(catalog)._collection
        runs = {mode: lambda mode=mode: list(map(getattr(vault, mode), queries)) for mode in MODES}
        best = race({"bare": lambda: [collection.query([vector], n_results=5) for vector in vectors], **runs})
        yield "A bare Chroma query", f"{best['bare'] * 10:.1f} ms"
        for mode in runs:
            yield f"`{mode}`", f"{best[mode] / best['bare']:.1f}x that"

        counts = Counter()
        for number, text in enumerate(chance.choices(texts, k=300)):
            parts = text.split("\n\n")
            if places := [at for at, part in enumerate(parts) if part[:1].isalpha()]:
                vault.index_file(write(folder, f"edited{number}.md", text))
                parts[chance.choice(places)] += " One more sentence, added while revising."
                counts[vault.index_file(write(folder, f"edited{number}.md", "\n\n".join(parts))).embedded] += 1
        few = sum(counts[count] for count in range(3))
        yield "One-paragraph edits that embed at most two chunks", f"{few} of {counts.total()}; the worst {max(counts)}"


def main(texts, question_set):
    if question_set:
        table(
            f"Vault: evidence in five hits on {question_set.name}, %",
            ["Semantic", "Keyword", "Hybrid"],
            quality(question_set),
        )
    table(f"Vault: {NOTES:,} notes", ["", "Result"], costs(texts))
