"""Count how the installed Chunkana's chunks differ from those of a git commit: python -m benchmarks.compare FOLDER"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.common import load, table

Record = dict[str, Any]  # a chunk's metadata, with its lines, content and rendered texts
Difference = tuple[str, int, Any, Any]  # the kind, the offset in the text, the old value, the new

CUTS = "cuts"
MARGIN = 70

# Both versions run this. It imports from the folder that it is given, or else the installed package.
WORKER = """
import json, sys
sys.path[:0] = sys.argv[1:]
import chunkana

print("Chunking with", chunkana.__path__[0], file=sys.stderr)
options, texts = json.load(sys.stdin)
config = chunkana.ChunkConfig.from_dict(options)
for text in texts:
    chunks = chunkana.chunk_markdown(text, config)
    rows = zip(chunks, chunkana.render_with_context(chunks), chunkana.render_for_embedding(chunks))
    print(json.dumps([
        {**c.metadata, "lines": [c.start_line, c.end_line], "content": c.content, "context": context, "embed": embed}
        for c, context, embed in rows
    ]))
"""


def chunk_all(texts: list[str], options: dict[str, Any], *folder: str) -> list[list[Record]]:
    command, request = [sys.executable, "-c", WORKER, *folder], json.dumps([options, texts]).encode()
    output = subprocess.run(command, input=request, stdout=subprocess.PIPE, check=True).stdout
    return [json.loads(line) for line in output.splitlines()]


def chunk_at_commit(texts: list[str], options: dict[str, Any], commit: str) -> list[list[Record]]:
    with tempfile.TemporaryDirectory() as folder:
        command, repository = ["git", "archive", commit, "chunkana"], Path(__file__).parents[1]
        archive = subprocess.run(command, cwd=repository, stdout=subprocess.PIPE, check=True).stdout
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        return chunk_all(texts, options, folder)


def by_range(chunks: list[Record]) -> dict[tuple[int, int], Record]:
    return {(chunk["start_index"], chunk["end_index"]): chunk for chunk in chunks}


def differences(old_chunks: list[Record], new_chunks: list[Record]) -> Iterator[Difference]:
    """One for each old chunk whose range is gone, and one for each changed value of the others."""
    if new_chunks and not old_chunks:
        yield CUTS, 0, (0, 0), next(iter(by_range(new_chunks)))
    old, new = by_range(old_chunks), by_range(new_chunks)
    ignored = set() if old.keys() == new.keys() else {"chunk_index"}  # one more cut renumbers all that follow
    for (start, end), before in old.items():
        if after := new.get((start, end)):
            for key in sorted((before.keys() | after.keys()) - ignored):
                if before.get(key) != after.get(key):
                    yield key, start, before.get(key), after.get(key)
        else:
            yield CUTS, start, (start, end), next((span for span in new if span[1] > start), (start, start))


def excerpt(text: str, position: int) -> str:
    return repr(f"{text[max(0, position - MARGIN) : position]}✂{text[position : position + MARGIN]}")


def show(number: int, text: str, difference: Difference) -> None:
    kind, start, old, new = difference
    line = text.count("\n", 0, start) + 1
    print(f"\nDocument {number}, the chunk at line {line}")
    if kind == CUTS:
        edge = int(old[0] == new[0])
        print(f"  old {old}: {excerpt(text, old[edge])}\n  new {new}: {excerpt(text, new[edge])}")
    elif isinstance(old, str) and isinstance(new, str):
        same = next((index for index, letter in enumerate(old) if letter != new[index : index + 1]), len(old))
        print(f"  at:  {excerpt(text, start)}\n  old: {excerpt(old, same)}\n  new: {excerpt(new, same)}")
    else:
        print(f"  at:  {excerpt(text, start)}\n  old: {old!r}\n  new: {new!r}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.compare", description=__doc__)
    parser.add_argument("folder", type=Path, help="of Markdown files, or of JSON Lines with a `text` in each record")
    parser.add_argument("--commit", default="5676480", help="to compare with (default: %(default)s)")
    parser.add_argument("--size", type=int, help="max_chunk_size")
    parser.add_argument("--config", type=json.loads, default={}, metavar="JSON", help="other options")
    parser.add_argument("--show", metavar="KIND", help="print each document's first difference of this kind")
    args = parser.parse_args()

    texts = load(args.folder)
    options = args.config if args.size is None else {**args.config, "max_chunk_size": args.size}
    old, new = chunk_at_commit(texts, options, args.commit), chunk_all(texts, options)
    documents: Counter[str] = Counter()
    chunks: Counter[str] = Counter()
    for number, (text, old_chunks, new_chunks) in enumerate(zip(texts, old, new, strict=True)):
        found = list(differences(old_chunks, new_chunks))
        kinds = [difference[0] for difference in found]
        documents.update(set(kinds))
        chunks.update(kinds)
        if args.show in kinds:
            show(number, text, found[kinds.index(args.show)])

    title = f"{len(texts)} documents: {sum(map(len, old))} chunks at {args.commit}, {sum(map(len, new))} now"
    rows = [(kind, documents[kind], count) for kind, count in chunks.most_common()]
    table(title, ["Difference", "Documents", "Chunks"], rows or [("none", 0, 0)])


if __name__ == "__main__":
    main()
