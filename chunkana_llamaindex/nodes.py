"""From LlamaIndex's documents to sources, and from their records to nodes."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import tee
from typing import Any, NamedTuple

from llama_index.core.schema import BaseNode, Document, MetadataMode, NodeRelationship, RelatedNodeInfo, TextNode

from chunkana.records import (
    PREFIX,
    Frame,
    RecordMaker,
    Records,
    Source,
    context_as_value,
    is_record,
    part_metadata,
    reopens_block,
)
from chunkana.records.copier import Copier

_SOURCE, _PREVIOUS, _NEXT = NodeRelationship.SOURCE, NodeRelationship.PREVIOUS, NodeRelationship.NEXT
_CONTEXT, _TEXT = "\0context\0", "\0text\0"  # stand-ins, to find what the templates put around the two


_new_node, _new_link = Copier(TextNode()), Copier(RelatedNodeInfo(node_id=""))
_TEXT_TEMPLATE = TextNode.model_fields["text_template"].default


class Display(NamedTuple):
    """How a document shows its metadata to the models. Its nodes inherit this."""

    metadata_template: str
    metadata_separator: str
    text_template: str
    not_embedded: tuple[str, ...]
    not_for_llm: tuple[str, ...]


class Traits(NamedTuple):
    """All that a document's nodes depend on, beyond its records."""

    origin_id: str
    display: Display
    shown_keys: tuple[str, ...]
    context_key: str | None
    options: tuple[bool, bool, bool]


class NodeWriter:
    def __init__(
        self,
        maker: RecordMaker,
        copies_metadata: bool,
        links_neighbours: bool,
        with_parents: bool,
        id_func: Callable[[int, BaseNode], str] | None,
    ) -> None:
        self.maker = maker
        self.copies_metadata = copies_metadata
        self.links_neighbours = links_neighbours
        self.with_parents = with_parents
        self.id_func = id_func

    def nodes(self, documents: Iterable[BaseNode]) -> Iterator[TextNode]:
        documents, again = tee(documents)
        split = self.maker.split(map(self._source, documents), with_parents=self.with_parents)
        for found, document in zip(split, again, strict=True):
            if found.leaves:
                yield from self._linked(self._unlinked(found, document), found)

    def _source(self, document: BaseNode) -> Source:
        options, metadata, context = self.maker.options, document.metadata, ""
        theirs = metadata
        if is_record(metadata, document.id_):
            metadata = dict(metadata)
            context = pop_context(metadata)
            theirs = part_metadata(metadata, options.metadata_keys)[0]
        theirs = theirs if self.copies_metadata else {}
        is_taken = "context" in theirs or "context" in options.front_matter_keys
        context_key = (PREFIX + "context" if is_taken else "context") if options.add_context else None
        display = Display(
            document.metadata_template,
            document.metadata_separator,
            getattr(document, "text_template", _TEXT_TEMPLATE),
            tuple(document.excluded_embed_metadata_keys),
            tuple(document.excluded_llm_metadata_keys),
        )
        frame, shown_keys = self._fitting_frame(display, theirs, context_key)
        origin, id_func = document.relationships and document.source_node, self.id_func
        flags = (self.copies_metadata, self.links_neighbours, self.with_parents)
        return Source(
            _text_of(document),
            metadata,
            document.id_,
            frame=frame,
            context=context,
            copies_metadata=self.copies_metadata,
            traits=Traits(origin.node_id if origin else document.id_, display, shown_keys, context_key, flags),
            new_id=None if id_func is None else lambda number: id_func(number, document),
        )

    def _fitting_frame(
        self, display: Display, theirs: dict[str, Any], context_key: str | None
    ) -> tuple[Frame, tuple[str, ...]]:
        """The frame, and the keys in it. The longest values are hidden while it takes over half the limit."""
        entries = {
            key: str(value)
            for key, value in theirs.items()
            if key not in display.not_embedded or key not in display.not_for_llm
        }
        while True:
            frame = _frame(display, tuple(entries.items()), context_key)
            if not entries or 2 * self.maker.measure("".join(frame)) <= self.maker.limit:
                return frame, tuple(entries)
            del entries[max(entries, key=lambda key: len(entries[key]))]

    def _unlinked(self, found: Records, document: BaseNode) -> list[TextNode]:
        _, display, shown_keys, key, _ = found.source.traits
        not_embedded, not_for_llm = _exclusions(display, tuple(found.leaves[0].metadata), shown_keys, key)
        # Deleting a document relies on SOURCE naming it, and a docstore's upsert on nothing more.
        origin = (document.relationships and document.source_node) or _link(document.id_, document.get_type())
        nodes = []
        for record in found.leaves + found.parents:
            context, template = record.context, display.text_template
            empty = [] if context or key is None else [key]
            if key is not None:
                record.metadata[key] = context and context_as_value(context)
            if context and reopens_block(context):
                template = template.replace("{metadata_str}\n\n{content}", "{metadata_str}\n{content}")
            fields = {
                "id_": record.id,
                "text": record.text,
                "metadata": record.metadata,
                "excluded_embed_metadata_keys": not_embedded + empty,
                "excluded_llm_metadata_keys": not_for_llm + empty,
                "relationships": {_SOURCE: origin},
                "start_char_idx": record.start,
                "end_char_idx": record.end,
                "metadata_template": display.metadata_template,
                "metadata_separator": display.metadata_separator,
                "text_template": template,
            }
            nodes.append(_new_node(fields))
        return nodes

    def _linked(self, nodes: list[TextNode], found: Records) -> list[TextNode]:
        if len(nodes) == 1 or not (self.links_neighbours or found.parents):
            return nodes
        records = found.leaves + found.parents
        links = {record.id: _link(record.id) for record in records}
        for index in range(1, len(found.leaves)) if self.links_neighbours else ():
            nodes[index].relationships[_PREVIOUS] = links[records[index - 1].id]
            nodes[index - 1].relationships[_NEXT] = links[records[index].id]
        for node, record in zip(nodes, records, strict=True) if found.parents else ():
            if record.parent_id in links:
                node.relationships[NodeRelationship.PARENT] = links[record.parent_id]
            if record.children_ids:
                node.relationships[NodeRelationship.CHILD] = [links[child] for child in record.children_ids]
        return nodes


