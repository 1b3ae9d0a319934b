"""Embedders: any function from texts to vectors, and the default one on ONNX Runtime."""

import os
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from chunkana.errors import MissingExtraError, require
from chunkana.tools import HuggingFaceCounter, model_file
from chunkana_vault.errors import VaultError

# It may also have `name`, which the index records, and `count_tokens` with `max_tokens`, which size the chunks.
Embedder = Callable[[list[str]], Sequence[Sequence[float]]]
DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
Loaded = TypeVar("Loaded")


class OnnxEmbedder:
    """A mean-pooled sentence model: a folder or Hugging Face name with tokenizer.json and onnx/model.onnx.

    Nothing is downloaded or loaded until it is first used.
    """

    def __init__(self, name: str = DEFAULT_MODEL, max_tokens: int = 256) -> None:
        self.name = name
        self.max_tokens = max_tokens

    def count_tokens(self, text: str) -> int:
        return self._tokenizer(text)

    def __call__(self, texts: list[str]) -> list[Any]:
        # One text at a time is as fast on a CPU, needs no padding, and gives a text the same vector in any company.
        return [self._embed(text) for text in texts]

    def _embed(self, text: str) -> Any:
        numpy = require("numpy", "vault")
        *body, closing = self._tokenizer.ids(text[: 100 * self.max_tokens])
        ids = numpy.array([[*body[: self.max_tokens - 1], closing]], dtype=numpy.int64)
        inputs = {"input_ids": ids, "attention_mask": numpy.ones_like(ids), "token_type_ids": numpy.zeros_like(ids)}
        states = self._session.run(None, {wanted.name: inputs[wanted.name] for wanted in self._session.get_inputs()})
        return states[0][0].mean(axis=0)

    @cached_property
    def _tokenizer(self) -> HuggingFaceCounter:
        require("tokenizers", "vault")
        return self._load("tokenizer.json", lambda path: HuggingFaceCounter(path.read_text(encoding="utf-8")))

    @cached_property
    def _session(self) -> Any:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # read on import
        onnxruntime = require("onnxruntime", "vault")
        onnxruntime.disable_telemetry_events()
        return self._load("onnx/model.onnx", onnxruntime.InferenceSession)

    def _load(self, file: str, load: Callable[[Path], Loaded]) -> Loaded:
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        try:
            return load(model_file(self.name, file))
        except MissingExtraError:
            raise
        except Exception as error:  # the hub and ONNX Runtime raise many kinds
            raise VaultError(f"could not load {file} of the model {self.name}: {error}") from error


def name_of(embedder: Embedder) -> str:
    name = getattr(embedder, "name", None)
    return name if isinstance(name, str) else getattr(embedder, "__qualname__", type(embedder).__qualname__)
