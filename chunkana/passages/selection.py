"""Filling the budget with the pieces that are worth most."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from chunkana._outline.headings import ROOT, path_text
from chunkana._read.tokens import measure_for
from chunkana.config import ChunkConfig
from chunkana.errors import ConfigValidationError
from chunkana.passages.hits import Excerpt, Hit
from chunkana.passages.pieces import Piece, announces, pieces_of
from chunkana.passages.scoring import score
from chunkana.passages.writing import GAP, Passage, heading_line, write

_MOST_MISSES = 20  # pieces that don't fit
_CHARACTERS_IN_TOKEN = 2  # few, so that a piece fits in any script


def select_passages(
    query: str,
    hits: Iterable[Hit | str],
    budget: int = 4000,
    *,
    tokenizer: str | None = None,
    length_function: Callable[[str], int] | None = None,
) -> list[Passage]:
    """The parts of ranked hits that answer a query, as one passage for each source, best first.

    All their text together is within `budget`: in characters, or in the tokens of `tokenizer` or `length_function`.
    """
    measure = _measure_of(budget, tokenizer, length_function)
    if not isinstance(query, str):
        raise TypeError(f"query must be a str, not {type(query).__name__}")
    longest = max(1, budget * 9 // 10 if measure is len else budget * _CHARACTERS_IN_TOKEN)
    sources = [pieces for excerpts in _by_source(hits) if (pieces := pieces_of(excerpts, longest))]
    if not sources:
        return []
    score(query, sources)
    selection = _Selection(sources, budget, measure)
    selection.fill()
    return selection.passages()


def _measure_of(
    budget: int, tokenizer: str | None, length_function: Callable[[str], int] | None
) -> Callable[[str], int]:
    """Check the options, and give the function that counts the budget's unit."""
    if type(budget) is not int or budget < 1:
        raise ConfigValidationError(f"budget must be an integer of at least 1, not {budget!r}")
    if tokenizer is None and length_function is None:
        return len
    return measure_for(ChunkConfig(tokenizer=tokenizer, length_function=length_function))


def _by_source(hits: Iterable[Hit | str]) -> list[list[Excerpt]]:
    sources: dict[str, dict[tuple[int, str], Excerpt]] = {}
    for rank, hit in enumerate(hits):
        if not isinstance(hit, Hit | str):
            raise TypeError(f"a hit must be a string or Hit(text, metadata), not {type(hit).__name__}")
        excerpt = Excerpt(Hit(hit) if isinstance(hit, str) else hit, rank)
        sources.setdefault(excerpt.source, {}).setdefault((excerpt.start, excerpt.text), excerpt)
    return [list(excerpts.values()) for excerpts in sources.values()]


class _Shared(NamedTuple):
    """What pieces pay for once between them: a source, a heading, or the head of a block."""

    source: str
    path: str
    text: str


