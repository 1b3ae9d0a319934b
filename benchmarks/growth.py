"""How time and memory grow on hostile documents when the input grows tenfold, under a memory cap."""

import multiprocessing
import resource
import time
import tracemalloc
from operator import itemgetter

from benchmarks.common import table
from chunkana import ChunkConfig
from tests import hostile

SMALL, LARGE = 10_000, 100_000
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


def measure():
    resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
    rows = []
    for (name, small), (_, large) in zip(hostile.documents(SMALL), hostile.documents(LARGE), strict=True):
        slow, fast = seconds(large, 1), seconds(small, 2)
        if slow > 12 * fast:  # it may have been a busy moment
            slow = min(slow, seconds(large, 3))
        rows.append((slow / fast, peak_bytes(large) / peak_bytes(small), slow, name))
    return rows


def main():
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        found = pool.apply(measure)
    rows = []
    for column, label in enumerate(("Growth of time", "Growth of memory", "Seconds at the larger size")):
        found.sort(key=itemgetter(column))
        name = found[-1][3].replace("|", "\\|")
        rows.append([label, f"{found[len(found) // 2][column]:.2f}", f"{found[-1][column]:.2f}", f"`` {name} ``"])
    table(f"{len(found)} hostile documents, {SMALL:,} to {LARGE:,} characters", ["", "Median", "Worst", "In"], rows)
