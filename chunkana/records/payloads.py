"""Replacing `data:` payloads before chunking, while positions still refer to the original text."""

from bisect import bisect_right

from chunkana._scan.payloads import find_payloads

PLACEHOLDER = "..."


class Abridged:
    def __init__(self, text: str) -> None:
        self._ends = [0]  # of each placeholder in the abridged text
        self._removed = [0]  # characters up to there
        parts: list[str] = []
        position = 0
        for start, end in find_payloads(text):
            if end - start > len(PLACEHOLDER):
                parts += text[position:start], PLACEHOLDER
                self._removed.append(self._removed[-1] + end - start - len(PLACEHOLDER))
                self._ends.append(end - self._removed[-1])
                position = end
        self.text = "".join(parts) + text[position:] if parts else text

    def original(self, index: int) -> int:
        return index + self._removed[bisect_right(self._ends, index) - 1] if len(self._ends) > 1 else index
