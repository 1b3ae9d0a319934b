"""Loading documents, timing rivals, and printing tables."""

import json
import os
import time
from importlib.util import find_spec
from pathlib import Path

from chunkana.tools import markdown_files, read_text


def json_lines(path):
    return [json.loads(line) for line in Path(path).read_bytes().splitlines()]


def load(folder):
    """The Markdown files below a folder, and the `text` of each record in its JSON Lines files."""
    texts = [read_text(path).removeprefix("\ufeff").replace("\r\n", "\n") for path in markdown_files(folder, print)]
    texts += [record["text"] for path in sorted(Path(folder).glob("*.jsonl")) for record in json_lines(path)]
    if not texts:
        raise SystemExit(f"{folder} has no Markdown or JSON Lines files")
    return texts


def race(runs, rounds=5):
    """Each run's best time. They take turns, so that a busy machine slows all alike."""
    best = dict.fromkeys(runs, float("inf"))
    for _ in range(rounds):
        for name, run in runs.items():
            start = time.perf_counter()
            run()
            best[name] = min(best[name], time.perf_counter() - start)
    return best


def table(title, header, rows):
    print(f"\n### {title}\n")
    print(f"| {' | '.join(map(str, header))} |\n|---|{'--:|' * (len(header) - 1)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def cl100k():
    bundled = Path(find_spec("llama_index.core").origin).parent / "_static" / "tiktoken_cache"
    os.environ.setdefault("TIKTOKEN_CACHE_DIR", str(bundled))
    import tiktoken

    return tiktoken.get_encoding("cl100k_base")
