"""Replacing `data:` payloads before chunking, while positions still refer to the original text."""

from bisect import bisect_right
from dataclasses import dataclass

from chunkana._scan.payloads import payloads_in, spans_with_payloads
from chunkana._scan.scanner import scan

PLACEHOLDER = "..."


@dataclass(slots=True)
class Abridged:
    text: str
    _ends: list[int]  # of each placeholder in `text`
    _removed: list[int]  # characters up to there

    @classmethod
    def of(cls, text: str) -> "Abridged":
        parts: list[str] = []
        ends, removed, position = [0], [0], 0
        for start, end in payloads_in(spans_with_payloads(scan(text, True))) if "data:" in text else ():
            if end - start <= len(PLACEHOLDER):
                continue
            parts += text[position:start], PLACEHOLDER
            removed.append(removed[-1] + end - start - len(PLACEHOLDER))
            ends.append(end - removed[-1])
            position = end
        return cls("".join(parts) + text[position:], ends, removed)

    def original(self, index: int) -> int:
        return index + self._removed[bisect_right(self._ends, index) - 1]
