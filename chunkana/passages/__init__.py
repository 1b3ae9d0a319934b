"""From a store's ranked hits to the best prompt that fits a budget. docs/passages.md shows how."""

from chunkana.passages.hits import Hit
from chunkana.passages.selection import select_passages
from chunkana.passages.writing import Passage

__all__ = ["Hit", "Passage", "select_passages"]
