"""The chunks of a document as the leaves of its section tree."""

from dataclasses import dataclass, field
from typing import Any

from chunkana.chunk import Chunk


@dataclass(repr=False)
class HierarchicalChunkingResult:
    """`chunks` holds every node in pre-order. An unknown id gives `None` or `[]`."""

    chunks: list[Chunk]
    root_id: str
    strategy_used: str
    _by_id: dict[str, Chunk] = field(init=False, compare=False)
    _by_level: dict[int, list[Chunk]] = field(init=False, compare=False)

    def __post_init__(self) -> None:
        self._by_id, self._by_level = {}, {}
        for chunk in self.chunks:
            self._by_id[chunk.metadata["chunk_id"]] = chunk
            self._by_level.setdefault(chunk.metadata["hierarchy_level"], []).append(chunk)

    def get_chunk(self, chunk_id: str) -> Chunk | None:
        """The node with this id."""
        return self._by_id.get(chunk_id)

    def get_children(self, chunk_id: str) -> list[Chunk]:
        """A node's children, in order."""
        chunk = self.get_chunk(chunk_id)
        return [self._by_id[child] for child in chunk.metadata["children_ids"]] if chunk else []

    def get_parent(self, chunk_id: str) -> Chunk | None:
        """A node's parent; the root has none."""
        chunk = self.get_chunk(chunk_id)
        return self.get_chunk(chunk.metadata["parent_id"] or "") if chunk else None

    def get_ancestors(self, chunk_id: str) -> list[Chunk]:
        """The nodes above one, nearest first."""
        parent = self.get_parent(chunk_id)
        return [parent, *self.get_ancestors(parent.metadata["chunk_id"])] if parent else []

    def get_siblings(self, chunk_id: str) -> list[Chunk]:
        """The children of a node's parent, with the node itself."""
        if parent := self.get_parent(chunk_id):
            return self.get_children(parent.metadata["chunk_id"])
        return [self._by_id[chunk_id]] if chunk_id in self._by_id else []

    def get_by_level(self, level: int) -> list[Chunk]:
        """The nodes at a depth, with the root at 0."""
        return list(self._by_level.get(level, ()))

    def get_flat_chunks(self) -> list[Chunk]:
        """The leaves: the same chunks as `chunk_markdown` gives."""
        return [chunk for chunk in self.chunks if chunk.metadata["is_leaf"]]

    def to_tree_dict(self) -> dict[str, Any]:
        """Nested dicts of `id`, `content_preview`, `header_path`, `level` and `children`."""

        def branch(chunk: Chunk) -> dict[str, Any]:
            return {
                "id": chunk.metadata["chunk_id"],
                "content_preview": chunk.content[:100],
                "header_path": chunk.metadata["header_path"],
                "level": chunk.metadata["hierarchy_level"],
                "children": [branch(child) for child in self.get_children(chunk.metadata["chunk_id"])],
            }

        return branch(self._by_id[self.root_id]) if self.chunks else {}

    def __repr__(self) -> str:
        leaves = len(self.get_flat_chunks())
        sections = max(0, len(self.chunks) - leaves - 1)
        return f"<Tree of {leaves} leaves in {sections} sections, {len(self._by_level)} levels, {self.strategy_used}>"
