"""One flat schema. Stores take theirs from the first records, so every key is always there, with one type."""

import json
from collections.abc import Callable, Sequence
from typing import Any, Final

from chunkana._scan.front_matter import front_matter_source
from chunkana.chunk import ChunkMetadata
from chunkana.errors import ParseError
from chunkana.front_matter import read_front_matter
from chunkana.limits import MAX_FRONT_MATTER_VALUE

COMMENT_TYPE: Final = "comment"  # the `content_type` of a record that no reader would see
NO_ID: Final = "00000000-0000-0000-0000-000000000000"
"""The id of an absent relative: the nil UUID."""
PREFIX: Final = "chunkana_"
"""What goes in front of a key of Chunkana's that the source has too."""

DEFAULT_VALUES: dict[str, Any] = {
    **dict.fromkeys(("header_path", "header_path_list", "h1", "h2", "h3", "anchor", "content_type"), ""),
    **dict.fromkeys(
        ("start_line", "end_line", "start_index", "end_index", "start_page", "end_page", "context_length"), 0
    ),
    **dict.fromkeys(("chunk_id", "parent_id", "prev_sibling_id", "next_sibling_id"), NO_ID),
    "hierarchy_level": 0,
    **dict.fromkeys(("previous_content", "next_content"), ""),
}
DEFAULT_KEYS: Final = tuple(DEFAULT_VALUES)
"""The metadata keys that a record has unless `metadata_keys` is given."""
_json_text: Final[Callable[[str], str]] = json.encoder.encode_basestring

# Each key that can be chosen, with its value where it doesn't apply.
EMPTY_VALUES: dict[str, Any] = {
    key: kind() if kind in (int, float, bool) else "[]" if kind == list[str] else ""
    for key, kind in ChunkMetadata.__annotations__.items()
    if key not in ("children_ids", "is_root", "title", "stream_window_index")
} | DEFAULT_VALUES


def json_list(texts: list[str]) -> str:
    return "[" + ", ".join([_json_text(text) for text in texts]) + "]"


def chosen(keys: Sequence[str], values: dict[str, Any]) -> dict[str, Any]:
    found = {key: values.get(key, EMPTY_VALUES[key]) for key in keys}
    return {key: json_list(value) if isinstance(value, list) else value for key, value in found.items()}


def front_matter_texts(text: str, keys: Sequence[str]) -> dict[str, str]:
    """Each key's value as written, or "". Unreadable front matter has none, so that it can't stop a batch."""
    texts, source = dict.fromkeys(keys, ""), front_matter_source(text)
    if not any(key in source for key in keys):  # parsing YAML is slow
        return texts
    try:
        values = read_front_matter(text, as_text=True)
    except ParseError:
        return texts
    for key in values.keys() & keys:
        written = values[key] if isinstance(values[key], str) else json.dumps(values[key], ensure_ascii=False)
        texts[key] = written if len(written) <= MAX_FRONT_MATTER_VALUE else ""
    return texts
