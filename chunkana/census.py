"""The counts that choose a document's strategy and its adaptive limit."""

from bisect import bisect_right
from dataclasses import dataclass

from chunkana.config import AdaptiveSizeConfig, ChunkConfig
from chunkana.syntax.layout import END, AnyRange, Layout, Span, ranges_in
from chunkana.syntax.prose import SENTENCE_END


@dataclass(slots=True)
class Census:
    chars: int = 0
    headings: int = 0
    fences: int = 0
    tables: int = 0
    lists: int = 0
    sentences: int = 0
    code_chars: int = 0
    table_chars: int = 0
    list_chars: int = 0
    math_chars: int = 0

    def share(self, chars: int) -> float:
        return chars / self.chars if self.chars else 0.0

    @property
    def sentence_length(self) -> float:
        prose = self.chars - self.code_chars - self.table_chars - self.math_chars
        return max(0, prose) / max(1, self.sentences)

    def count(self, layout: Layout, start: int, end: int, *, thorough: bool) -> None:
        """Add `start:end` of a layout; a stream adds one window after another.

        Unless `thorough`, it stops at the first fence or table, since that settles the strategy.
        """
        self.chars += end - start
        self.headings += len(_ending_in(layout.headings, start, end))
        for block in _ending_in(layout.blocks, start, end):
            if block.kind == "math":
                self.math_chars += block.end - block.start
                continue
            if block.kind == "code":
                self.fences += 1
                self.code_chars += block.end - block.start
            else:
                self.tables += 1
                self.table_chars += block.end - block.start
            if not thorough:
                return
        for run in _ending_in(layout.runs, start, end):
            if run.kind == "list":
                self.lists += 1
                self.list_chars += run.end - run.start
            elif run.kind == "indented" and not ranges_in(layout.blocks, run.start, run.end):
                self.code_chars += run.end - run.start

    def count_sentences(self, layout: Layout, start: int, end: int) -> None:
        """This reads all the prose, so it is done only where it is asked for."""
        for skipped in (*ranges_in(layout.blocks, start, end), Span(end, end)):
            self.sentences += len(SENTENCE_END.findall(layout.view, start, max(start, skipped.start)))
            start = skipped.end

    def count_for_rules(self, layout: Layout, start: int, end: int, config: ChunkConfig) -> None:
        self.count(layout, start, end, thorough=config.use_adaptive_sizing)
        if config.use_adaptive_sizing:
            self.count_sentences(layout, start, end)

    def complexity(self, weights: AdaptiveSizeConfig) -> float:
        parts = (
            (weights.code_weight, self.share(self.code_chars)),
            (weights.table_weight, self.share(self.table_chars)),
            (weights.list_weight, self.share(self.list_chars)),
            (weights.sentence_length_weight, self.sentence_length / 100),
        )
        return min(1.0, sum(weight * min(1.0, share) for weight, share in parts))


def _ending_in(ranges: list[AnyRange], start: int, end: int) -> list[AnyRange]:
    if not ranges or (ranges[0].end > start and ranges[-1].end <= end):
        return ranges
    return ranges[bisect_right(ranges, start, key=END) : bisect_right(ranges, end, key=END)]
