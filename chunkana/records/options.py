"""The options that every adapter takes."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from difflib import get_close_matches
from typing import Any

from chunkana.config import ChunkConfig
from chunkana.errors import ConfigValidationError
from chunkana.records.schema import DEFAULT_KEYS, EMPTY_VALUES

DEFAULT_CHARACTERS = 800
DEFAULT_TOKENS = 256
DEFAULT_FRONT_MATTER_KEYS = ("title", "tags")
_CHUNKS_IN_PARENT = 4

_ALIASES = {"chunk_size": "max_chunk_size", "chunk_overlap": "overlap_size"}
_CONFIG_FIELDS = [field.name for field in fields(ChunkConfig)]
_ADVICE = {
    "separator separators is_separator_regex language paragraph_separator backup_separators "
    "secondary_chunking_regex chunking_tokenizer_fn return_each_line": (
        "leave it out, since cuts follow Markdown's structure; split_level=N starts a chunk at each heading to level N"
    ),
    "headers_to_split_on custom_header_patterns": "use split_level=N; the titles are in the metadata as h1, h2 and h3",
    "strip_headers header_path_separator": "headings stay in the text; see header_path and add_context",
    "encoding_name model_name": "use tokenizer=NAME",
    "tokens_per_chunk max_tokens": "use chunk_size with tokenizer=NAME",
    "chunk_sizes": "use chunk_size and max_parent_size",
    "hierarchical": "call split_with_parents",
    "window_size": "use chunk_overlap, which fills previous_content and next_content",
}


@dataclass(frozen=True)
class RecordOptions:
    """A `RecordMaker`'s options, with the defaults filled in. docs/adapters.md describes each."""

    config: ChunkConfig
    max_parent_size: int
    add_context: bool = True
    clean_text: bool = False
    embed_overlap: bool = False
    metadata_keys: Sequence[str] = DEFAULT_KEYS
    front_matter_keys: Sequence[str] = DEFAULT_FRONT_MATTER_KEYS
    id_keys: Sequence[str] | None = None
    join_pages: bool | None = None


_OWN_FIELDS = [field.name for field in fields(RecordOptions)]


def read_options(options: dict[str, Any]) -> RecordOptions:
    """An option that is None is not given."""
    given = {name: value for name, value in options.items() if value is not None}
    adds_start_index = given.pop("add_start_index", False)
    own = {name: given.pop(name) for name in _OWN_FIELDS if name in given}
    for name, value in own.items():
        own[name] = _checked(name, value)
    if own.get("add_context", True) and given.get("size_includes_context") is False:
        raise ConfigValidationError("size_includes_context=False conflicts with add_context=True, which is the default")
    config = own["config"] = _config(own.get("config"), given)
    parent_size = own.setdefault("max_parent_size", _CHUNKS_IN_PARENT * config.max_chunk_size)
    if type(parent_size) is not int or parent_size < config.max_chunk_size:
        raise ConfigValidationError(
            f"max_parent_size must be an integer of at least the chunk size, {config.max_chunk_size}"
        )
    if adds_start_index and "start_index" not in own.get("metadata_keys", DEFAULT_KEYS):
        own["metadata_keys"] += ("start_index",)
    return RecordOptions(**own)


def _checked(name: str, value: Any) -> Any:
    if name.endswith("_keys"):
        if isinstance(value, str) or not all(isinstance(key, str) for key in value):
            raise ConfigValidationError(f"{name} must be a list of keys, not {value!r}")
        value = tuple(value)
        if name == "metadata_keys" and (unknown := set(value) - EMPTY_VALUES.keys()):
            raise ConfigValidationError(f"metadata_keys must be among {sorted(EMPTY_VALUES)}, not {sorted(unknown)}")
        if name == "id_keys" and not value:
            raise ConfigValidationError("id_keys must name at least one key")
    elif name == "config":
        value = ChunkConfig.from_dict(value) if isinstance(value, dict) else value
        if not isinstance(value, ChunkConfig):
            raise ConfigValidationError(f"config must be a ChunkConfig, not {type(value).__name__}")
    elif name != "max_parent_size" and not isinstance(value, bool):
        raise ConfigValidationError(f"{name} must be True or False, not {value!r}")
    return value


def _config(config: ChunkConfig | None, given: dict[str, Any]) -> ChunkConfig:
    """The limit is hard unless the adapter itself is told otherwise, since embedders truncate silently."""
    _refuse_unknown(given)
    is_soft = given.pop("preserve_atomic_blocks", False)
    if config is not None:
        if given:
            raise ConfigValidationError(f"pass either config or {', '.join(given)}, not both")
        return replace(config, preserve_atomic_blocks=is_soft)
    if callable(given.get("tokenizer")):
        raise ConfigValidationError("tokenizer must be a name; a function from a text to its size is length_function")
    spellings = {field: alias for alias, field in _ALIASES.items() if field not in given}
    for alias, field in _ALIASES.items():
        if alias in given and field in given:
            raise ConfigValidationError(f"pass either {alias} or {field}, not both")
    values = {_ALIASES.get(name, name): value for name, value in given.items()}
    counts_tokens = "tokenizer" in values or values.get("length_function", len) is not len
    values.setdefault("max_chunk_size", DEFAULT_TOKENS if counts_tokens else DEFAULT_CHARACTERS)
    try:
        return ChunkConfig(preserve_atomic_blocks=is_soft, **values)
    except ConfigValidationError as error:
        name, _, rest = str(error).partition(" ")
        raise ConfigValidationError(f"{spellings.get(name, name)} {rest}") from None


def _refuse_unknown(given: dict[str, Any]) -> None:
    for name in given.keys() - _CONFIG_FIELDS - _ALIASES.keys():
        advice = [text for names, text in _ADVICE.items() if name in names.split()]
        close = get_close_matches(name, [*_ALIASES, *_OWN_FIELDS, *_CONFIG_FIELDS], 1)
        hint = f": {advice[0]}" if advice else f"; did you mean {close[0]}?" if close else ""
        raise ConfigValidationError(f"{name} is not an option of Chunkana's{hint}")
