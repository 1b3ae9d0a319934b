"""Embedders: any function from texts to vectors, and the default one on ONNX Runtime."""

import os
import re
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol, TypeVar

from chunkana.errors import MissingExtraError, require
from chunkana.tools import HuggingFaceCounter, model_file
from chunkana_vault.errors import VaultError
from chunkana_vault.models import DEFAULT_MODEL, Usage, usage_of

# In the ONNX file: the key "location", and then a value with its length in front.
_EXTERNAL_DATA = re.compile(rb"\n\x08location\x12(.)(\w[\w.-]*)", re.DOTALL)
_LARGEST_GRAPH = 20 * 2**20  # bytes; a larger file has its weights in it
_NAME_KEYS = ("name", "model_name", "model")
Loaded = TypeVar("Loaded")


class Embeddings(Protocol):
    """As LangChain's are."""

    def embed_query(self, text: str) -> Sequence[float]: ...

    def embed_documents(self, texts: list[str]) -> Sequence[Sequence[float]]: ...


Embedder = Callable[[list[str]], Sequence[Sequence[float]]] | Embeddings
"""A function from texts to vectors, or a LangChain `Embeddings`.

It may also have `name`, which the index records, and `count_tokens` with `max_tokens`, which size the chunks.
"""


class OnnxEmbedder:
    """A sentence model: a folder or Hugging Face name with tokenizer.json and onnx/model.onnx.

    What the options leave open is read from the model's files. Nothing is downloaded or loaded until it is first used.
    Its vectors have length 1.
    """

    def __init__(
        self,
        name: str = DEFAULT_MODEL,
        max_tokens: int | None = None,
        *,
        pooling: str | None = None,
        query_prefix: str | None = None,
        passage_prefix: str | None = None,
    ) -> None:
        self.name = name
        self._options = pooling, max_tokens, query_prefix, passage_prefix

    @cached_property
    def usage(self) -> Usage:
        """The model's pooling, window and prefixes."""
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        return usage_of(self.name, *self._options)

    @property
    def max_tokens(self) -> int:
        """The model's window. It ignores what comes after."""
        return self.usage.max_tokens

    def count_tokens(self, text: str) -> int:
        """How much of the window a passage takes."""
        return self._tokenizer(self.usage.passage_prefix + text)

    def __call__(self, texts: list[str]) -> list[Any]:
        # One text at a time is as fast on a CPU, needs no padding, and gives a text the same vector in any company.
        return [self._embed(self.usage.passage_prefix + text) for text in texts]

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        """A vector for each passage."""
        return [vector.tolist() for vector in self(texts)]

    def embed_query(self, text: str) -> list[float]:
        """The vector of a query."""
        return list(self._embed(self.usage.query_prefix + text).tolist())

    def _embed(self, text: str) -> Any:
        numpy, pooling = require("numpy", "vault"), self.usage.pooling
        *body, closing = self._tokenizer.ids(text[: 100 * self.max_tokens])
        ids = numpy.array([[*body[: self.max_tokens - 1], closing]], dtype=numpy.int64)
        inputs = {"input_ids": ids, "attention_mask": numpy.ones_like(ids), "token_type_ids": numpy.zeros_like(ids)}
        names = [wanted.name for wanted in self._session.get_inputs()]
        if unknown := set(names) - inputs.keys():
            raise VaultError(f"the model {self.name} needs the input {min(unknown)}; use a LangChain embedder")
        vector = self._session.run(None, {name: inputs[name] for name in names})[0][0]
        if vector.ndim == 2:  # else the file pools by itself
            vector = {"mean": vector.mean(axis=0), "max": vector.max(axis=0), "cls": vector[0], "last": vector[-1]}[
                pooling
            ]
        return vector / numpy.linalg.norm(vector)

    @cached_property
    def _tokenizer(self) -> HuggingFaceCounter:
        require("tokenizers", "vault")
        return self._load("tokenizer.json", lambda path: HuggingFaceCounter(path.read_text(encoding="utf-8")))

    @cached_property
    def _session(self) -> Any:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # read on import
        onnxruntime = require("onnxruntime", "vault")
        onnxruntime.disable_telemetry_events()

        def open_session(path: Path) -> Any:
            options = onnxruntime.SessionOptions()
            # A large model keeps its weights in further files, which the graph names.
            names = _EXTERNAL_DATA.findall(path.read_bytes()) if path.stat().st_size < _LARGEST_GRAPH else []
            if files := sorted({name[: length[0]].decode() for length, name in names}):
                weights = [self._load(f"onnx/{name}", Path.read_bytes) for name in files]
                options.add_external_initializers_from_files_in_memory(files, weights, list(map(len, weights)))
            return onnxruntime.InferenceSession(path, options)

        return self._load("onnx/model.onnx", open_session)

    def _load(self, file: str, load: Callable[[Path], Loaded]) -> Loaded:
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        try:
            return load(model_file(self.name, file))
        except MissingExtraError:
            raise
        except Exception as error:  # the hub and ONNX Runtime raise many kinds
            raise VaultError(f"could not load {file} of the model {self.name}: {error}") from error


class Model:
    """Any kind of embedder, as the vault uses it."""

    def __init__(self, embedder: Any) -> None:
        self._has_methods = hasattr(embedder, "embed_query") and hasattr(embedder, "embed_documents")
        if not (self._has_methods or callable(embedder)):
            raise TypeError(
                "embedder must be a model's name, a function from a list of texts to their vectors, "
                "or have embed_query and embed_documents"
            )
        self._embedder = embedder
        self.count_tokens: Callable[[str], int] | None = getattr(embedder, "count_tokens", None)

    @property
    def max_tokens(self) -> int:
        return getattr(self._embedder, "max_tokens", 256)

    @cached_property
    def name(self) -> str:
        """What the index records. It differs whenever the stored vectors would."""
        embedder = self._embedder
        names = [value for key in _NAME_KEYS if isinstance(value := getattr(embedder, key, None), str)]
        name: str = names[0] if names else getattr(embedder, "__qualname__", type(embedder).__qualname__)
        if isinstance(embedder, OnnxEmbedder) and (embedder.usage.pooling != "mean" or embedder.usage.passage_prefix):
            return f"{name} ({embedder.usage.pooling}, {embedder.usage.passage_prefix!r})"
        return name

    def vectors(self, texts: list[str], as_query: bool) -> Any:
        """One row of length 1 for each text."""
        numpy, embedder = require("numpy", "vault"), self._embedder
        if self._has_methods:
            found = list(map(embedder.embed_query, texts)) if as_query else embedder.embed_documents(texts)
        else:
            found = embedder(texts)
        vectors = numpy.asarray(found, dtype="<f4")
        if vectors.ndim != 2 or len(vectors) != len(texts) or not numpy.isfinite(vectors).all():
            raise VaultError("the embedder must give one vector of finite numbers for each text")
        return vectors / numpy.maximum(numpy.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
