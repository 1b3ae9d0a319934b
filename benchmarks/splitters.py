"""Chunkana and its peers behind one call: SPLITTERS[name](size)(text) -> list[Piece].

`size` is in characters. Each peer is set up as its own documentation recommends, without overlap.
"""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple


class Piece(NamedTuple):
    text: str
    indexed: str  # what a retriever is given for this piece


Split = Callable[[str], list[Piece]]


def _plain(split: Callable[[str], list[str]]) -> Split:
    return lambda text: [Piece(part, part) for part in split(text)]


def chunkana(size: int) -> Split:
    from chunkana import ChunkConfig, MarkdownChunker

    chunker = MarkdownChunker(ChunkConfig(max_chunk_size=size))
    return _plain(lambda text: [chunk.content for chunk in chunker.chunk(text)])


def chunkana_langchain(size: int) -> Split:
    from chunkana_langchain import ChunkanaTextSplitter

    splitter = ChunkanaTextSplitter(chunk_size=size)
    return lambda text: [
        Piece(text[d.metadata["start_index"] : d.metadata["end_index"]], d.page_content)
        for d in splitter.create_documents([text])
    ]


def langchain_trail(size: int) -> Split:
    """As a careful user sets it up: the headings that a piece doesn't show go in front of it."""
    from langchain_text_splitters import MarkdownHeaderTextSplitter, RecursiveCharacterTextSplitter

    by_heading = MarkdownHeaderTextSplitter([("#" * n, f"h{n}") for n in range(1, 7)], strip_headers=False)
    by_size = RecursiveCharacterTextSplitter(chunk_size=size, chunk_overlap=0)

    def piece(text: str, titles: Iterable[str]) -> Piece:
        trail = re.sub(r"<a name[^>]*></a>", "", " > ".join(title for title in titles if f"# {title}" not in text))
        return Piece(text, f"{trail}\n\n{text}" if trail else text)

    return lambda text: [
        piece(d.page_content, d.metadata.values()) for d in by_size.split_documents(by_heading.split_text(text))
    ]


def langchain_markdown(size: int) -> Split:
    from langchain_text_splitters import MarkdownTextSplitter

    return _plain(MarkdownTextSplitter(chunk_size=size, chunk_overlap=0).split_text)


def langchain_headers(size: int) -> Split:
    from langchain_text_splitters import MarkdownHeaderTextSplitter, RecursiveCharacterTextSplitter

    by_heading = MarkdownHeaderTextSplitter([("#" * n, f"h{n}") for n in range(1, 7)], strip_headers=False)
    by_size = RecursiveCharacterTextSplitter(chunk_size=size, chunk_overlap=0)
    return _plain(lambda text: [d.page_content for d in by_size.split_documents(by_heading.split_text(text))])


def llamaindex_markdown(size: int) -> Split:
    """MarkdownNodeParser has no size limit. Its nodes are embedded with their header path."""
    from llama_index.core import Document
    from llama_index.core.node_parser import MarkdownNodeParser
    from llama_index.core.schema import MetadataMode

    parser = MarkdownNodeParser()
    return lambda text: [
        Piece(node.text, node.get_content(MetadataMode.EMBED))
        for node in parser.get_nodes_from_documents([Document(text=text)])
    ]


def text_splitter(size: int) -> Split:
    from semantic_text_splitter import MarkdownSplitter

    return _plain(MarkdownSplitter(size).chunks)


def chonkie(size: int) -> Split:
    from chonkie import RecursiveChunker, RecursiveLevel, RecursiveRules

    rules = RecursiveRules(
        [
            RecursiveLevel(["\n" + "#" * n + " " for n in range(1, 7)], include_delim="next"),
            RecursiveLevel(["\n\n"]),
            RecursiveLevel(["\n"]),
            RecursiveLevel([". ", "! ", "? "]),
            RecursiveLevel(whitespace=True),
            RecursiveLevel(),
        ]
    )
    chunker = RecursiveChunker("character", chunk_size=size, rules=rules)
    return _plain(lambda text: [chunk.text for chunk in chunker.chunk(text)])


def semchunk(size: int) -> Split:
    from semchunk import chunkerify

    return _plain(chunkerify(len, size, memoize=False))


PEERS = {
    "langchain-markdown": langchain_markdown,
    "langchain-headers": langchain_headers,
    "llamaindex-markdown": llamaindex_markdown,
    "text-splitter": text_splitter,
    "chonkie": chonkie,
    "semchunk": semchunk,
}
SPLITTERS = {
    "chunkana": chunkana,
    "chunkana-langchain": chunkana_langchain,
    "langchain-trail": langchain_trail,
    **PEERS,
}
