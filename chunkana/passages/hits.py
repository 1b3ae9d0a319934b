"""What a hit says about its source and its place there."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from chunkana.records.identity import document_part
from chunkana.records.schema import EMPTY_VALUES, PREFIX
from chunkana.records.sources import head_in, headings_above, part_metadata

_SCORE_KEYS = ("score", "relevance_score", "query_similarity_score", "_distance", "_score")  # that retrievers add


@dataclass(frozen=True, slots=True)
class Hit:
    """A search result: a record's text and metadata, or any other text."""

    text: str
    metadata: Mapping[str, Any] = field(default_factory=dict)
    context: str = ""  # if the framework keeps it apart from the text
    source_id: str | None = None  # if the framework knows its document


class Excerpt:
    """A hit's own text, without its context."""

    def __init__(self, hit: Hit, rank: int) -> None:
        self.rank = rank
        self.theirs, self.ours = _parted(hit.metadata)
        ours, length = self.ours, int(self.ours.get("context_length", 0))
        self.text = hit.text[length:]
        self.context = hit.context or hit.text[:length]
        self.head = head_in(self.context)
        self.above = headings_above(ours)
        # Some stores give every number back as a float.
        self.start = int(ours.get("start_index", -1))
        self.end = int(ours.get("end_index", self.start + len(self.text)))
        self.start_line, self.end_line = int(ours.get("start_line", 0)), int(ours.get("end_line", 0))
        self.is_verbatim = self.start >= 0 and self.end - self.start == len(self.text)
        document = (hit.source_id, document_part(str(ours.get("chunk_id", ""))))
        is_named = any(document) or any(value not in ("", None) for value in self.theirs.values())
        # Hits are of one source if this is equal. Without a name, any two may be of different documents.
        self.source = repr((sorted(map(repr, self.theirs.items())), document, None if is_named else rank))

    def follows(self, other: "Excerpt") -> bool:
        """Whether only white space lies between the two."""
        if not (self.is_verbatim and other.is_verbatim) or self.start < other.end:
            return False
        is_sibling = "chunk_id" in self.ours and self.ours["chunk_id"] == other.ours.get("next_sibling_id")
        gap = self.start - other.end
        return gap <= 2 or (gap <= 12 and (is_sibling or self.start_line == other.end_line + 1))


def _parted(metadata: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The source's metadata, and what is the hit's own."""
    if document_part(str(metadata.get(PREFIX + "chunk_id", metadata.get("chunk_id")))) or (
        "chunk_id" in metadata and "context_length" in metadata
    ):
        theirs, ours = part_metadata(metadata)
        for key in theirs.keys() & EMPTY_VALUES.keys() - ours.keys():
            ours[key] = theirs.pop(key)
        theirs = {key: value for key, value in theirs.items() if _is_theirs(value, ours)}
    else:  # other splitters give at most an offset
        theirs, start = dict(metadata), metadata.get(PREFIX + "start_index", metadata.get("start_index"))
        ours = {"start_index": theirs.pop("start_index", start)} if type(start) is int else {}
    return {key: value for key, value in theirs.items() if not (key in _SCORE_KEYS and type(value) is float)}, ours


def _is_theirs(value: object, ours: dict[str, Any]) -> bool:
    """Some stores add the record's id under a key of their own."""
    return not isinstance(value, str) or value != ours["chunk_id"]
