"""Chunks as a store wants them. It is all that an adapter needs; docs/adapters.md shows how to write one."""

from chunkana.records.maker import RecordMaker
from chunkana.records.options import RecordOptions
from chunkana.records.record import Record, Records
from chunkana.records.schema import DEFAULT_KEYS, NO_ID, PREFIX
from chunkana.records.sources import Frame, Source, context_as_value, is_record, part_metadata, reopens_block

__all__ = [
    "DEFAULT_KEYS",
    "NO_ID",
    "PREFIX",
    "Frame",
    "Record",
    "RecordMaker",
    "RecordOptions",
    "Records",
    "Source",
    "context_as_value",
    "is_record",
    "part_metadata",
    "reopens_block",
]
