"""Measuring ranges of a document, together with what goes in front of them."""

from typing import Final

from chunkana._cut.context import Context
from chunkana._cut.plan import Plan
from chunkana._native import mypyc_attr
from chunkana._scan.document import Document

AIM: Final = 0.92  # of a limit in tokens, since a chunk that comes out too large has to be measured twice
DOUBT: Final = 1.5  # a block estimated at up to this many limits may yet fit
_MOST_REMEMBERED: Final = 64


@mypyc_attr(acyclic=True, free_list_len=1)
class Front:
    """What goes in front of a chunk: the caller's reserved text, and one form of the context."""

    def __init__(self, text: str, size: int, context: Context | None) -> None:
        self.text = text
        self.size = size
        self.context = context  # only if it is shortened


class Gauge:
    def __init__(self, document: Document, plan: Plan, least: str) -> None:
        """`least` is what goes in front of every chunk, however little room there is."""
        self.document = document
        self.scale = plan.options.scale
        self.limit = plan.limit
        self.longest = plan.longest_chunk()
        self.ratio = 1.0 if self.scale.counts_characters else 0.0  # characters per unit in the last chunk
        self._sizes: dict[str, int] = {}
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
        return self.size_of(front + self.document.text[start:end])

    def start_chunk(self, front: Front) -> None:
        self.front = front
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
