"""Speed as a ratio to a peer's in the same run; above 1, Chunkana is faster. No cache outlives a round."""

import io
import subprocess
import sys
import tempfile
from pathlib import Path

from chonkie import RecursiveChunker
from langchain_text_splitters import MarkdownTextSplitter
from llama_index.core import Document
from llama_index.core.node_parser import MarkdownNodeParser
from semantic_text_splitter import MarkdownSplitter

import chunkana
from benchmarks.common import cl100k, race, table
from benchmarks.splitters import langchain_headers
from chunkana import ChunkConfig, MarkdownChunker
from chunkana_langchain import ChunkanaTextSplitter
from chunkana_llamaindex import ChunkanaNodeParser

SIZE, TOKENS = 1500, 400
CONFIG = ChunkConfig(SIZE)
CHUNKER = MarkdownChunker(CONFIG)


def inputs(texts):
    """The corpus, and made-up text of the shapes that it has little of."""
    note = "# Monday\n\nCalled the ferry office about the winter timetable. They will send it by post.\n\n## To do\n\n"
    note += "- Oil the hinges of the north gate\n- Ask the baker about Friday\n- Return the atlas\n\n"
    note += "The archivist thinks that the old tide tables are in the loft, behind the harbour accounts and maps.\n"
    chinese = "清晨的渡口还没有多少客人，船夫正在整理绳索。对岸的集市今天几点开门？" * 8 + "\n\n"
    rows = "| Lock | Rise | Keeper |\n|---|---|---|\n" + "| Upper canal lock | 149 cm | the second crew |\n" * 12
    items = "- Check the valves at dawn\n  - Note the pressure in the log\n  - Sweep the yard\n" * 30
    corpus = "\n\n".join(texts)
    return {
        "corpus": texts,
        "300-character notes": [note] * 3000,
        "CJK": [f"## 渡口\n\n{chinese * 9}" * 4] * 100,
        "tables": [f"## Locks\n\nBy reach:\n\n{rows}\n" * 15] * 100,
        "lists": [f"## Rounds\n\nEvery day:\n\n{items}\n" * 4] * 100,
        **{f"one {mb} MB document": [(corpus * (1 + mb * 10**6 // len(corpus)))[: mb * 10**6]] for mb in (5, 50)},
    }


def each(function, texts):
    return lambda: list(map(function, texts))


def chunk_and_read(text):
    chunks = CHUNKER.chunk(text)
    return chunks, [chunk.metadata for chunk in chunks]


def core(texts, converted):
    blind = MarkdownTextSplitter(chunk_size=SIZE, chunk_overlap=0)
    for name, sample in (inputs(texts) | ({"converted PDFs": converted} if converted else {})).items():
        runs = {
            "ours": each(CHUNKER.chunk, sample),
            "read": each(chunk_and_read, sample),
            "rust": each(MarkdownSplitter(SIZE).chunk_indices, sample),
            "blind": each(blind.split_text, sample),
            "headers": each(langchain_headers(SIZE), sample),
        }
        if len(sample[0]) > 10**7:
            del runs["rust"]  # its time grows with the square of a document's size: this one takes it minutes
        best = race(runs, 2 if len(sample) == 1 else 7)
        pairs = ("rust", "ours"), ("rust", "read"), ("blind", "ours"), ("headers", "ours"), ("headers", "read")
        ratios = (f"{best[peer] / best[ours]:.2f}x" if peer in best else "not run" for peer, ours in pairs)
        yield name, f"{sum(map(len, sample)) / best['ours'] / 1e6:.0f}", *ratios


def interfaces(texts):
    """Every function and renderer, with the chunking that it needs, against text-splitter."""
    calls = {
        name: lambda text, name=name: getattr(chunkana, name)(text, CONFIG)
        for name in (
            "chunk_markdown",
            "analyze_markdown",
            "chunk_with_analysis",
            "chunk_with_metrics",
            "chunk_hierarchical",
        )
    }
    calls["chunk_stream"] = lambda text: list(chunkana.chunk_stream(io.StringIO(text), CONFIG))
    calls["chunk_batch"] = lambda text: chunkana.chunk_batch(["id"], [text], CONFIG)
    for name in (name for name in chunkana.__all__ if name.startswith("render_")):
        calls[name] = lambda text, name=name: getattr(chunkana, name)(chunkana.chunk_markdown(text, CONFIG))
    calls["peer"] = MarkdownSplitter(SIZE).chunk_indices
    samples = list(inputs(texts).values())[:-2]
    times = [race({name: each(call, sample) for name, call in calls.items()}, 3) for sample in samples]
    return ([f"`{name}`", *(f"{best['peer'] / best[name]:.2f}x" for best in times)] for name in calls if name != "peer")


def tokens(texts):
    encoding, texts, measured = cl100k(), texts[::3], []

    def count(text):
        return len(encoding.encode_ordinary(text))

    runs = {
        "ours": MarkdownChunker(ChunkConfig(TOKENS, length_function=count)).chunk,
        "langchain-markdown": MarkdownTextSplitter(
            chunk_size=TOKENS, chunk_overlap=0, length_function=count
        ).split_text,
        "text-splitter": MarkdownSplitter.from_tiktoken_model("gpt-4", TOKENS).chunks,
        "chonkie": RecursiveChunker(encoding, chunk_size=TOKENS).chunk,
    }
    best = race({name: each(run, texts) for name, run in runs.items()}, 7)
    counting = MarkdownChunker(
        ChunkConfig(TOKENS, length_function=lambda text: measured.append(len(text)) or count(text))
    )
    each(counting.chunk, texts)()
    ours = best.pop("ours")
    return [[f"{sum(measured) / sum(map(len, texts)):.2f}", *(f"{peer / ours:.2f}x" for peer in best.values())]]


def adapters(texts):
    def parse(parser, sample):
        return lambda: parser.get_nodes_from_documents([Document(text=text) for text in sample])

    splitter, parser = ChunkanaTextSplitter(SIZE), ChunkanaNodeParser(chunk_size=SIZE)
    pairs = {
        "LangChain": lambda sample: (lambda: splitter.create_documents(sample), each(langchain_headers(SIZE), sample)),
        "LlamaIndex": lambda sample: (parse(parser, sample), parse(MarkdownNodeParser(), sample)),
    }
    samples, typical = list(inputs(texts).values())[:-2], sorted(texts, key=len)[len(texts) // 2]
    for name, pair in pairs.items():
        row = [name]
        for sample in samples:
            best = race(dict(zip(("ours", "peer"), pair(sample), strict=True)))
            row.append(f"{best['peer'] / best['ours']:.2f}x")
        for count in (1, 100, 10_000):
            run = pair([f"{typical}\n\n{number}" for number in range(count)])[0]
            row.append(f"{race({0: run}, 2 if count > 100 else 9)[0] / len(run()) * 1e6:.0f}")
        yield row


def command(texts):
    def run(*arguments):
        return lambda: subprocess.run([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL, check=True)

    with tempfile.TemporaryDirectory() as folder:
        copies = 1 + 80_000_000 // sum(map(len, texts))
        for number, text in enumerate(texts * copies):
            Path(folder, f"{number}.md").write_text(text, encoding="utf-8")
        jsonl = "-m", "chunkana", folder, "--size", SIZE, "--format=jsonl"
        start = race({"python": run("-c", "pass"), "ours": run("-m", "chunkana", Path(folder, "0.md"))}, 9)
        jobs = race({1: run(*jsonl), 2: run(*jsonl, "--jobs=2")}, 3)
    return [
        [
            f"{start['python'] * 1e3:.0f} ms",
            f"{start['ours'] * 1e3:.0f} ms",
            f"{jobs[1]:.1f} s",
            f"{jobs[1] / jobs[2]:.2f}x",
        ]
    ]


def main(texts, converted):
    shapes = ["corpus", "notes", "CJK", "tables", "lists"]
    table(
        "Characters",
        [
            "Input",
            "M chars/s",
            "text-splitter",
            "text-splitter, read",
            "langchain-markdown",
            "langchain-headers",
            "langchain-headers, read",
        ],
        core(texts, converted),
    )
    table("Tokens", ["Passes over the text", "langchain-markdown", "text-splitter", "chonkie"], tokens(texts))
    table("Adapters", ["Adapter", *shapes, "µs a chunk, 1 document", "100", "10,000"], adapters(texts))
    table("Interfaces", ["Against text-splitter", *shapes], interfaces(texts))
    table("The command", ["Bare Python", "One file", "80 MB folder", "With `--jobs 2`"], command(texts))
