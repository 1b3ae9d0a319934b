"""The section tree over a document's chunks."""

from __future__ import annotations

from hashlib import sha256
from typing import Final

from chunkana._cut.cuts import Cut
from chunkana._native import mypyc_attr
from chunkana._outline.headings import ROOT, Heading, Outline, path_text
from chunkana.chunk import Chunk, ChunkMetadata, preview

_SUMMARY_OPENING: Final = 500
_SUMMARY_HEADINGS: Final = 100


@mypyc_attr(acyclic=True, free_list_len=1)
class Branch:
    """The leaves from index `first` to `last`: one leaf, a section that has at least two, or the root."""

    def __init__(self, heading: Heading, first: int) -> None:
        self.heading = heading
        self.first = first
        self.last = first
        self.children: list[Branch] = []


def grow_branches(cuts: list[Cut]) -> Branch:
    """The tree's shape, with no text and no ids. There must be at least one cut."""
    opened = [Branch(ROOT, 0)]  # the branch at each depth
    for index in range(len(cuts)):
        owner = cuts[index].place.owner
        lineage, depth = owner.lineage(), 0
        while depth < min(len(lineage), len(opened) - 1) and opened[depth + 1].heading is lineage[depth]:
            depth += 1
        _close(opened, depth, index - 1)
        opened += [Branch(heading, index) for heading in lineage[depth:]]
        opened[-1].children.append(Branch(owner, index))
    _close(opened, 0, len(cuts) - 1)
    opened[0].last = len(cuts) - 1
    return opened[0]


def _close(opened: list[Branch], depth: int, last: int) -> None:
    while len(opened) > depth + 1:
        branch = opened.pop()
        branch.last = last
        opened[-1].children += [branch] if last > branch.first else branch.children


def section_chunk(text: str, leaves: list[Chunk], branch: Branch) -> Chunk:
    """An inner node, which spans exactly its leaves."""
    first, last, heading = leaves[branch.first], leaves[branch.last], branch.heading
    start, end = first.metadata["start_index"], last.metadata["end_index"]
    path = heading.path()
    metadata: ChunkMetadata = {
        "chunk_index": first.metadata["chunk_index"],
        "content_type": "section",
        "strategy": first.metadata["strategy"],
        "header_path": path_text(path),
        "header_path_list": path,
        "start_index": start,
        "end_index": end,
        "has_code": any(leaf.metadata["has_code"] for leaf in leaves[branch.first : branch.last + 1]),
        "chunk_type": "section",
    }
    if heading.level:
        metadata["header_level"] = heading.level
    if shown := len([above for above in heading.lineage() if above.start >= start]):
        metadata["headings_shown"] = shown
    if "start_page" in first.metadata:
        metadata["start_page"], metadata["end_page"] = first.metadata["start_page"], last.metadata["end_page"]
    if "title" in first.metadata:
        metadata["title"] = first.metadata["title"]
    return Chunk(text[start:end], first.start_line, last.end_line, metadata)


def tree_nodes(outline: Outline, cuts: list[Cut], leaves: list[Chunk], has_summary: bool) -> list[Chunk]:
    """Every node in pre-order, each with its id and those of its relatives."""
    if not leaves:
        return []
    linker = _Linker(outline.document.text, leaves)
    root = linker.add(grow_branches(cuts), None, 0)
    if has_summary:
        linker.nodes[0].content = _summary(outline, cuts[0])
        del root["start_index"], root["end_index"]
    return linker.nodes


class _Linker:
    def __init__(self, text: str, leaves: list[Chunk]) -> None:
        self.text = text
        self.leaves = leaves
        self.nodes: list[Chunk] = []
        self._occurrences: dict[bytes, int] = {}
        self._taken: set[str] = set()

    def add(self, branch: Branch, parent_id: str | None, level: int) -> ChunkMetadata:
        is_leaf = not branch.children
        chunk = self.leaves[branch.first] if is_leaf else section_chunk(self.text, self.leaves, branch)
        chunk_id, metadata = self._new_id(branch.heading.path(), chunk.content if is_leaf else None), chunk.metadata
        metadata["chunk_id"], metadata["parent_id"] = chunk_id, parent_id
        metadata["prev_sibling_id"] = metadata["next_sibling_id"] = None
        metadata["hierarchy_level"], metadata["is_leaf"], metadata["is_root"] = level, is_leaf, level == 0
        self.nodes.append(chunk)
        children = [self.add(child, chunk_id, level + 1) for child in branch.children]
        ids = metadata["children_ids"] = [child["chunk_id"] for child in children]
        for index in range(1, len(children)):
            children[index - 1]["next_sibling_id"], children[index]["prev_sibling_id"] = ids[index], ids[index - 1]
        return metadata

    def _new_id(self, path: list[str], content: str | None) -> str:
        key = sha256(repr((path, content)).encode()).digest()
        while True:  # a collision counts as one more occurrence
            occurrence = self._occurrences[key] = self._occurrences.get(key, 0) + 1
            chunk_id = sha256(key + str(occurrence).encode()).hexdigest()[:8]
            if chunk_id not in self._taken:
                self._taken.add(chunk_id)
                return chunk_id


def _summary(outline: Outline, first: Cut) -> str:
    """The title, the opening and the outline."""
    headings, text = outline.headings, outline.document.text
    title = headings[0] if headings and headings[0].level == 1 else None
    start, end = first.start, first.end
    if title is not None and title.start <= start:
        start, end = title.body, headings[1].start if len(headings) > 1 else len(text)
    opening = preview(text[start : min(end, start + 4 * _SUMMARY_OPENING)], _SUMMARY_OPENING)
    entries = [f"{'  ' * (heading.depth - 1)}- {heading.title}" for heading in headings[:_SUMMARY_HEADINGS]]
    parts = ["" if title is None else f"# {title.title}", opening, "\n".join(entries)]
    return "\n\n".join([part for part in parts if part])
