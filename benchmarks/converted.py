"""Heading paths, furniture and speed on the output of PDF converters, with the PDFs' bookmarks as truth."""

import json
import re
import unicodedata
from bisect import bisect_right
from collections import Counter, defaultdict
from itertools import accumulate

from langchain_core.documents import Document

from benchmarks.common import json_lines, table
from chunkana import ChunkConfig, chunk_markdown, render_for_embedding
from chunkana_langchain import ChunkanaTextSplitter

SIZE = 1000
MARKUP = re.compile(r"\]\([^)\s]*\)|</?[a-z][^<>]*>")
NUMBER = re.compile(
    r"\W*(?:(?:chapter|section|part|appendix|chapitre|cap[ií]tulo|t[ií]tulo|art[ií]culo|глава|第)\s*)?"
    r"((?:\d+|(?:[ivx]+|[a-h]|one|two|three|four|five|six|seven|eight|nine|ten)\b)(?:\.\d+)*)\s*章?"
)


def load(folder):
    """With a copy of some in which every heading is at one level, as Docling, MinerU and LlamaParse write them."""
    documents = [record for path in sorted(folder.glob("*.jsonl")) for record in json_lines(path)]
    for document in [document for document in documents if document["converter"] == "pymupdf4llm"]:
        text = re.sub(r"(?m)^#{2,6} ", lambda marks: "#".ljust(len(marks[0])), document["text"])
        documents.append(document | {"text": text, "converter": "pymupdf4llm-flattened"})
    return documents


def text_of(document):
    return document["text"] if "text" in document else "\n\n".join(document["pages"])


def pieces_of(document, recovers):
    """Each chunk's start, path and text to embed. Small sections stay apart, as a joined one has its parent's path."""
    options = {"min_chunk_size": 0, "recover_structure": recovers}
    if "text" in document:
        chunks = chunk_markdown(document["text"], ChunkConfig(SIZE, **options))
        return [
            (chunk.metadata["start_index"], chunk.metadata["header_path_list"], embedded)
            for chunk, embedded in zip(chunks, render_for_embedding(chunks), strict=True)
        ]
    starts = [0, *accumulate(len(page) + 2 for page in document["pages"])]
    pages = [Document(page, metadata={"page": number}) for number, page in enumerate(document["pages"])]
    chunks = ChunkanaTextSplitter(SIZE, clean_text=True, **options).split_documents(pages)
    return [
        (starts[at["page"]] + at["start_index"], json.loads(at["header_path_list"]), text)
        for at, text in ((chunk.metadata, chunk.page_content) for chunk in chunks)
    ]


def folded(text):
    return unicodedata.normalize("NFKC", MARKUP.sub("", text)).casefold()


def letters(text):
    """Converters differ in markup, case, ligatures and even spaces."""
    return re.sub(r"[\W_]+", "", folded(text))


def number_and_words(title):
    title = re.sub(r"[*_`#]", "", folded(title))
    found = NUMBER.match(title)
    return (found[1], letters(title[found.end() :])) if found else ("", letters(title))


def same_title(found, true):
    """A bookmark may lack the printed number, and a heading may have lost its second line."""
    (number, words), (true_number, true_words) = number_and_words(found), number_and_words(true)
    if number and number == true_number and (true_words.startswith(words) or not true_words):
        return True
    is_start = len(words) >= 20 and true_words.startswith(words)
    return bool(words) and (letters(true) in (words, letters(found)) or words == true_words or is_start)


def is_right(path, true, titles):
    """`path` is `true`, with at most one title above it and any headings below it, none of them in the outline."""
    for top in (0, 1):
        extra = [*path[:top], *path[top + len(true) :]]
        is_there = len(path) >= top + len(true) and all(map(same_title, path[top:], true))
        if is_there and not any(same_title(heading, title) for heading in extra for title in titles):
            return True
    return False


def score_paths(document, pieces):
    outline, tally, paths, stack = document["outline"], Counter(), [], []
    offsets, titles = [entry["offset"] for entry in outline], [entry["title"] for entry in outline]
    for entry in outline:
        stack = [*(parent for parent in stack if parent["level"] < entry["level"]), entry]
        paths.append([parent["title"] for parent in stack])
    for start, path, _ in pieces:
        first = last = bisect_right(offsets, start) - 1
        if first >= 0 and not any(low <= start < high for low, high in document.get("unscored", ())):
            while last + 1 < len(outline) and outline[last].get("bare"):  # stacked headings travel together
                last += 1
            tally.update(chunks=1, right=any(is_right(path, true, titles) for true in paths[first : last + 1]))
    return tally


def score_lines(document, pieces):
    embedded = [letters(line) for *_, text in pieces for line in text.splitlines()]
    before, after, kept = Counter(map(letters, text_of(document).splitlines())), Counter(embedded), "".join(embedded)
    furniture = Counter(map(letters, document["furniture"]))
    body = [line for line in before if len(line) >= 20 and line not in furniture]
    return Counter(
        furniture=furniture.total(),
        leaked=sum(min(count, max(0, count - before[line] + after[line])) for line, count in furniture.items()),
        body=len(body),
        lost=sum(line[:20] not in kept and line[-20:] not in kept for line in body),
    )


def row(name, tally):
    shares = (("right", "chunks"), ("leaked", "furniture"), ("lost", "body"))
    return [
        name,
        tally["documents"],
        *(f"{tally[a] / tally[b]:.1%} of {tally[b]}" if tally[b] else "" for a, b in shares),
    ]


def main(folder):
    totals = defaultdict(Counter)
    for document in load(folder):
        for recovers, names in ((True, (document["converter"], "All")), (False, ("All, without recovery",))):
            pieces = pieces_of(document, recovers)
            for name in names:
                totals[name].update(score_paths(document, pieces) + score_lines(document, pieces), documents=1)
    rows = [row(name, totals[name]) for name in sorted(totals, key=lambda name: (name.startswith("All"), name))]
    table("Converted PDFs", ["Converter", "Documents", "Path right", "Furniture embedded", "Body lines lost"], rows)
