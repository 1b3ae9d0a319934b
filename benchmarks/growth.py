"""How time and memory grow on hostile documents when the input grows tenfold, under a memory cap."""

import resource
import time
import tracemalloc

from chunkana import ChunkConfig
from tests import hostile

SMALL, LARGE = 20_000, 200_000
CONFIGS = [ChunkConfig(1000), ChunkConfig(1000, preserve_atomic_blocks=False, latex_display_only=False)]


def seconds(text, rounds):
    best = float("inf")
    for _ in range(rounds):
        start = time.process_time()
        for config in CONFIGS:
            hostile.exercise(text, config)
        best = min(best, time.process_time() - start)
    return best


def peak_bytes(text):
    tracemalloc.start()
    hostile.exercise(text, CONFIGS[1])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def main():
    resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
    rows = []
    for (name, small), (_, large) in zip(hostile.documents(SMALL), hostile.documents(LARGE), strict=True):
        slow, growth = seconds(large, 1), 0
        for _ in range(3):  # a busy machine can only make a ratio look worse, so a bad one is timed again
            if (growth := slow / seconds(small, 2)) < 12:
                break
            slow = min(slow, seconds(large, 1))
        rows.append((growth, peak_bytes(large) / peak_bytes(small), slow, name))
    print(f"{len(rows)} documents, from {SMALL:,} to {LARGE:,} characters\n")
    print("| | Median | Worst | Worst document |\n|---|--:|--:|---|")
    for column, label in enumerate(("Time, times", "Memory, times", "Seconds at the larger size")):
        rows.sort(key=lambda row: row[column])
        name = rows[-1][3].replace("|", "\\|")
        print(f"| {label} | {rows[len(rows) // 2][column]:.2f} | {rows[-1][column]:.2f} | `{name}` |")


if __name__ == "__main__":
    main()
