"""Limits that are not plain character counts: tokens, and limits that include context.

The engine cuts by an estimate in characters; this module measures the result and asks again if it
is too large. The estimate starts afresh at each section, so an edit can't move cuts elsewhere.
"""

from bisect import bisect_left
from dataclasses import dataclass
from functools import lru_cache

from chunkana.boundaries import Room
from chunkana.chunk import FINENESS, ChunkMetadata
from chunkana.context import full_context, shorter_contexts
from chunkana.describe import describe_headings
from chunkana.engine import Cut, Engine
from chunkana.errors import ConfigValidationError
from chunkana.limits import MAX_STRETCH
from chunkana.rules import Rules
from chunkana.syntax.layout import ROOT, START, Layout
from chunkana.tokens import Measure

_AIM = 0.92  # of the limit, since a chunk that comes out too large has to be measured twice
_DOUBT = 1.5  # a block estimated at up to this many limits may yet fit

# Typical text whose characters take one, two and three bytes.
_SAMPLES = (
    "## Options\n\nTo change how the server starts, set `port` in the configuration file and restart it.\n"
    "The default is fine for most projects; see [the guide](guide/setup.md) for more details.\n\n"
    "```js\nstart({ port: 8080, host: 'localhost' })\n```\n\n",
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
class Front:
    """What goes in front of a chunk: the reserved text and one form of the context."""

    text: str
    size: int
    shortened: int = 0  # how many longer forms were passed over


class Fitter:
    """Fits one document's chunks. `reserved` is text that the caller will put in front of each."""

    def __init__(self, scale: Scale, layout: Layout, rules: Rules, reserved: str) -> None:
        self.scale, self.layout, self.rules = scale, layout, rules
        self.ratio = float(scale.measure is len)  # characters per unit in the last chunk
        self.sizes: list[int] = []  # of the chunks so far, for callers that add them up
        self._is_exact = scale.measure is len  # then only the context needs allowing for
        self._aim = 1 if self._is_exact else _AIM
        self._longest = longest_chunk(rules)
        self._reserved = self._front = Front(reserved, scale.measure(reserved) if reserved else scale.fixed)
        self._reserved_bytes = len(reserved.encode(errors="replace"))
        self._size: Measure = len if self._is_exact else lru_cache(64)(scale.measure)
        self._too_large: dict[tuple[int, int, bool], float] = {}  # units, with their ratios

    def fit(
        self, engine: Engine, start: int, index: int, carried: ChunkMetadata | None
    ) -> tuple[Cut, int, ChunkMetadata]:
        """The cut, the size of its content, and the metadata that bounds its context."""
        rules, (section_start, section_end, _, heading) = self.rules, engine.sections[index]
        if not self._is_exact and (start <= section_start or not self.ratio):
            self.ratio = self.scale.guess_ratio(self.layout.view[start : min(section_end, start + self._longest)])
        self._too_large.clear()
        if rules.config.size_includes_context:
            if start < heading.start:  # a stack of headings
                self._front = self._context(*self._place(start, heading.body + 1), carried)
            else:
                self._front = self._context(heading.path, int(start == heading.start), carried)
        budget = max(1, rules.limit - self._front.size)

        # A section that may fit is tried whole; one that has to be cut is aimed a little short.
        chars, rest = budget * self.ratio, section_end - start
        chars = rest if chars * self._aim < rest <= chars / self._aim else chars * self._aim
        while True:
            cut = self._cut(engine, start, index, chars)
            length = cut[0] - start
            if (
                self._too_large
                and not cut[3]
                and chars - 1 > (dense := budget * min(self._too_large.values())) < length
            ):
                chars = dense * self._aim  # a unit measured on the way showed that the estimate is too high
                continue
            front, size = self._measure(engine, start, index, cut, chars, carried)
            if size <= rules.limit or cut[3]:
                break
            if len(content := self.layout.slice(start, cut[0]).strip()) == 1:
                raise ConfigValidationError(f"max_chunk_size must hold one character, and {content!r} takes {size}")
            chars = min(chars - 1, length - 1, budget * self.ratio * self._aim)

        # Measuring again costs as much as the first time, so only a clearly better cut earns it.
        if not self._is_exact and not cut[3] and (cut[2] != "section" or size < rules.minimum):
            ratio, chars = self.ratio, budget * self.ratio
            longer = self._cut(engine, start, index, chars)
            is_coarser = longer[2] == "section" or FINENESS[longer[2]] < FINENESS[cut[2]]
            if longer[0] - start > (length if is_coarser else 1.5 * length):
                measured = self._measure(engine, start, index, longer, chars, carried)
                if measured[1] <= rules.limit:
                    cut, (front, size) = longer, measured
                else:
                    self.ratio = ratio
        return self._report(start, cut, front, size)

    def _cut(self, engine: Engine, start: int, index: int, chars: float) -> Cut:
        limit = int(chars) if 1 <= chars <= self._longest else self._longest if chars > 1 else 1
        minimum = int((self.rules.minimum - self.scale.fixed) * self.ratio)
        doubt = self.rules.limit / limit if self._is_exact else _DOUBT
        return engine.cut(start, index, Room(limit, minimum, self._fits, doubt))

    def _measure(
        self, engine: Engine, start: int, index: int, cut: Cut, chars: float, carried: ChunkMetadata | None
    ) -> tuple[Front, int]:
        """A chunk's size together with the context that it has room for."""
        end, front, limit = cut[0], self._front, self.rules.limit
        content = self.layout.slice(start, end)
        _, section_end, _, heading = engine.sections[index]
        if self.rules.config.size_includes_context:
            may_have_boxed = self.layout.boxes or self.layout.text_start  # a boxed heading changes the path
            if may_have_boxed or not heading.body < end <= section_end:
                front = self._context(*self._place(start, end), carried)
        size = self._size(front.text + content)
        if size > limit and (cut[3] or len(content) > chars or chars < 2):  # it can't be cut, so its context gives way
            front = self._context(*self._place(start, end), carried, content)
            size = self._size(front.text + content)
        if not self._is_exact:
            self.ratio = min(len(content) / max(1, size - front.size), self._longest / limit)
        return front, size

    def _place(self, start: int, end: int) -> tuple[list[str], int]:
        """The heading path of a range, and how much of it the range shows."""
        headings = self.layout.headings
        first = bisect_left(headings, start, key=START)
        inside = headings[first : bisect_left(headings, end, first, key=START)]
        owner, shown, _ = describe_headings(headings[first - 1] if first else ROOT, inside, start, end)
        return owner.path, shown

    def _context(self, path: list[str], shown: int, carried: ChunkMetadata | None, content: str = "") -> Front:
        """The longest context that leaves room for `content`, or else for half of what the limit allows."""
        reserved = self._reserved
        if not self.rules.config.size_includes_context:
            return reserved
        metadata: ChunkMetadata = {"header_path_list": path, "headings_shown": shown}
        if carried:
            metadata |= carried
        room = self.rules.limit if content else (self.rules.limit + reserved.size) // 2
        text, shortened = "".join(full_context(metadata)), 0
        if text and self._size(reserved.text + text + content) > room:
            shortened, text = next(
                (step, text)
                for step, text in enumerate(map("".join, shorter_contexts(metadata)), 1)
                if not text or self._size(reserved.text + text + content) <= room
            )
        return Front(reserved.text + text, self._size(reserved.text + text) if text else reserved.size, shortened)

    def _fits(self, start: int, end: int, is_atomic: bool) -> bool:
        """Measure a unit, unless it is plainly too long. An atomic one may push its context out."""
        front, limit = self._reserved if is_atomic else self._front, self.rules.limit
        likely = start + max(1, int((limit - front.size) * self.ratio / self._aim**2))
        if (
            end - start > self._longest
            or (end > likely and not is_atomic)
            or (start, end, is_atomic) in self._too_large
        ):
            return False
        # If the start of a long block is too large already, the rest need not be measured.
        for stop in (likely, end) if end - start > _DOUBT * (likely - start) else (end,):
            if (size := self._size(front.text + self.layout.slice(start, stop))) > limit:
                self._too_large[start, end, is_atomic] = (stop - start) / max(1, size - front.size)
                return False
        return True

    def _report(self, start: int, cut: Cut, front: Front, size: int) -> tuple[Cut, int, ChunkMetadata]:
        spare = self.rules.limit - size
        bounds: ChunkMetadata = {}
        if self.rules.config.size_includes_context:
            bounds["title_room"] = (spare if spare > 0 else 0) + self._reserved_bytes
            if front.shortened:
                bounds["context_shortened"] = front.shortened
        size += self.scale.fixed - front.size
        if front.text and abs(size - self.rules.minimum) < 4:  # tokens merge where the context meets the content
            size = self._size(self.layout.slice(start, cut[0]))
        self.sizes.append(size)
        return (*cut[:3], None) if cut[3] and spare >= 0 else cut, size, bounds


def longest_chunk(rules: Rules) -> int:
    """The most characters that a chunk within the limit can hold."""
    if rules.chars_per_unit == 1:
        return rules.limit
    return max(1, int(rules.limit * rules.chars_per_unit * MAX_STRETCH))
