"""Token counters by name: tiktoken's encodings and models, and Hugging Face tokenizers."""

import json
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from chunkana.config import ChunkConfig
from chunkana.errors import ConfigValidationError, MissingExtraError, require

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
        try:
            encode = tiktoken.get_encoding(encoding_name).encode_ordinary
        except Exception as error:  # the download raises many kinds, from whichever HTTP library is installed
            raise ConfigValidationError(
                f"tokenizer {name!r} could not be loaded. tiktoken downloads an encoding on first use; without a "
                f"network, set TIKTOKEN_CACHE_DIR to a folder that has it. The cause: {error}"
            ) from error
        return lambda text: len(encode(text))
    return _hugging_face_counter(name)


class HuggingFaceCounter:
    """Counts with the text of a tokenizer.json. Special tokens count, since they take room in a model's window."""

    def __init__(self, spec: str) -> None:
        self._spec = spec
        # A tokenizer file may pad or truncate, which would falsify every count.
        plain = json.dumps(json.loads(spec) | {"padding": None, "truncation": None})
        tokenizer = require("tokenizers", "tokens").Tokenizer.from_str(plain)
        self._encode = (tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer).encode  # 1.0 moved it

    def __call__(self, text: str) -> int:
        return len(self.ids(text))

    def ids(self, text: str) -> list[int]:
        ids: list[int] = self._encode(text.encode(errors="replace").decode()).ids  # it rejects lone surrogates
        return ids

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._spec,)


def model_file(model: str, name: str) -> Path:
    """A file of a model that is a local folder or on Hugging Face. One that is cached needs no network."""
    if Path(model).is_dir():
        return Path(model, name)
    hub = require("huggingface_hub", "tokens")
    cached = hub.try_to_load_from_cache(model, name)
    return Path(cached if isinstance(cached, str) else hub.hf_hub_download(model, name))


def _hugging_face_counter(name: str) -> Measure:
    try:
        path = Path(name) if name.endswith(".json") else model_file(name, "tokenizer.json")
        return HuggingFaceCounter(path.read_text(encoding="utf-8"))
    except MissingExtraError:
        raise
    except Exception as error:  # the hub and tokenizers raise many kinds, down to bare Exception
        raise ConfigValidationError(
            f"tokenizer must be a tiktoken encoding, a Hugging Face model or a tokenizer.json; "
            f"{name!r} could not be loaded: {error}"
        ) from error
