from collections.abc import Callable
from typing import Any

from llama_index.core.postprocessor.types import BaseNodePostprocessor
from llama_index.core.schema import MetadataMode, NodeRelationship, NodeWithScore, QueryBundle, TextNode
from pydantic import ConfigDict, Field

from chunkana import Hit, Passage, select_passages
from chunkana.records import PREFIX, is_record
from chunkana_llamaindex.nodes import pop_context

_CITATION_KEYS = [prefix + key for key in ("spans", "lines", "anchors", "pages") for prefix in ("", PREFIX)]


class ChunkanaPostprocessor(BaseNodePostprocessor):
    """Keeps the parts of ranked hits that answer the query, as one node for each source. See docs/passages.md."""

    model_config = ConfigDict(extra="forbid")

    budget: int = Field(4000, description="The limit on all the nodes' text together.")
    tokenizer: str | None = Field(None, description="A tokenizer's name; without one, the budget is in characters.")
    length_function: Callable[[str], int] | None = Field(None, description="A function from a text to its size.")

    def model_post_init(self, context: Any) -> None:
        self._postprocess_nodes([])  # a bad option fails now, not at the first query

    @classmethod
    def class_name(cls) -> str:
        return "ChunkanaPostprocessor"

    def _postprocess_nodes(
        self, nodes: list[NodeWithScore], query_bundle: QueryBundle | None = None
    ) -> list[NodeWithScore]:
        query, hits = query_bundle.query_str if query_bundle else "", list(map(_hit, nodes))
        passages = select_passages(
            query, hits, self.budget, tokenizer=self.tokenizer, length_function=self.length_function
        )
        return [_node(passage, nodes[passage.ranks[0]]) for passage in passages]


def _hit(found: NodeWithScore) -> Hit:
    node, metadata, context = found.node, dict(found.node.metadata), ""
    if is_record(metadata, node.node_id):
        context = pop_context(metadata)
        context += "" if "\n\n" in context or context.startswith("\n") else "\n\n"  # it has no block's head
    elif (start := getattr(node, "start_char_idx", None)) is not None:
        metadata.setdefault("start_index", start)
    return Hit(node.get_content(MetadataMode.NONE), metadata, context, node.ref_doc_id)


def _node(passage: Passage, best: NodeWithScore) -> NodeWithScore:
    """It shows its source's metadata to the models as its best hit does, and has that hit's score."""
    hit, ours = best.node, [key for key in _CITATION_KEYS if key in passage.metadata and key not in best.node.metadata]
    node = TextNode(
        text=passage.text,
        metadata=passage.metadata,
        excluded_embed_metadata_keys=[*hit.excluded_embed_metadata_keys, *ours],
        excluded_llm_metadata_keys=[*hit.excluded_llm_metadata_keys, *ours],
        metadata_template=hit.metadata_template,
        metadata_separator=hit.metadata_separator,
        relationships={NodeRelationship.SOURCE: hit.source_node} if hit.source_node else {},
    )
    return NodeWithScore(node=node, score=best.score)
