"""Ranking a vault's chunks by words, by meaning, or by both."""

from collections.abc import Collection
from typing import Any

from chunkana.errors import require
from chunkana_vault.catalog import Catalog
from chunkana_vault.store import Store

Ranking = list[tuple[str, int, float]]  # source, chunk, score

FUSION_DEPTH = 20
# The usual 60 lets a chunk that both searches rank tenth beat one that either ranks first, and finds less.
_FUSION_DAMPING = 2
_FUSION_WEIGHTS = 1.5, 1  # keywords, meaning: with a small model, keywords are right more often


def by_words(catalog: Catalog, query: str, count: int, sources: Collection[str] | None) -> Ranking:
    return with_named_first(catalog, query, catalog.search(query, count, sources), sources)


def with_named_first(catalog: Catalog, query: str, ranking: Ranking, sources: Collection[str] | None) -> Ranking:
    """Someone who types a note's name or alias wants that note, however often others mention it."""
    named = [source for source in catalog.notes_named(query) if sources is None or source in sources]
    best = ranking[0][2] if ranking else 1.0
    return [(source, 0, best) for source in named] + [found for found in ranking if found[1] or found[0] not in named]


def by_meaning(store: Store, catalog: Catalog, vector: Any, count: int, sources: Collection[str] | None) -> Ranking:
    """Among chosen notes, the vectors are compared directly, which a filtered graph search can't do exactly."""
    if sources is None:
        nearest = store.nearest(catalog, vector, count)
        return [
            (source, chunk, score) for source, digest, score in nearest for chunk in catalog.chunks_with(source, digest)
        ]
    numpy, stored = require("numpy", "vault"), catalog.vectors_in(sources)
    matrix = numpy.frombuffer(b"".join(data for _, _, data in stored), "<f4").reshape(len(stored), len(vector))
    scores = matrix @ vector / numpy.maximum(numpy.linalg.norm(matrix, axis=1), 1e-12)
    return [(stored[at][0], stored[at][1], float(scores[at])) for at in numpy.argsort(-scores, kind="stable")[:count]]


def fused(words: Ranking, meaning: Ranking) -> Ranking:
    scores: dict[tuple[str, int], float] = {}
    for ranking, weight in zip((words, meaning), _FUSION_WEIGHTS, strict=True):
        for rank, (source, chunk, _) in enumerate(ranking, 1):
            scores[source, chunk] = scores.get((source, chunk), 0) + weight / (_FUSION_DAMPING + rank)
    return sorted(((*place, score) for place, score in scores.items()), key=lambda found: -found[2])
