import pickle
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from llama_index.core.node_parser import NodeParser
from llama_index.core.node_parser.node_utils import default_id_func
from llama_index.core.schema import BaseNode, Document
from llama_index.core.utils import get_tqdm_iterable
from pydantic import Field, field_serializer, field_validator

from chunkana import ChunkConfig, ConfigValidationError
from chunkana.records import RecordMaker
from chunkana_llamaindex.nodes import NodeWriter

_PROBES = ("", "The ferry leaves at 09:45, weather permitting.", "```py\n\tx_1 = f(y)\n```", "Паром 渡口 👩‍👧")


class ChunkanaNodeParser(NodeParser):
    """Parses Markdown into nodes at its structure, within a hard limit. docs/adapters.md has the options.

    Any other keyword is a `ChunkConfig` field. Every option is held in a field, because a pipeline's cache and its
    workers see nothing else.
    """

    chunk_size: int | None = Field(None, description="The limit on what the embedder and the LLM get for a node.")
    chunk_overlap: int | None = Field(None, description="Overlap, which is metadata unless embed_overlap is set.")
    tokenizer: str | None = Field(None, description="A tokenizer's name; without one, sizes are characters.")
    length_function: Callable[[str], int] | None = Field(None, description="A function from a text to its size.")
    config: dict[str, Any] | None = Field(None, description="A whole ChunkConfig, instead of its single fields.")
    hierarchical: bool = Field(False, description="Also give parent nodes, linked by PARENT and CHILD.")
    max_parent_size: int | None = Field(None, description="The limit on a parent; four chunks by default.")
    add_context: bool = Field(True, description="Show the heading trail and table header to the embedder and LLM.")
    clean_text: bool = Field(False, description="Drop link targets, escapes and table padding from the text.")
    embed_overlap: bool = Field(False, description="Put the end of the chunk before in front of each text.")
    metadata_keys: list[str] | None = Field(None, description="Which of Chunkana's keys to keep.")
    front_matter_keys: list[str] | None = Field(None, description="Front matter keys to copy.")
    id_keys: list[str] | None = Field(None, description="The keys that identify a document, so that ids survive edits.")
    join_pages: bool | None = Field(
        None, description="Whether documents are pages of one source; None lets their metadata say."
    )
    more_options: dict[str, Any] = Field(default_factory=dict, description="The keywords that have no field here.")

    def __init__(self, **options: Any) -> None:
        options.pop("class_name", None)
        given = {name: options.pop(name) for name in list(options) if name in type(self).model_fields}
        given["more_options"] = {**given.get("more_options", {}), **options}
        if isinstance(given.get("length_function"), dict):
            raise ConfigValidationError("length_function can't be read from a dict; pass it again, or name a tokenizer")
        _maker(given)  # it checks the options, with the same errors as in LangChain
        if isinstance(config := given.get("config"), ChunkConfig):
            given["length_function"] = config.length_function
            given["config"] = replace(config, length_function=None).to_dict()
        super().__init__(**given)

    @classmethod
    def class_name(cls) -> str:
        return "ChunkanaNodeParser"

    @field_validator("id_func", mode="before")
    @classmethod
    def _forget_serialized_function(cls, value: Any) -> Any:
        return default_id_func if isinstance(value, dict) else value  # `to_dict` keeps only a function's name

    @field_serializer("length_function")
    def _describe_function(self, measure: Callable[[str], int] | None) -> dict[str, Any] | None:
        """A pipeline's cache must tell two functions apart, and their names don't."""
        return None if measure is None else {"sizes": [float(measure(probe)) for probe in _PROBES]}

    def __getstate__(self) -> dict[str, Any]:
        pickle.dumps(self.length_function)  # the base class would drop it, and workers would count characters
        return super().__getstate__()

    def _parse_nodes(self, nodes: Sequence[BaseNode], show_progress: bool = False, **kwargs: Any) -> list[BaseNode]:
        id_func = None if self.id_func is default_id_func else self.id_func
        maker = _maker(dict(self))
        writer = NodeWriter(maker, self.include_metadata, self.include_prev_next_rel, self.hierarchical, id_func)
        return list(writer.nodes(get_tqdm_iterable(nodes, show_progress, "Parsing nodes")))

    def _postprocess_parsed_nodes(self, nodes: list[BaseNode], parent_doc_map: dict[str, Document]) -> list[BaseNode]:
        """The base class would replace exact offsets with a text search, and link parents to their children as NEXT."""
        return nodes


def _maker(fields: dict[str, Any]) -> RecordMaker:
    options = {name: value for name, value in fields.items() if name not in (*NodeParser.model_fields, "hierarchical")}
    options |= options.pop("more_options")
    if isinstance(options.get("config"), dict) and options.get("length_function"):
        config = ChunkConfig.from_dict(options["config"])
        options["config"] = replace(config, length_function=options.pop("length_function"))
    return RecordMaker(**options)