class _Selection:
    def __init__(self, sources: list[list[Piece]], budget: int, measure: Callable[[str], int]) -> None:
        self.sources = {source[0].excerpt.source: source for source in sources}
        self.budget = budget
        self.measure = measure
        self.fixed = measure("")  # a model's special tokens
        self.room = budget
        self.bundles: list[list[Piece]] = []  # in the order in which they were taken
        self.taken: set[Piece] = set()
        self.paid: set[_Shared] = set()

    def fill(self) -> None:
        pieces = [piece for source in self.sources.values() for piece in source]
        best_rank = min(piece.excerpt.rank for piece in pieces)
        top_hit = [piece for piece in pieces if piece.excerpt.rank == best_rank]
        by_value = sorted(pieces, key=lambda piece: -piece.value)
        if 2 * self.measure(top_hit[0].excerpt.text) <= self.budget:
            self._take_top_hit(top_hit)
        has_matches, misses = any(piece.has_query_word for piece in pieces), 0
        for piece in by_value:
            if piece not in self.taken and not (has_matches and self._is_stray(piece)):
                if misses and not (piece.has_query_word or self._adjoins(piece)):  # scraps only distract
                    continue
                misses += not self._take_with_needs(piece)
                if misses > (_MOST_MISSES if has_matches else 0):
                    break
        if not self.taken:
            self._take_anything([piece for piece in by_value if not announces(piece)] or by_value)

    def _take_anything(self, pieces: list[Piece]) -> None:
        """No piece fits with all that it needs. It goes alone, if need be without headings or a table's header."""
        for piece in pieces[:_MOST_MISSES]:
            if not self._take([piece], self.room) and not self.taken:
                piece.heading, piece.head = ROOT, "" if piece.is_row else piece.head
                self._take([piece], self.room)

    def _take_top_hit(self, pieces: list[Piece]) -> None:
        """Whole, since the store may know what the query's words don't show."""
        if not self._take(self._with_needs(pieces, True), self.budget * 3 // 4):
            self._take(pieces, self.room)

    def _adjoins(self, piece: Piece) -> bool:
        return GAP not in self._gap_before(piece, set())

    def _is_stray(self, piece: Piece) -> bool:
        """A row that only stands near an answer, or a sentence whose list is in no hit."""
        if announces(piece):
            return not piece.has_query_word and not any(need.index > piece.index for need in piece.needs)
        return piece.is_row and not piece.has_query_word and _keys(piece)[-1] not in self.paid

    def _take_with_needs(self, piece: Piece) -> bool:
        """Half a list of steps misleads, so part of one is taken only if all of it could never fit."""
        whole = self._with_needs([piece], True)
        if self._take(whole, self.room):
            return True
        steps = sum(len(step.text) for step in whole if step.steps)
        is_among_best = len(self.bundles) < 2  # nothing but the top hit is ahead of it, so a part is better than none
        if steps and (self.measure is not len or steps > self.budget // 2 or is_among_best):
            return self._take(self._with_needs([piece], False), self.room)
        return is_among_best and not announces(piece) and self._take([piece], self.room)

    def _with_needs(self, pieces: list[Piece], with_steps: bool) -> list[Piece]:
        found, lists = dict.fromkeys(pieces), set()
        waiting = list(pieces)
        for piece in waiting:
            more = list(piece.needs)
            if with_steps and piece.steps and id(piece.steps) not in lists:
                lists.add(id(piece.steps))
                more += piece.steps
            for need in more:
                if need not in found and need not in self.taken:
                    found[need] = None
                    waiting.append(need)
        return waiting

    def _take(self, bundle: list[Piece], room: int) -> bool:
        keys: set[_Shared] = set()
        added: list[str] = []
        members = set(bundle)
        for piece in bundle:
            for key in _keys(piece):
                if key not in self.paid and key not in keys:
                    keys.add(key)
                    added.append(key.text)
            added += self._gap_before(piece, members), piece.text, piece.tail
        opens_passage = any(not key.path and not key.text for key in keys)  # only then are special tokens added
        cost = self.measure("".join(added)) - (0 if opens_passage else self.fixed)
        if cost > room:
            return False
        self.room -= cost
        self.paid |= keys
        self.taken |= members
        self.bundles.append(bundle)
        return True

    def _gap_before(self, piece: Piece, bundle: set[Piece]) -> str:
        source = self.sources[piece.excerpt.source]
        before, after = source[piece.index - 1], source[(piece.index + 1) % len(source)]
        if piece.gap is not None and (before in self.taken or before in bundle):
            return piece.gap
        return after.gap if after.gap is not None and after in self.taken else f"\n{GAP}\n"

    def passages(self) -> list[Passage]:
        """The costs were estimates, so the last pieces go again until the written text fits."""
        while True:
            chosen: dict[str, list[Piece]] = {}
            for piece in (piece for bundle in self.bundles for piece in bundle):
                chosen.setdefault(piece.excerpt.source, []).append(piece)
            passages = [write(sorted(pieces, key=lambda piece: piece.index)) for pieces in chosen.values()]
            if sum(self.measure(passage.text) for passage in passages) <= self.budget:
                return passages
            last = self.bundles.pop()
            if not self.bundles and len(last) > 1:
                self.bundles.append(last[:-1])


def _keys(piece: Piece) -> list[_Shared]:
    source = piece.excerpt.source
    keys = [_Shared(source, "", "")]
    keys += [
        _Shared(source, path_text(above.path()), heading_line(above) + "\n\n") for above in piece.heading.lineage()
    ]
    return [*keys, _Shared(source, path_text(piece.heading.path()), piece.head + "\n")] if piece.head else keys
