"""How a sentence model is to be used, from its own files. A wrong guess gives poor vectors and no error."""

import json
import re
from dataclasses import dataclass
from typing import Any

from chunkana.errors import MissingExtraError
from chunkana.tools import model_file
from chunkana_vault.errors import VaultError

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
POOLINGS = {"mean": "mean_tokens", "cls": "cls_token", "max": "max_tokens", "last": "lasttoken"}
_LONGEST_WINDOW = 512  # longer chunks retrieve worse, whatever the model can take
_PLAIN_MODULES = ("Transformer", "Pooling", "Normalize")
_PREFIX_IN_CARD = re.compile(r"""["'`](?:search_)?query: |Represent this sentence|Instruct: """)


@dataclass(frozen=True)
class Usage:
    pooling: str
    max_tokens: int
    query_prefix: str
    passage_prefix: str


def usage_of(
    model: str, pooling: str | None, max_tokens: int | None, query_prefix: str | None, passage_prefix: str | None
) -> Usage:
    """An option that is given overrules the model's files."""
    if pooling not in (None, *POOLINGS):
        raise VaultError(f"pooling must be one of {', '.join(POOLINGS)}, not {pooling!r}")
    if model == DEFAULT_MODEL:
        return Usage(pooling or "mean", max_tokens or 256, query_prefix or "", passage_prefix or "")
    modules = [module["type"].rpartition(".")[2] for module in _json(model, "modules.json") or []]
    if others := [name for name in modules if name not in _PLAIN_MODULES]:
        raise VaultError(
            f"the model {model} has a {others[0]} layer, which its ONNX file lacks; use a LangChain embedder"
        )
    pooling = pooling or _pooling(model)
    if query_prefix is None and passage_prefix is None:
        query_prefix, passage_prefix = _prefixes(model)
    return Usage(pooling, max_tokens or _window(model), query_prefix or "", passage_prefix or "")


def _pooling(model: str) -> str:
    config = _json(model, "1_Pooling/config.json") or {}
    modes = [key.removeprefix("pooling_mode_") for key, value in config.items() if "pooling_mode_" in key and value]
    modes = modes or [config.get("pooling_mode")]
    known = [name for name, mode in POOLINGS.items() if modes in ([mode], [name])]
    if not known:
        raise _untold(model, "how it pools its tokens", "pooling")
    return known[0]


def _window(model: str) -> int:
    window = (_json(model, "sentence_bert_config.json") or {}).get("max_seq_length")
    window = window or (_json(model, "tokenizer_config.json") or {}).get("model_max_length")
    if type(window) is not int or window > 10**6:  # a huge number stands for none
        raise _untold(model, "how many tokens it takes", "max_tokens")
    return min(window, _LONGEST_WINDOW)


def _prefixes(model: str) -> tuple[str, str]:
    prompts = (_json(model, "config_sentence_transformers.json") or {}).get("prompts") or {}
    query, passage = prompts.get("query", ""), prompts.get("document") or prompts.get("passage", "")
    if not (query or passage) and _PREFIX_IN_CARD.search(_text(model, "README.md")):
        raise _untold(model, "which prefixes it needs, though its card names some", "query_prefix and passage_prefix")
    return query, passage


def _untold(model: str, what: str, option: str) -> VaultError:
    flags = " and ".join(f"--{name.replace('_', '-')}" for name in option.split(" and "))
    return VaultError(
        f"the files of the model {model} can't be fetched or don't say {what}; give OnnxEmbedder {option} ({flags})"
    )


def _json(model: str, name: str) -> Any:
    return json.loads(_text(model, name) or "null")


def _text(model: str, name: str) -> str:
    try:
        return model_file(model, name).read_text(encoding="utf-8")
    except MissingExtraError:
        raise
    except Exception:  # the hub raises many kinds for a file that isn't there
        return ""
