"""What comes out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from chunkana.records.sources import Source


@dataclass(slots=True)
class Record:
    """A chunk or a parent as a store wants it. A model should get `context + text`."""

    context: str  # the title, the heading trail and the head of a cut block
    text: str
    content: str  # the text as it is in the source, without cleaning or overlap
    metadata: dict[str, Any]  # flat, with the source's
    id: str
    start: int  # in the source's text
    end: int
    parent_id: str  # unlike the metadata's, it is never the record's own
    children_ids: Sequence[str] = ()


@dataclass(slots=True)
class Records:
    """One source's records: its leaves, which are the chunks to embed, and their parents."""

    source: Source
    leaves: list[Record]
    parents: list[Record]  # outer ones first; empty unless they were asked for
