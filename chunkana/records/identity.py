"""Ids that are the same on every run, unique across a store, and untouched by edits elsewhere."""

import re
from collections.abc import Callable, Mapping
from hashlib import sha256
from typing import Any

NewId = Callable[[list[str], str], str]  # from a heading path and a text

_SOURCE_KEYS = frozenset(("source", "file_path", "file_name", "filename", "path", "url", "uri", "id", "doc_id"))
_PART_KEY = re.compile(r"(?:^|_)(?:id|pages?|row|seq|slide|sheet|part|section|chapter|index|tenant)(?:_|$)")
_COUNT_KEY = re.compile(r"total|count|^(?:num|n)_")
_VARIANTS = dict(zip("0123456789abcdef", "89ab" * 4, strict=True))


def is_own_record(metadata: Mapping[str, Any], document_id: str | None) -> bool:
    """Whether a document is one of Chunkana's own chunks or parents, being split again."""
    return document_id is not None and metadata.get("chunk_id") == document_id


def document_identity(text: str, metadata: Mapping[str, Any], document_id: str | None) -> str:
    """What tells a document from all others. It leaves out what an edit changes, such as dates and sizes."""
    if is_own_record(metadata, document_id):
        metadata = {}  # its id names it, and its relatives' ids change with edits
    if not document_id and all(metadata[key] in (None, "") for key in _SOURCE_KEYS.intersection(metadata)):
        return repr(sorted(map(repr, metadata.items()))) + text  # nothing names it but itself
    named = [
        (key, str(value))
        for key, value in metadata.items()
        if key in _SOURCE_KEYS or (_PART_KEY.search(str(key)) and not _COUNT_KEY.search(key))
    ]
    return repr((document_id, sorted(named)))


class Ids:
    """The ids of one batch, in which even documents that share an identity get ids of their own."""

    def __init__(self) -> None:
        self._seen: dict[str, int] = {}

    def for_document(self, identity: str) -> NewId:
        document, seen = sha256(identity.encode(errors="surrogatepass")).hexdigest(), self._seen

        def new_id(path: list[str], text: str) -> str:
            # Line ends are left out, so a file keeps its ids when it is saved on another system.
            key = "\0".join((document, *path, text.replace("\r\n", "\n") if "\r" in text else text))
            h = sha256(key.encode("utf-8", "surrogatepass")).hexdigest()
            occurrence = seen[h] = seen.get(h, 0) + 1
            if occurrence > 1:
                h = sha256(f"{h}{occurrence}".encode()).hexdigest()
            return f"{h[:8]}-{h[8:12]}-8{h[13:16]}-{_VARIANTS[h[16]]}{h[17:20]}-{h[20:32]}"  # a version 8 UUID

        return new_id
