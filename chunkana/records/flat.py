"""Metadata as flat scalars, which every vector store takes."""

import json
from collections.abc import Mapping, Sequence
from datetime import date, time
from math import isfinite
from typing import Any

from chunkana._scan.front_matter import body_start
from chunkana.errors import ParseError
from chunkana.front_matter import read_front_matter
from chunkana.limits import MAX_FRONT_MATTER_VALUE

Scalar = str | int | float | bool


def scalar(value: object) -> Scalar:
    """Dates become ISO text, and lists and mappings JSON text."""
    if isinstance(value, str) or (isinstance(value, int | float) and abs(value) < 2**63 and isfinite(value)):
        return value
    plain = _plain(value)
    return json.dumps(plain, ensure_ascii=False) if isinstance(plain, list | dict) else str(plain)


def front_matter_values(text: str, keys: Sequence[str]) -> dict[str, Scalar]:
    """The chosen keys that have a value. Unreadable front matter has none, so that it can't stop a batch."""
    front = text[: body_start(text)]
    try:
        values = read_front_matter(text) if any(key in front for key in keys) else {}  # parsing YAML is slow
    except ParseError:
        return {}
    flat = {key: scalar(values[key]) for key in keys if values.get(key) is not None}
    return {key: value for key, value in flat.items() if len(str(value)) <= MAX_FRONT_MATTER_VALUE}


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | set):
        return [_plain(item) for item in (sorted(value, key=str) if isinstance(value, set) else value)]
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, int) and abs(value) >= 2**63:
        return hex(value) if value.bit_length() > 4000 else str(value)  # Python refuses to print longer decimals
    return value if value is None or isinstance(value, str | int | float) else str(value)
