import re
from collections.abc import Sequence
from itertools import count, pairwise
from typing import Any, Self

from llama_index.core.node_parser import NodeParser
from llama_index.core.node_parser.node_utils import default_id_func
from llama_index.core.schema import BaseNode, Document, MetadataMode, NodeRelationship, RelatedNodeInfo, TextNode
from llama_index.core.utils import get_tqdm_iterable
from pydantic import ConfigDict, Field, field_validator, model_validator

from chunkana import ChunkConfig
from chunkana.records import (
    DEFAULT_FRONT_MATTER_KEYS,
    Ids,
    NewId,
    Record,
    RecordMaker,
    Records,
    adapter_config,
    document_identity,
    is_own_record,
    rebase,
)

_RANDOM_ID = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}")
_TEMPLATES = {
    name: TextNode.model_fields[name].default for name in ("metadata_template", "metadata_separator", "text_template")
}


class ChunkanaNodeParser(NodeParser):
    """Parses Markdown into nodes at its structure, within a hard limit. docs/llamaindex.md has the recipes.

    Every option is a JSON field, because a pipeline's cache and its workers see nothing else.
    """

    model_config = ConfigDict(extra="forbid")

    chunk_size: int | None = Field(None, description="The limit on what the embedder and the LLM get for a node.")
    chunk_overlap: int | None = Field(None, description="Overlap, which is metadata unless embed_overlap is set.")
    tokenizer: str | None = Field(None, description="A tokenizer's name; without one, sizes are characters.")
    config: dict[str, Any] | None = Field(None, description="A whole ChunkConfig, instead of the three above.")
    hierarchical: bool = Field(False, description="Also give parent nodes, linked by PARENT and CHILD.")
    max_parent_size: int | None = Field(None, description="The limit on a parent; four chunks by default.")
    add_context: bool = Field(True, description="Show the heading trail and table header to the embedder and LLM.")
    clean_text: bool = Field(False, description="Drop link targets, escapes and table padding from the text.")
    embed_overlap: bool = Field(False, description="Put the end of the chunk before in front of each text.")
    metadata_keys: list[str] | None = Field(None, description="Which of Chunkana's keys to keep.")
    front_matter_keys: list[str] = Field(list(DEFAULT_FRONT_MATTER_KEYS), description="Front matter keys to copy.")

    def __init__(self, *, config: ChunkConfig | dict[str, Any] | None = None, **options: Any) -> None:
        options.pop("class_name", None)
        super().__init__(config=config.to_dict() if isinstance(config, ChunkConfig) else config, **options)  # type: ignore[call-arg]

    @classmethod
    def class_name(cls) -> str:
        return "ChunkanaNodeParser"

    @field_validator("id_func", mode="before")
    @classmethod
    def _forget_serialized_function(cls, value: Any) -> Any:
        return default_id_func if isinstance(value, dict) else value  # `to_dict` keeps only a function's name

    @model_validator(mode="after")
    def _check_options(self) -> Self:
        self._maker()
        return self

    def _maker(self) -> RecordMaker:
        config = None if self.config is None else ChunkConfig.from_dict(self.config)
        return RecordMaker(
            adapter_config(
                config, chunk_size=self.chunk_size, chunk_overlap=self.chunk_overlap, tokenizer=self.tokenizer
            ),
            add_context=self.add_context,
            clean_text=self.clean_text,
            embed_overlap=self.embed_overlap,
            max_parent_size=self.max_parent_size,
            metadata_keys=self.metadata_keys,
            front_matter_keys=self.front_matter_keys,
        )

    def _parse_nodes(self, nodes: Sequence[BaseNode], show_progress: bool = False, **kwargs: Any) -> list[BaseNode]:
        maker, ids = self._maker(), Ids()
        parsed: list[BaseNode] = []
        for source in get_tqdm_iterable(nodes, show_progress, "Parsing nodes"):
            parsed += self._parse(source, maker, ids)
        return parsed

    def _postprocess_parsed_nodes(self, nodes: list[BaseNode], parent_doc_map: dict[str, Document]) -> list[BaseNode]:
        """The base class would replace exact offsets with a text search, and link parents to their children as NEXT."""
        return nodes

    def _parse(self, source: BaseNode, maker: RecordMaker, ids: Ids) -> list[TextNode]:
        text = source.get_content(MetadataMode.NONE)
        is_ours = is_own_record(source.metadata, source.node_id)
        theirs = source.metadata if self.include_metadata else {}
        if is_ours:
            theirs = {key: value for key, value in theirs.items() if key not in (*maker.keys, "context")}
        inherited = {**maker.front_matter(text), **theirs}
        context_key = "chunkana_context" if "context" in inherited else "context"
        reserved, crowding = _reserved(source, theirs, context_key, maker)
        found = maker.records(
            text,
            self._new_id(source, text, ids),
            title=inherited.get("title"),
            reserved=reserved,
            with_sections=self.hierarchical,
        )
        if is_ours:
            rebase(found, text, source.metadata)

        ours = [f"chunkana_{key}" if key in inherited else key for key in maker.keys]
        hidden = [*ours, *(key for key in inherited if key not in theirs), *crowding]
        not_embedded = list(dict.fromkeys((*source.excluded_embed_metadata_keys, *hidden)))
        not_for_llm = list(dict.fromkeys((*source.excluded_llm_metadata_keys, *hidden)))
        # Deleting a document relies on SOURCE naming it, and a docstore's upsert on nothing more.
        origin = source.source_node or RelatedNodeInfo(node_id=source.node_id, node_type=source.get_type())

        # Each argument costs a validation for each node, so only templates that were changed are passed on.
        templates = {
            name: value for name, usual in _TEMPLATES.items() if (value := getattr(source, name, usual)) != usual
        }

        def node(record: Record) -> TextNode:
            metadata = maker.flat_metadata(record, inherited)
            if record.context:
                metadata[context_key] = record.context.rstrip()
            return TextNode(
                id_=record.id,
                text=record.text,
                metadata=metadata,
                excluded_embed_metadata_keys=not_embedded,
                excluded_llm_metadata_keys=not_for_llm,
                relationships={NodeRelationship.SOURCE: origin},
                start_char_idx=record.metadata["start_index"],
                end_char_idx=record.metadata["end_index"],
                **templates,
            )

        nodes = [node(record) for record in (*found.leaves, *found.sections)]
        self._link(nodes, found)
        return nodes

    def _new_id(self, source: BaseNode, text: str, ids: Ids) -> NewId:
        if self.id_func is not default_id_func:
            numbers = count()
            return lambda path, text: self.id_func(next(numbers), source)
        given_id = None if _RANDOM_ID.fullmatch(source.node_id) else source.node_id
        return ids.for_document(document_identity(text, source.metadata, given_id))

    def _link(self, nodes: list[TextNode], found: Records) -> None:
        links = {node.id_: RelatedNodeInfo(node_id=node.id_) for node in nodes}
        if self.include_prev_next_rel:
            for left, right in pairwise(nodes[: len(found.leaves)]):
                left.relationships[NodeRelationship.NEXT] = links[right.id_]
                right.relationships[NodeRelationship.PREVIOUS] = links[left.id_]
        if self.hierarchical:
            by_id = {node.id_: node for node in nodes}
            for section in found.sections:
                by_id[section.id].relationships[NodeRelationship.CHILD] = [
                    links[child.id] for child in section.children
                ]
                for child in section.children:
                    by_id[child.id].relationships[NodeRelationship.PARENT] = links[section.id]


def _reserved(
    source: BaseNode, metadata: dict[str, Any], context_key: str, maker: RecordMaker
) -> tuple[str, list[str]]:
    """The text that LlamaIndex will add to each node's, and the keys hidden so that it takes at most half the limit."""
    unseen = set(source.excluded_embed_metadata_keys) & set(source.excluded_llm_metadata_keys)
    entries = {key: str(value) for key, value in metadata.items() if key not in unseen}
    longest_last, hidden = sorted(entries, key=lambda key: len(entries[key])), list[str]()
    if maker.add_context:
        entries[context_key] = ""
    while entries:
        lines = (source.metadata_template.format(key=key, value=value) for key, value in entries.items())
        template = getattr(source, "text_template", _TEMPLATES["text_template"])
        reserved = template.format(metadata_str=source.metadata_separator.join(lines), content="")
        if not longest_last or 2 * maker.chunker.measure(reserved) <= maker.chunker.config.max_chunk_size:
            return reserved, hidden
        hidden.append(longest_last.pop())
        del entries[hidden[-1]]
    return "", hidden
