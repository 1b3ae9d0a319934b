"""Ids, which are version 8 UUIDs and the same on every run. Those of one document end alike."""

from collections.abc import Sequence
from hashlib import sha256

from chunkana.errors import ConfigValidationError
from chunkana.records.sources import Source

_VARIANTS = dict(zip("0123456789abcdef", "89ab" * 4, strict=True))
_OWN_LENGTH = len("00000000-0000-8000-")
_STEP = 0x9E3779B1  # odd, so 2**32 steps give no id twice, and large, so that neighbours look different


class Ids:
    """The ids of one call, in which even documents that are equal get ids of their own."""

    def __init__(self) -> None:
        self._seen: dict[str, int] = {}

    def of_version(self, dependencies: object, text: str, count: int) -> list[str]:
        """Ids that change with anything that a document's records depend on."""
        digest = self._digest(repr(dependencies), text)
        first, rest = int(digest[:8], 16), _uuid(digest)[8:]
        return [((first + number * _STEP) & 0xFFFFFFFF).to_bytes(4).hex() + rest for number in range(count)]

    def of_texts(self, identity: str, texts: list[tuple[list[str], str]]) -> list[str]:
        """For each heading path and text, an id that survives edits elsewhere and a change of line ends."""
        document = _uuid(digest_of(identity))[_OWN_LENGTH:]
        digests = [self._digest(repr((identity, path)), text.replace("\r\n", "\n")) for path, text in texts]
        return [_uuid(digest)[:_OWN_LENGTH] + document for digest in digests]

    def _digest(self, key: str, text: str) -> str:
        hasher = sha256(f"{key}\0".encode("utf-8", "surrogatepass"))
        hasher.update(text.encode("utf-8", "surrogatepass"))
        digest = hasher.hexdigest()
        occurrence = self._seen[digest] = self._seen.get(digest, 0) + 1
        return digest if occurrence == 1 else sha256(f"{digest}{occurrence}".encode()).hexdigest()


def document_part(record_id: str) -> str:
    """What the ids of one document have in common, or an empty string for an id that isn't ours."""
    return record_id[_OWN_LENGTH:] if len(record_id) == 36 and record_id[13:15] == "-8" else ""


def in_document_of(outer_id: str, ids: list[str]) -> list[str]:
    """The pieces of a record are of that record's document."""
    part = document_part(outer_id)
    return [own[:_OWN_LENGTH] + part for own in ids] if part else ids


def digest_of(value: object) -> str:
    return sha256(repr(value).encode("utf-8", "surrogatepass")).hexdigest()


def identity_by_keys(source: Source, id_keys: Sequence[str]) -> str:
    values = {"id": source.id, **source.metadata}
    if missing := [key for key in id_keys if values.get(key) in (None, "")]:
        raise ConfigValidationError(
            f"id_keys names {missing[0]!r}, which a document has no value for; its keys are {list(source.metadata)}"
        )
    return repr([(key, values[key]) for key in sorted(id_keys)])


def _uuid(h: str) -> str:
    return f"{h[:8]}-{h[8:12]}-8{h[13:16]}-{_VARIANTS[h[16]]}{h[17:20]}-{h[20:32]}"
