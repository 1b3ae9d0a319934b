"""One source's records: their texts first, and then their ids, relatives and metadata."""

from collections.abc import Callable
from copy import deepcopy
from typing import Any, Final

from chunkana._build.branches import Branch, section_chunk
from chunkana._build.parents import group_under_parents
from chunkana._build.rendering import cleaned, cleaned_head, context_of
from chunkana._cut.cuts import Cut
from chunkana._cut.cutter import Cutter
from chunkana._outline.headings import Heading
from chunkana.chunk import Chunk
from chunkana.records.options import RecordOptions
from chunkana.records.parts import Part
from chunkana.records.record import Record, Records
from chunkana.records.schema import DEFAULT_KEYS, NO_ID, PREFIX, chosen, json_list

_SCALARS: Final = (str, int, float, type(None))


class Draft:
    def __init__(
        self,
        part: Part,
        options: RecordOptions,
        measure: Callable[[str], int],
        cutter: Cutter,
        cuts: list[Cut],
        chunks: list[Chunk],
        reserved: int,
    ) -> None:
        """`reserved` counts the characters of the frame at the start of each cut's front."""
        self.part = part
        self.options = options
        self.measure = measure
        self.text = cutter.document.text
        self.cuts = cuts
        self.leaves = [
            Record(cut.front[reserved:] if options.add_context else "", chunk.content, chunk, {})
            for cut, chunk in zip(cuts, chunks, strict=True)
        ]
        self._contexts = [leaf.context for leaf in self.leaves]  # for parents, which are not cleaned
        if options.clean_text:
            self._clean()
        self._overlaps = [self._add_overlap(leaf) for leaf in self.leaves] if options.embed_overlap else None
        self.outermost = group_under_parents(cutter, self.cuts, options.max_parent_size)
        self.parents = _parents_among(self.outermost)
        self._keys = None if options.metadata_keys is DEFAULT_KEYS else options.metadata_keys
        self._has_frame = part.source.frame is not None
        self._shared_keys = [key for key in part.inherited if key in options.metadata_keys]
        self._mutable_keys = [key for key, value in part.inherited.items() if not isinstance(value, _SCALARS)]
        self._ids: list[str] = []
        self._parent_ids: dict[Branch, str] = {}
        self._chunks: list[Chunk] | None = None  # if parents are wanted

    def _clean(self) -> None:
        """A chunk that is all noise has nothing to be found by, and gives no record."""
        for leaf in self.leaves:
            leaf.text = cleaned(leaf.chunk)
            if leaf.context and (context := context_of(leaf.chunk, None)).head:
                leaf.context = f"{context.preface()}{cleaned_head(context.head)}\n"
        kept = [index for index, leaf in enumerate(self.leaves) if leaf.text]
        self.cuts, self._contexts = [self.cuts[index] for index in kept], [self._contexts[index] for index in kept]
        self.leaves = [self.leaves[index] for index in kept]

    def _add_overlap(self, leaf: Record) -> int:
        """An overlap in tokens is only an estimate, so it may have to lose a few words. Return its length."""
        frame, previous = self.part.source.frame, leaf.chunk.metadata.get("previous_content", "")
        while previous:
            text = f"{previous}\n{leaf.text}"
            final = leaf.context + text if frame is None else frame.around(leaf.context, text)
            if self.measure(final) <= self.options.config.max_chunk_size:
                leaf.text = text
                return len(previous) + 1
            previous = "".join(previous.split(None, 1)[1:])
        return 0

    def records(self, ids: list[str], with_parents: bool) -> Records:
        """`ids` are those of the leaves, and then of the parents."""
        self._ids, self._parent_ids = ids, dict(zip(self.parents, ids[len(self.leaves) :], strict=True))
        self._chunks = [leaf.chunk for leaf in self.leaves] if with_parents else None
        found = Records(self.part.source, self.leaves, [])
        self._describe_all(self.outermost, NO_ID, 0, found.parents)
        return found

    def _describe_all(self, siblings: list[Branch], parent_id: str, level: int, parents: list[Record]) -> list[str]:
        ids = [self._parent_ids[branch] if branch.children else self._ids[branch.first] for branch in siblings]
        for index, branch in enumerate(siblings):
            own_id, before = ids[index], ids[index - 1] if index else NO_ID
            after = ids[index + 1] if index + 1 < len(ids) else NO_ID
            if not branch.children:
                record, overlap = self.leaves[branch.first], self._overlaps[branch.first] if self._overlaps else 0
            elif self._chunks is None:
                self._describe_all(branch.children, own_id, level + 1, parents)
                continue
            else:
                chunk, overlap = section_chunk(self.text, self._chunks, branch), 0
                parents.append(record := Record(self._contexts[branch.first], chunk.content, chunk, {}))
                record.children_ids = self._describe_all(branch.children, own_id, level + 1, parents)
            record.id, record.parent_id = own_id, parent_id
            record.metadata = self._metadata(record, branch.heading, before, after, level, overlap)
        return ids

    def _metadata(
        self, record: Record, heading: Heading, before: str, after: str, level: int, overlap: int
    ) -> dict[str, Any]:
        part, chunk, known = self.part, record.chunk, record.chunk.metadata
        place = known["start_index"], known["end_index"], chunk.start_line, chunk.end_line
        record.start, record.end, start_line, end_line = place if part.is_whole_text() else part.place(*place)
        start_page, end_page = part.pages(known)
        # A leaf with no parent is its own, so that a retriever never drops it for want of one.
        is_alone = record.parent_id == NO_ID and not record.children_ids
        metadata: dict[str, Any] = {
            "header_path": known["header_path"],
            "header_path_list": json_list(known["header_path_list"]),
            "h1": heading.title_at(1),
            "h2": heading.title_at(2),
            "h3": heading.title_at(3),
            "anchor": part.anchor_of(heading) if part.outer else heading.anchor,
            "content_type": known["content_type"],
            "start_line": start_line,
            "end_line": end_line,
            "start_index": record.start,
            "end_index": record.end,
            "start_page": start_page,
            "end_page": end_page,
            "context_length": overlap + (0 if self._has_frame else len(record.context)),
            "chunk_id": record.id,
            "parent_id": record.id if is_alone else record.parent_id,
            "prev_sibling_id": before,
            "next_sibling_id": after,
            "hierarchy_level": level,
            "previous_content": known.get("previous_content", ""),
            "next_content": known.get("next_content", ""),
        }
        if self._keys is not None:
            metadata = chosen(self._keys, {**known, "is_leaf": not record.children_ids, **metadata})
        for key in self._shared_keys:
            metadata[PREFIX + key] = metadata[key]
        metadata.update(part.inherited)
        for key in self._mutable_keys:
            metadata[key] = deepcopy(metadata[key])
        return metadata


def _parents_among(branches: list[Branch]) -> list[Branch]:
    return [parent for branch in branches if branch.children for parent in (branch, *_parents_among(branch.children))]
