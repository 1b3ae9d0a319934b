"""One source's records: their texts first, and then their ids, relatives and metadata."""

from collections.abc import Callable
from copy import deepcopy
from typing import Any, Final

from chunkana._build.branches import Branch, section_chunk
from chunkana._build.facts import PREAMBLE_PATH, Contents, pages_of
from chunkana._build.overlap import tail
from chunkana._build.parents import group_under_parents
from chunkana._build.rendering import cleaned, cleaned_head, context_of
from chunkana._build.slices import Slice
from chunkana._cut.cutter import Cutter
from chunkana._native import mypyc_attr
from chunkana._outline.headings import Heading, path_text
from chunkana.chunk import Chunk
from chunkana.records.options import RecordOptions
from chunkana.records.parts import Part
from chunkana.records.record import Record, Records
from chunkana.records.schema import COMMENT_TYPE, DEFAULT_KEYS, DEFAULT_VALUES, NO_ID, PREFIX, chosen, json_list
from chunkana.records.sources import anchor_in

_SCALARS: Final = (str, int, float, type(None))


@mypyc_attr(acyclic=True, free_list_len=1)
class Leaf:
    """A record that has no id yet."""

    def __init__(self, sliced: Slice, context: str, previous_tail: str, next_opening: str) -> None:
        self.sliced = sliced
        self.context = context
        self.plain_context = context  # for parents, which are not cleaned
        self.text = sliced.content
        self.previous_tail = previous_tail
        self.next_opening = next_opening
        self.is_comment = False  # or a piece of one
        self.overlap = 0  # the length of what stands in `text` before its own
        self.chunk: Chunk | None = None  # only if the options need one


class Draft:
    def __init__(
        self, part: Part, options: RecordOptions, measure: Callable[[str], int], cutter: Cutter, leaves: list[Leaf]
    ) -> None:
        self.part = part
        self.options = options
        self.measure = measure
        self.cutter = cutter
        self.leaves = _cleaned(leaves) if options.clean_text else leaves
        if options.embed_overlap:
            for leaf, previous in zip(self.leaves, _tails(self.leaves, options.clean_text), strict=True):
                self._add_overlap(leaf, previous)
        cuts = [leaf.sliced.cut for leaf in self.leaves]
        self.outermost = group_under_parents(cutter, cuts, options.max_parent_size)
        self.parents: list[Branch] = []
        _add_parents(self.outermost, self.parents)

    def final_text(self, context: str, text: str) -> str:
        """As a model gets it."""
        frame = self.part.source.frame
        return context + text if frame is None else frame.around(context, text)

    def _add_overlap(self, leaf: Leaf, previous: str) -> None:
        """An overlap in tokens is only an estimate, so it may have to lose a few words."""
        limit = self.options.config.max_chunk_size
        while previous and self.measure(self.final_text(leaf.context, f"{previous}\n{leaf.text}")) > limit:
            previous = "".join(previous.split(None, 1)[1:])
        if previous:
            leaf.text, leaf.overlap = f"{previous}\n{leaf.text}", len(previous) + 1

    def records(self, ids: list[str], with_parents: bool) -> Records:
        """`ids` are those of the leaves, and then of the parents."""
        writer = _Writer(self, ids, with_parents)
        writer.write_all(self.outermost, NO_ID, 0)
        return Records(self.part.source, writer.leaves, writer.parents)


def leaves_of(slices: list[Slice], chunks: list[Chunk], reserved: int, adds_context: bool) -> list[Leaf]:
    """`chunks` may be empty. `reserved` counts the characters of the frame at the start of each cut's front."""
    leaves: list[Leaf] = []
    for index, sliced in enumerate(slices):
        previous_tail = slices[index - 1].tail() if index else ""
        next_opening = slices[index + 1].opening() if index + 1 < len(slices) else ""
        leaves.append(Leaf(sliced, sliced.cut.front[reserved:] if adds_context else "", previous_tail, next_opening))
        leaves[index].chunk = chunks[index] if chunks else None
    return leaves


def _cleaned(leaves: list[Leaf]) -> list[Leaf]:
    """A chunk that is all noise has nothing to be found by, and gives no record."""
    for leaf in leaves:
        assert leaf.chunk is not None
        leaf.text = cleaned(leaf.chunk)
        if leaf.context and (context := context_of(leaf.chunk, None)).head:
            leaf.context = f"{context.preface()}{cleaned_head(context.head)}\n"
    return [leaf for leaf in leaves if leaf.text]


def _tails(leaves: list[Leaf], are_cleaned: bool) -> list[str]:
    """For each, the end of the one before. Noise must not come back with it."""
    tails = ["" if index and leaves[index - 1].is_comment else leaf.previous_tail for index, leaf in enumerate(leaves)]
    for index in range(len(leaves) if are_cleaned else 0):
        tails[index] = tail(leaves[index - 1].text, len(tails[index])) if index and tails[index] else ""
    return tails


def _add_parents(branches: list[Branch], parents: list[Branch]) -> None:
    for branch in branches:
        if branch.children:
            parents.append(branch)
            _add_parents(branch.children, parents)


