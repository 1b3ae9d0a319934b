"""The chunks of a document as the leaves of its section tree."""

from collections import Counter
from dataclasses import dataclass, field
from hashlib import sha256
from itertools import pairwise
from typing import Any

from chunkana.chunk import Chunk, ChunkMetadata, preview
from chunkana.rules import Rules
from chunkana.sections import owner_of
from chunkana.syntax.layout import ROOT, Heading, Layout, lineage

_SUMMARY_OPENING = 500
_SUMMARY_HEADINGS = 100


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
        return self._by_id.get(chunk_id)

    def get_children(self, chunk_id: str) -> list[Chunk]:
        chunk = self.get_chunk(chunk_id)
        return [self._by_id[child] for child in chunk.metadata["children_ids"]] if chunk else []

    def get_parent(self, chunk_id: str) -> Chunk | None:
        chunk = self.get_chunk(chunk_id)
        return self.get_chunk(chunk.metadata["parent_id"] or "") if chunk else None

    def get_ancestors(self, chunk_id: str) -> list[Chunk]:
        """Nearest first."""
        parent = self.get_parent(chunk_id)
        return [parent, *self.get_ancestors(parent.metadata["chunk_id"])] if parent else []

    def get_siblings(self, chunk_id: str) -> list[Chunk]:
        """The chunk itself is among them."""
        if parent := self.get_parent(chunk_id):
            return self.get_children(parent.metadata["chunk_id"])
        return [self._by_id[chunk_id]] if chunk_id in self._by_id else []

    def get_by_level(self, level: int) -> list[Chunk]:
        return list(self._by_level.get(level, ()))

    def get_flat_chunks(self) -> list[Chunk]:
        """The leaves: the same chunks as `chunk_markdown` gives."""
        return [chunk for chunk in self.chunks if chunk.metadata["is_leaf"]]

    def to_tree_dict(self) -> dict[str, Any]:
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


@dataclass(slots=True)
class Branch:
    """A section that has at least two leaves, or the root. A child that is an int is a leaf's index."""

    heading: Heading
    first: int
    last: int
    children: list["Branch | int"]


def outline(layout: Layout, leaves: list[Chunk]) -> Branch:
    """The tree's shape, with no text and no ids. There must be at least one leaf."""
    headings, offset = layout.headings, layout.offset
    opened = [Branch(ROOT, 0, len(leaves) - 1, [])]  # the branch at each depth

    def close(last: int) -> None:
        branch = opened.pop()
        branch.last = last
        opened[-1].children += [branch] if last > branch.first else branch.children

    passed = 0
    for index, leaf in enumerate(leaves):
        start, end = leaf.metadata["start_index"] - offset, leaf.metadata["end_index"] - offset
        before, heading = passed, headings[passed - 1] if passed else ROOT
        while passed < len(headings) and headings[passed].start < end:
            passed += 1
        if passed > before:
            heading = owner_of(heading, headings[before:passed], start, end)
        new = []
        while (depth := len(heading.path)) >= len(opened) or opened[depth].heading is not heading:
            new.append(Branch(heading, index, index, []))
            heading = heading.parent or ROOT
        while len(opened) > depth + 1:
            close(index - 1)
        opened += reversed(new)
        opened[-1].children.append(index)
    while len(opened) > 1:
        close(len(leaves) - 1)
    return opened[0]


def section_chunk(layout: Layout, leaves: list[Chunk], branch: Branch) -> Chunk:
    """An inner node, which spans exactly its leaves."""
    first, last, path = leaves[branch.first], leaves[branch.last], branch.heading.path
    start, end = first.metadata["start_index"], last.metadata["end_index"]
    metadata: ChunkMetadata = {
        "chunk_index": first.metadata["chunk_index"],
        "content_type": "section",
        "strategy": first.metadata["strategy"],
        "header_path": "/" + "/".join(path),
        "header_path_list": path.copy(),
        "start_index": start,
        "end_index": end,
        "has_code": any(leaf.metadata["has_code"] for leaf in leaves[branch.first : branch.last + 1]),
        "chunk_type": "section",
    }
    if path:
        metadata["header_level"] = branch.heading.level
    if shown := sum(heading.start + layout.offset >= start for heading in lineage(branch.heading)):
        metadata["headings_shown"] = shown
    return Chunk(layout.text[start:end], first.start_line, last.end_line, metadata)


def build_tree(layout: Layout, rules: Rules, leaves: list[Chunk]) -> HierarchicalChunkingResult:
    if not leaves:
        return HierarchicalChunkingResult([], "", rules.strategy.name)
    nodes: list[Chunk] = []
    occurrences, taken = Counter[bytes](), set[str]()

    def new_id(*parts: object) -> str:
        key = sha256(repr(parts).encode()).digest()
        while True:  # a collision counts as one more occurrence
            occurrences[key] += 1
            if (chunk_id := sha256(b"%b%d" % (key, occurrences[key])).hexdigest()[:8]) not in taken:
                taken.add(chunk_id)
                return chunk_id

    def add(node: Branch | int, parent_id: str | None, level: int) -> ChunkMetadata:
        chunk = leaves[node] if isinstance(node, int) else section_chunk(layout, leaves, node)
        metadata, children = chunk.metadata, [] if isinstance(node, int) else node.children
        metadata["chunk_id"] = new_id(metadata["header_path_list"], None if children else chunk.content)
        metadata["parent_id"] = parent_id
        metadata["prev_sibling_id"] = metadata["next_sibling_id"] = None
        metadata["hierarchy_level"], metadata["is_leaf"], metadata["is_root"] = level, not children, not level
        nodes.append(chunk)
        added = [add(child, metadata["chunk_id"], level + 1) for child in children]
        metadata["children_ids"] = [child["chunk_id"] for child in added]
        for left, right in pairwise(added):
            left["next_sibling_id"], right["prev_sibling_id"] = right["chunk_id"], left["chunk_id"]
        return metadata

    root = add(outline(layout, leaves), None, 0)
    if rules.config.include_document_summary:
        nodes[0].content = _summary(layout, leaves[0])
        del root["start_index"], root["end_index"]
    return HierarchicalChunkingResult(nodes, root["chunk_id"], rules.strategy.name)


def _summary(layout: Layout, first: Chunk) -> str:
    """The title, the opening and the outline."""
    headings = layout.headings
    title = headings[0] if headings and headings[0].level == 1 else None
    start, end = first.metadata["start_index"] - layout.offset, first.metadata["end_index"] - layout.offset
    if title and title.start <= start:
        start, end = title.body, headings[1].start if len(headings) > 1 else len(layout.view)
    opening = preview(layout.slice(start, min(end, start + 4 * _SUMMARY_OPENING)), _SUMMARY_OPENING)
    entries = [f"{'  ' * (len(h.path) - 1)}- {h.path[-1]}" for h in headings[:_SUMMARY_HEADINGS]]
    return "\n\n".join(filter(None, (f"# {title.path[-1]}" if title else "", opening, "\n".join(entries))))
