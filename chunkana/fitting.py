"""Limits that are not plain character counts: tokens, and limits that include context.

The engine cuts by an estimate in characters; this module measures the result and asks again if it
is too large. The estimate starts afresh at each section, so an edit can't move cuts elsewhere.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from math import inf

from chunkana.chunk import FINENESS, ChunkMetadata
from chunkana.context import contexts
from chunkana.engine import Cut, Engine, Room
from chunkana.errors import ConfigValidationError
from chunkana.limits import MAX_STRETCH
from chunkana.rules import Rules
from chunkana.syntax.layout import Layout
from chunkana.tokens import Measure

Place = Callable[[int], ChunkMetadata]  # from a chunk's end to the metadata that its context is written from

_AIM = 0.92  # of the limit, since a chunk that comes out too large has to be measured twice
_DOUBT = 1.5  # a block estimated at up to this many limits may yet fit

# Typical text whose characters take one, two and three bytes.
_SAMPLES = (
    "## Options\n\nTo change how the server starts, set `port` in the configuration file and restart it.\n"
    "The default is fine for most projects; see [the guide](guide/setup.md) for more details.\n\n",
    "Чтобы изменить порядок запуска сервера, укажите нужный параметр в файле настроек приложения. ",
    "サーバーの起動方法を変更するには、設定ファイルで必要な項目を指定してください。",
)


@dataclass(frozen=True, slots=True)
class Scale:
    """A measure, and what it charges for typical characters."""

    measure: Measure
    fixed: int  # the size of an empty text: a model's special tokens
    costs: tuple[float, ...]

    @classmethod
    def calibrated(cls, measure: Measure) -> "Scale":
        fixed = measure("")
        return cls(measure, fixed, tuple(max(measure(sample) - fixed, 1) / len(sample) for sample in _SAMPLES))

    def guess_ratio(self, text: str) -> float:
        """Characters per unit, judged by the script alone."""
        if text.isascii():
            return 1 / self.costs[0]
        narrow = len(text.encode("ascii", "ignore"))
        wide = min(len(text.encode(errors="replace")) - 2 * len(text) + narrow, len(text) - narrow)
        counts = narrow, len(text) - narrow - max(0, wide), max(0, wide)
        return len(text) / sum(count * cost for count, cost in zip(counts, self.costs, strict=True))


@dataclass(slots=True)
class Trial:
    """A cut, measured with the context that it has room for."""

    cut: Cut
    size: int
    front_size: int  # of the reserved text and the context
    shortened: int  # how many longer forms of the context were passed over


class Fitter:
    """Fits one document's chunks. `reserved` is text that the caller will put in front of each."""

    def __init__(self, scale: Scale, layout: Layout, rules: Rules, reserved: str) -> None:
        self.scale, self.layout, self.rules, self.reserved = scale, layout, rules, reserved
        self.ratio = 0.0  # characters per unit in the last chunk
        self.sizes: list[int] = []  # of the chunks so far, for callers that add them up
        self._measured: dict[str, int] = {}
        self._too_large: set[tuple[int, int, bool]] = set()
        self._densest = inf  # the lowest ratio among the units found too large
        self._reserved_size = scale.measure(reserved) if reserved else scale.fixed
        self._longest = longest_chunk(rules)
        self._aim = 1 if scale.measure is len else _AIM

    def fit(self, engine: Engine, start: int, index: int, place: Place) -> tuple[Cut, int, ChunkMetadata]:
        """The cut, the size of its content, and the metadata that bounds its context."""
        rules, (section_start, section_end, _, heading) = self.rules, engine.sections[index]
        self._too_large.clear()
        self._densest = inf
        if len(self._measured) > 64:
            self._measured.clear()
        if start <= section_start or not self.ratio:
            self.ratio = self.scale.guess_ratio(self.layout.view[start : min(section_end, start + self._longest)])
        front = self._front(place, min(section_end, max(start, heading.body) + 1))[1]
        budget = max(1, rules.limit - self._size(front))
        room = Room(0, 0, partial(self._fits, front, budget), _DOUBT if self._aim < 1 else rules.limit / budget)

        # A section that may fit is tried whole; one that has to be cut is aimed a little short.
        chars, aim = budget * self.ratio, self._aim
        chars = max(chars * aim, section_end - start) if section_end - start <= chars / aim else chars * aim
        while True:
            cut = self._cut(engine, start, index, room, chars)
            if not cut[3] and cut[0] - start > (dense := budget * self._densest) and dense < room.limit - 1:
                chars = dense * aim
                continue
            trial = self._try(cut, start, room, place)
            length = trial.cut[0] - start
            if trial.size <= rules.limit or trial.cut[3]:
                break
            if len(content := self.layout.slice(start, trial.cut[0]).strip()) == 1:
                raise ConfigValidationError(
                    f"max_chunk_size must hold one character, and {content!r} takes {trial.size}"
                )
            chars = min(room.limit - 1, length - 1, budget * self.ratio * aim)

        # Measuring again costs as much as the first time, so only a clearly better cut earns it.
        if aim < 1 and not trial.cut[3] and (trial.cut[2] != "section" or trial.size < rules.minimum):
            cut = self._cut(engine, start, index, room, budget * self.ratio)
            if cut[0] - start > (
                length if FINENESS[cut[2]] < FINENESS[trial.cut[2]] or cut[2] == "section" else 1.5 * length
            ):
                ratio, longer = self.ratio, self._try(cut, start, room, place)
                trial, self.ratio = (longer, self.ratio) if longer.size <= rules.limit else (trial, ratio)
        return self._report(trial, start)

    def _cut(self, engine: Engine, start: int, index: int, room: Room, chars: float) -> Cut:
        room.limit = max(1, min(self._longest, int(chars)))
        room.minimum = int((self.rules.minimum - self.scale.fixed) * self.ratio)
        return engine.cut(start, index, room)

    def _try(self, cut: Cut, start: int, room: Room, place: Place) -> Trial:
        content = self.layout.slice(start, cut[0])
        shortened, front = self._front(place, cut[0])
        size = self._size(front + content)
        if size > self.rules.limit and (cut[3] or len(content) > room.limit or room.limit == 1):
            shortened, front = self._front(place, cut[0], content)  # it can't be cut, so its context gives way
            size = self._size(front + content)
        front_size = self._size(front)
        self.ratio = min(len(content) / max(1, size - front_size), self._longest / self.rules.limit)
        return Trial(cut, size, front_size, shortened)

    def _front(self, place: Place, end: int, content: str = "") -> tuple[int, str]:
        """The longest context that leaves room for `content`, or else for half of what the limit allows."""
        if not self.rules.config.size_includes_context:
            return 0, self.reserved
        room = self.rules.limit if content else (self.rules.limit + self._reserved_size) // 2
        for shortened, (preface, reopened) in enumerate(contexts(place(end))):
            front = self.reserved + preface + reopened
            if front == self.reserved or self._size(front + content) <= room:
                return shortened, front
        raise AssertionError("the last form of a context is empty")

    def _fits(self, front: str, budget: int, start: int, end: int, is_atomic: bool) -> bool:
        """Measure a unit, unless it is plainly too long. An atomic one may push its context out."""
        likely = start + int((self.rules.limit if is_atomic else budget) * self.ratio / self._aim**2)
        if (
            end - start > self._longest
            or (end > likely and not is_atomic)
            or (start, end, is_atomic) in self._too_large
        ):
            return False
        # If the start of a long block is too large already, the rest need not be measured.
        stops = (likely, end) if end - start > _DOUBT * (likely - start) else (end,)
        front = self.reserved if is_atomic else front
        for stop in stops:
            if (size := self._size(front + self.layout.slice(start, stop))) > self.rules.limit:
                self._too_large.add((start, end, is_atomic))
                self._densest = min(self._densest, (stop - start) / max(1, size - self._size(front)))
                return False
        return True

    def _size(self, text: str) -> int:
        if text == self.reserved:
            return self._reserved_size
        if (size := self._measured.get(text)) is None:
            size = self._measured[text] = self.scale.measure(text)
        return size

    def _report(self, trial: Trial, start: int) -> tuple[Cut, int, ChunkMetadata]:
        end, index, grain, oversize_reason = trial.cut
        spare = self.rules.limit - trial.size
        bounds: ChunkMetadata = {}
        if self.rules.config.size_includes_context:
            bounds["title_room"] = max(0, spare) + len(self.reserved.encode(errors="replace"))
            if trial.shortened:
                bounds["context_shortened"] = trial.shortened
        size = trial.size - trial.front_size + self.scale.fixed
        if abs(size - self.rules.minimum) < 4:  # tokens merge where the context meets the content
            size = self._size(self.layout.slice(start, end))
        self.sizes.append(size)
        return (end, index, grain, oversize_reason if spare < 0 else None), size, bounds


def longest_chunk(rules: Rules) -> int:
    """The most characters that a chunk within the limit can hold."""
    if rules.chars_per_unit == 1:
        return rules.limit
    return max(1, int(rules.limit * rules.chars_per_unit * MAX_STRETCH))