class _Writer:
    def __init__(self, draft: Draft, ids: list[str], with_parents: bool) -> None:
        self.draft = draft
        self.part = part = draft.part
        self.leaves: list[Record] = []
        self.parents: list[Record] = []
        self._with_parents = with_parents
        self._ids = ids
        self._parent_ids = {parent: ids[len(draft.leaves) + index] for index, parent in enumerate(draft.parents)}
        keys = draft.options.metadata_keys
        self._keys = None if keys is DEFAULT_KEYS else keys
        self._chunks = [leaf.chunk for leaf in draft.leaves if leaf.chunk is not None]
        self._has_frame = part.source.frame is not None
        self._shared_keys = [key for key in part.inherited if key in keys]
        self._mutable_keys = [key for key, value in part.inherited.items() if not isinstance(value, _SCALARS)]
        # Copying a dict that has the keys is quicker than growing one.
        self._template = DEFAULT_VALUES | part.inherited

    def write_all(self, siblings: list[Branch], parent_id: str, level: int) -> list[str]:
        ids = [self._parent_ids[branch] if branch.children else self._ids[branch.first] for branch in siblings]
        for index, branch in enumerate(siblings):
            own_id = ids[index]
            if branch.children and not self._with_parents:
                self.write_all(branch.children, own_id, level + 1)
                continue
            metadata = self._template.copy()
            metadata["chunk_id"] = own_id
            # A leaf with no parent is its own, so that a retriever never drops it for want of one.
            metadata["parent_id"] = parent_id if level or branch.children else own_id
            metadata["prev_sibling_id"] = ids[index - 1] if index else NO_ID
            metadata["next_sibling_id"] = ids[index + 1] if index + 1 < len(ids) else NO_ID
            metadata["hierarchy_level"] = level
            record = self._record(branch, metadata, own_id, parent_id)
            if branch.children:
                self.parents.append(record)
                record.children_ids = self.write_all(branch.children, own_id, level + 1)
            else:
                self.leaves.append(record)
        return ids

    def _record(self, branch: Branch, metadata: dict[str, Any], own_id: str, parent_id: str) -> Record:
        leaf, cutter, part = self.draft.leaves[branch.first], self.draft.cutter, self.part
        first, last = leaf.sliced, self.draft.leaves[branch.last].sliced
        self._add_headings(metadata, branch.heading)
        if branch.children:
            context, overlap = leaf.plain_context, 0
            text = content = cutter.document.text[first.cut.start : last.cut.end]
            metadata["content_type"] = "section"
            metadata["previous_content"] = metadata["next_content"] = ""
        else:
            context, overlap, text, content = leaf.context, leaf.overlap, leaf.text, first.content
            metadata["content_type"] = Contents(first.blocks).content_type(first.cut, cutter.plan)
            if metadata["content_type"] == "preamble":
                metadata["header_path"] = PREAMBLE_PATH
            if leaf.is_comment or (part.outer is not None and part.outer.get("content_type") == COMMENT_TYPE):
                metadata["content_type"] = COMMENT_TYPE
            metadata["previous_content"], metadata["next_content"] = leaf.previous_tail, leaf.next_opening
        metadata["context_length"] = overlap + (0 if self._has_frame else len(context))
        start, end, start_line, end_line = part.place(first.cut.start, last.cut.end, first.start_line, last.end_line)
        metadata["start_index"], metadata["end_index"] = start, end
        metadata["start_line"], metadata["end_line"] = start_line, end_line
        pages = (
            (pages_of(cutter.document, first)[0], pages_of(cutter.document, last)[1])
            if cutter.document.pages
            else (0, 0)
        )
        metadata["start_page"], metadata["end_page"] = part.pages(pages)
        return Record(context, text, content, self._finished(metadata, branch), own_id, start, end, parent_id)

    def _add_headings(self, metadata: dict[str, Any], heading: Heading) -> None:
        path = heading.path()
        metadata["header_path"], metadata["header_path_list"] = path_text(path), json_list(path)
        metadata["h1"], metadata["h2"], metadata["h3"] = heading.title_at(1), heading.title_at(2), heading.title_at(3)
        metadata["anchor"] = heading.anchor if self.part.outer is None else anchor_in(self.part.outer, heading)

    def _finished(self, metadata: dict[str, Any], branch: Branch) -> dict[str, Any]:
        """With the keys that were chosen, and the source's own values for the keys that it has too."""
        if self._keys is not None:
            text, chunks = self.draft.cutter.document.text, self._chunks
            chunk = section_chunk(text, chunks, branch) if branch.children else chunks[branch.first]
            ours = {key: metadata[key] for key in DEFAULT_KEYS}
            metadata = chosen(self._keys, {**chunk.metadata, "is_leaf": not branch.children, **ours})
        for key in self._shared_keys:
            metadata[PREFIX + key] = metadata[key]
        if self._keys is not None or self._shared_keys:
            metadata.update(self.part.inherited)
        for key in self._mutable_keys:
            metadata[key] = deepcopy(metadata[key])
        return metadata
