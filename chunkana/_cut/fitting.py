"""Limits that are not plain character counts: tokens, and limits that include context.

The engine cuts by an estimate in characters. This module judges the result, first by a cheap guess and then by
measuring it, and asks again if it is too large. The estimate starts afresh at each section,
so an edit can't move cuts elsewhere.
"""

from chunkana._cut.carrying import NOTHING_CARRIED, Carried
from chunkana._cut.context import Context, full_context
from chunkana._cut.cuts import Cut
from chunkana._cut.engine import Engine
from chunkana._cut.gauge import AIM, DOUBT, Front, Gauge, Room
from chunkana._native import mypyc_attr
from chunkana._outline.headings import Place
from chunkana._scan import grains
from chunkana._scan.text import line_end
from chunkana.errors import ConfigValidationError


@mypyc_attr(acyclic=True, free_list_len=1)
class Trial:
    """A cut, measured together with the context that it has room for."""

    def __init__(self, cut: Cut, front: Front, size: int) -> None:
        self.cut = cut
        self.front = front
        self.size = size


@mypyc_attr(acyclic=True, free_list_len=1)
class Fitter:
    """Fits one document's chunks. `reserved` is text that the caller will put in front of each."""

    def __init__(self, engine: Engine, title: str, reserved: str) -> None:
        self.engine = engine
        self.plan = engine.plan
        self.reserved = reserved
        self.counts_context = engine.plan.options.counts_context
        self.title = title if self.counts_context else ""
        least = reserved + Context(self.title, [], "", "").text() if self.title else reserved
        self.gauge = Gauge(engine.outline.document, engine.plan, least)
        self._is_exact = self.gauge.scale.counts_characters  # then only the context needs allowing for
        self._aim = 1.0 if self._is_exact else AIM
        # Of the chunk being fitted:
        self._start = 0
        self._section = 0
        self._carried = NOTHING_CARRIED
        self._place: Place | None = None  # that `gauge.front` is for

    def fit(self, start: int, section: int, carried: Carried) -> Cut:
        self._start, self._section, self._carried = start, section, carried
        self.gauge.start_chunk()
        self._estimate()
        budget = max(1, self.plan.limit - self.gauge.front.size)
        trial = self._first_that_fits(budget)
        cut = trial.cut
        is_short = cut.end_grain is not grains.SECTION or trial.size < self.plan.minimum
        if not self._is_exact and cut.oversize is None and is_short:
            trial = self._longer(trial, budget)
        return self._finished(trial)

    def _estimate(self) -> None:
        """Guess the ratio and the context, before it is known where the chunk ends."""
        gauge, start, outline = self.gauge, self._start, self.engine.outline
        section = self.engine.sections[self._section]
        if not self._is_exact and (start <= section.start or not gauge.ratio):
            end = min(section.end, start + self.plan.typical_chars(gauge.limit))
            gauge.bias = 1.0
            gauge.ratio = float(end - start) / gauge.guess(start, end) if start < end else gauge.scale.typical_ratio
        if self.counts_context:
            self._place = place = outline.place(start, max(start, section.last.start) + 1)
            gauge.front = self._front(place, start)

    def _first_that_fits(self, budget: int) -> Trial:
        gauge, start, aim = self.gauge, self._start, self._aim
        # A section that may fit is tried whole; one that has to be cut is aimed a little short.
        chars, rest = budget * gauge.ratio, self.engine.sections[self._section].end - start
        chars = float(rest) if chars * aim < rest <= chars / aim else chars * aim
        while True:
            cut = self._cut(chars)
            length, dense = cut.end - start, budget * gauge.densest_ratio()
            if cut.oversize is None and 0 < dense < length and dense < chars - 1:
                chars = dense * aim  # a unit measured on the way showed that the estimate is too high
                continue
            is_unmeasured = not self._is_exact and cut.oversize is None and 1 < length <= chars
            if is_unmeasured and gauge.foresees_excess(start, cut.end):
                chars = min(length - 1.0, length * aim * budget / (gauge.guess(start, cut.end) * gauge.bias))
                continue
            trial = self._measure(cut, chars)
            if trial.size <= self.plan.limit or cut.oversize is not None:
                return trial
            content = gauge.document.text[start : cut.end].strip()
            if len(content) == 1:
                raise ConfigValidationError(
                    f"max_chunk_size must hold one character, and {content!r} takes {trial.size}"
                )
            chars = min(chars - 1, length - 1.0, budget * gauge.ratio * aim)

    def _longer(self, trial: Trial, budget: int) -> Trial:
        """Measuring again costs as much as the first time, so only a clearly better cut earns it."""
        gauge, cut = self.gauge, trial.cut
        ratio, bias, length = gauge.ratio, gauge.bias, cut.end - cut.start
        longer = self._cut(budget * ratio)
        is_coarser = longer.end_grain is grains.SECTION or longer.end_grain.fineness < cut.end_grain.fineness
        is_better = longer.end - cut.start > (length if is_coarser else 3 * length // 2)
        if is_better and not gauge.foresees_excess(cut.start, longer.end):
            second = self._measure(longer, budget * ratio)
            if second.size <= self.plan.limit:
                return second
            gauge.ratio, gauge.bias = ratio, bias
        return trial

    def _cut(self, chars: float) -> Cut:
        gauge = self.gauge
        limit = max(1, min(int(chars), gauge.longest))
        minimum = int((self.plan.minimum - gauge.scale.fixed) * gauge.ratio)
        largest = self.plan.limit - gauge.least.size if self._is_exact else int(limit * DOUBT)
        boundary = self.engine.boundary(self._start, self._section, Room(limit, minimum, largest, gauge))
        return Cut(self._start, boundary, self.engine.outline.place(self._start, boundary.end))

    def _measure(self, cut: Cut, chars: float) -> Trial:
        gauge, place, limit = self.gauge, cut.place, self.plan.limit
        front, guessed, length = gauge.front, self._place, cut.end - cut.start
        if guessed is not None and (guessed.owner is not place.owner or guessed.shown != place.shown):
            front = self._front(place, cut.start)
        size = 0 if cut.oversize is None else gauge.size_if_too_large(cut.start, cut.end)
        size = size or gauge.size(front.text, cut.start, cut.end)
        cannot_shrink = cut.oversize is not None or length > chars or chars < 2
        if size > limit and cannot_shrink and self.counts_context:  # so its context gives way
            front = self._front(place, cut.end)
            size = gauge.size(front.text, cut.start, cut.end)
        if not self._is_exact:
            gauge.ratio = min(length / max(1, size - front.size), gauge.longest / limit)
            if cut.end_grain is not grains.SECTION or size > limit or size < self.plan.minimum:  # it will be needed
                gauge.bias = max(1, size - front.size) / gauge.guess(cut.start, cut.end)
        return Trial(cut, front, size)

    def _front(self, place: Place, end: int) -> Front:
        """The longest context that leaves room for the text up to `end`, or else half of what the limit allows."""
        gauge, carried, start = self.gauge, self._carried, self._start
        head = carried.table_header or carried.open_fence
        context = full_context(self.title, place.owner.path(), place.shown, carried.lead_in, head)
        room = self.plan.limit if end > start else (self.plan.limit + gauge.least.size) // 2
        text = self.reserved + context.text()
        if gauge.size(text, start, end) <= room:
            return Front(text, gauge.size_of(text), None)
        for context in context.shorter_forms():  # noqa: B020
            text = self.reserved + context.text()
            size = gauge.size(text, start, end)
            is_last_head = end == start and bool(carried.table_header and context.head) and not context.trail
            if size <= room or (is_last_head and self._leaves_room_for_rows(text, size)):
                break
        return Front(text, gauge.size_of(text), context)

    def _leaves_room_for_rows(self, front: str, size: int) -> bool:
        """Rows mean nothing without their columns' names, so those may take more than half."""
        limit, start = self.plan.limit, self._start
        row_end = min(line_end(self.gauge.document.view, start), start + self.gauge.longest)
        return 4 * size <= 3 * limit or self.gauge.size(front, start, row_end) <= limit

    def _finished(self, trial: Trial) -> Cut:
        gauge, cut, front = self.gauge, trial.cut, trial.front
        spare = self.plan.limit - trial.size
        if spare >= 0:
            cut.oversize = None
        if self.counts_context:
            cut.spare, cut.short_context = max(0, spare), front.context
        cut.front, cut.front_size = front.text, front.size
        cut.size, cut.ratio = trial.size + gauge.scale.fixed - front.size, gauge.ratio
        if front.text and abs(cut.size - self.plan.minimum) < 4:  # tokens merge where the context meets the content
            cut.size = gauge.size("", cut.start, cut.end)
        return cut