def pop_context(metadata: dict[str, Any]) -> str:
    """Take the context out of one of our nodes' metadata."""
    return str(metadata.pop(PREFIX + "context" if PREFIX + "context" in metadata else "context", ""))


def _link(node_id: str, node_type: str | None = None) -> RelatedNodeInfo:
    return _new_link({"node_id": node_id, "node_type": node_type, "metadata": {}})


def _text_of(document: BaseNode) -> str:
    if type(document) is Document and document.text_resource is not None:  # `get_content` is slow
        return document.text_resource.text or ""
    return document.get_content(MetadataMode.NONE)


@lru_cache(1)
def _frame(display: Display, entries: tuple[tuple[str, str], ...], context_key: str | None) -> Frame:
    entries = entries if context_key is None else (*entries, (context_key, _CONTEXT))
    lines = [display.metadata_template.format(key=key, value=value) for key, value in entries]
    template = display.text_template if lines else "{content}"
    whole = template.format(metadata_str=display.metadata_separator.join(lines), content=_TEXT)
    front, _, after = whole.partition(_TEXT)
    before, _, between = front.partition(_CONTEXT)
    return Frame(before, between, after)


@lru_cache(1)
def _exclusions(
    display: Display, keys: tuple[str, ...], shown_keys: tuple[str, ...], context_key: str | None
) -> list[list[str]]:
    hidden = [key for key in keys if key not in shown_keys]
    return [
        [key for key in dict.fromkeys((*inherited, *hidden)) if key != context_key]
        for inherited in (display.not_embedded, display.not_for_llm)
    ]
