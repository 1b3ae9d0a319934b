"""Token counters by name: tiktoken's encodings and models, and Hugging Face tokenizers."""

import json
from collections.abc import Callable
from functools import cache
from pathlib import Path

from chunkana.config import ChunkConfig
from chunkana.errors import ConfigValidationError, require

Measure = Callable[[str], int]


def measure_for(config: ChunkConfig) -> Measure:
    """The function that gives a text's size in the config's unit."""
    return config.length_function or (token_counter(config.tokenizer) if config.tokenizer else len)


@cache
def token_counter(name: str) -> Measure:
    if "/" not in name and not name.endswith(".json"):
        tiktoken = require("tiktoken", "tokens")
        try:
            encoding_name = name if name in tiktoken.list_encoding_names() else tiktoken.encoding_name_for_model(name)
        except KeyError:
            return _hugging_face_counter(name)
        encode = tiktoken.get_encoding(encoding_name).encode_ordinary
        return lambda text: len(encode(text))
    return _hugging_face_counter(name)


def _hugging_face_counter(name: str) -> Measure:
    """The count includes the model's special tokens, since they take room in its window too."""
    tokenizers, hub = require("tokenizers", "tokens"), require("huggingface_hub", "tokens")
    path = Path(name) / "tokenizer.json" if Path(name).is_dir() else Path(name)
    try:
        spec = json.loads((path if path.is_file() else Path(hub.hf_hub_download(name, "tokenizer.json"))).read_bytes())
        # A tokenizer file may pad or truncate, which would falsify every count.
        tokenizer = tokenizers.Tokenizer.from_str(json.dumps(spec | {"padding": None, "truncation": None}))
    except Exception as error:  # the hub and tokenizers raise many kinds, down to bare Exception
        raise ConfigValidationError(
            f"tokenizer must be a tiktoken encoding, a Hugging Face model or a tokenizer.json; "
            f"{name!r} could not be loaded: {error}"
        ) from error
    encode = (tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer).encode  # 1.0 moved it
    return lambda text: len(encode(text).ids)
