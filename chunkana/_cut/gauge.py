"""Measuring ranges of a document, together with what goes in front of them."""

from typing import Final

from chunkana._cut.context import Context
from chunkana._cut.plan import Plan
from chunkana._native import mypyc_attr
from chunkana._scan.document import Document
from chunkana._scan.links import has_data_uri

AIM: Final = 0.92  # of a limit in tokens, since a chunk that comes out too large has to be measured twice
DOUBT: Final = 1.5  # a block estimated at up to this many limits may yet fit
_LEEWAY: Final = 1.03
_SAMPLE_STEP: Final = 3  # characters
_MOST_REMEMBERED: Final = 64


@mypyc_attr(acyclic=True, free_list_len=1)
class Front:
    """What goes in front of a chunk: the caller's reserved text, and one form of the context."""

    def __init__(self, text: str, size: int, context: Context | None) -> None:
        self.text = text
        self.size = size
        self.context = context  # only if it is shortened


@mypyc_attr(acyclic=True, free_list_len=1)
class Gauge:
    def __init__(self, document: Document, plan: Plan, least: str) -> None:
        """`least` is what goes in front of every chunk, however little room there is."""
        self.document = document
        self.scale = plan.options.scale
        self.limit = plan.limit
        self.longest = plan.longest_chunk()
        self.ratio = 1.0 if self.scale.counts_characters else 0.0  # characters per unit in the last chunk
        self.bias = 1.0  # the last size that was measured in this section, over its guess
        # The last range that was guessed and the last that was measured are often asked for again.
        self._guessed = self._measured = (0, 0)
        self._guess = 0.0
        self._measured_front = ""
        self._measured_size = 0
        self._sizes: dict[str, int] = {}  # of fronts, which recur
        self._too_large: dict[tuple[int, int, bool], float] = {}  # units, with their ratios
        self.least = Front(least, self.size_of(least), None)
        self.front = self.least

    def size_of(self, text: str) -> int:
        if self.scale.counts_characters or not text:
            return len(text) + self.scale.fixed
        size = self._sizes.get(text)
        if size is None:
            if len(self._sizes) >= _MOST_REMEMBERED:
                self._sizes.clear()
            size = self._sizes[text] = self.scale.size(text)
        return size

    def size(self, front: str, start: int, end: int) -> int:
        if self.scale.counts_characters:
            return len(front) + end - start
        if start == end:
            return self.size_of(front)
        if self._measured[0] != start or self._measured[1] != end or self._measured_front != front:
            self._measured, self._measured_front = (start, end), front
            self._measured_size = self.scale.size(front + self.document.text[start:end])
        return self._measured_size

    def guess(self, start: int, end: int) -> float:
        """A range's size by the classes of its characters, which costs a small part of measuring it."""
        if self._guessed[0] != start or self._guessed[1] != end:
            sample = self.document.view[start:end:_SAMPLE_STEP]
            self._guessed = (start, end)
            self._guess = self.scale.guess_size(sample) * float(end - start) / float(len(sample))
        return self._guess

    def foresees_excess(self, start: int, end: int) -> bool:
        """Whether a range is so likely to be too large that it is not worth measuring."""
        is_over = self.guess(start, end) * self.bias > _LEEWAY * float(self.limit - self.front.size)
        # A file's data is one token to some tokenizers, and hundreds to others.
        return is_over and not has_data_uri(self.document.view, start, end)

    def start_chunk(self) -> None:
        """Forget all ranges, since a stream may have moved them."""
        self._guessed = self._measured = (0, 0)
        if self._too_large:
            self._too_large.clear()

    def densest_ratio(self) -> float:
        """The lowest ratio among the units that turned out too large for this chunk, or 0."""
        return min(self._too_large.values()) if self._too_large else 0.0

    def size_if_too_large(self, start: int, end: int) -> int:
        """An estimate for a range that ends with an atomic block which proved too large, or else 0."""
        for (_, stop, is_atomic), ratio in self._too_large.items():
            if is_atomic and stop == end:
                return max(self.limit + 1, int((end - start) / ratio))
        return 0

    def fits(self, start: int, end: int, is_atomic: bool) -> bool:
        """Measure a unit, unless it is plainly too long. An atomic one may push its context out."""
        front = self.least if is_atomic else self.front
        likely = start + max(1, int((self.limit - front.size) * self.ratio / AIM**2))
        if self.scale.counts_characters:
            return front.size + end - start <= self.limit
        if end - start > self.longest or (end > likely and not is_atomic) or (start, end, is_atomic) in self._too_large:
            return False
        if not is_atomic and self.foresees_excess(start, end):
            return False
        # If the start of a long block is too large already, the rest need not be measured.
        for stop in [likely, end] if end - start > DOUBT * (likely - start) else [end]:
            size = self.size(front.text, start, stop)
            if size > self.limit:
                self._too_large[start, end, is_atomic] = (stop - start) / max(1, size - front.size)
                return False
        return True


@mypyc_attr(acyclic=True, free_list_len=1)
class Room:
    """The limit and minimum in characters. With a gauge they are estimates, and it is the judge."""

    def __init__(self, limit: int, minimum: int, largest: int, gauge: Gauge | None) -> None:
        self.limit = limit
        self.minimum = minimum
        self.largest = largest  # a unit of up to this size may fit
        self.gauge = gauge
