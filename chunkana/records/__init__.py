"""All that an adapter, the vault or a batch needs."""

from chunkana._read.files import MARKDOWN_SUFFIXES, StrPath, markdown_files, read_text
from chunkana._read.tokens import HuggingFaceCounter, model_file
from chunkana._scan.prose import UNSPACED_SCRIPT
from chunkana.records.identity import Ids, NewId, document_identity, is_own_record
from chunkana.records.maker import (
    DEFAULT_FRONT_MATTER_KEYS,
    DEFAULT_KEYS,
    Record,
    RecordMaker,
    Records,
    adapter_config,
    rebase,
)
from chunkana.records.payloads import Abridged

__all__ = [
    "DEFAULT_FRONT_MATTER_KEYS",
    "DEFAULT_KEYS",
    "MARKDOWN_SUFFIXES",
    "UNSPACED_SCRIPT",
    "Abridged",
    "HuggingFaceCounter",
    "Ids",
    "NewId",
    "Record",
    "RecordMaker",
    "Records",
    "StrPath",
    "adapter_config",
    "document_identity",
    "is_own_record",
    "markdown_files",
    "model_file",
    "read_text",
    "rebase",
]
