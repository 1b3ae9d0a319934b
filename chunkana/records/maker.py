"""Chunks as a store wants them: text, flat metadata, store-wide ids and parents. The adapters share this."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from itertools import repeat
from typing import Any, cast

from chunkana._build.branches import Branch, grow_branches, section_chunk
from chunkana._build.chunks import build_all
from chunkana._build.rendering import cleaned, context_of
from chunkana._cut.context import SEPARATOR
from chunkana._cut.cuts import Cut
from chunkana.chunk import Chunk, ChunkMetadata
from chunkana.chunker import MarkdownChunker
from chunkana.config import ChunkConfig
from chunkana.errors import ConfigValidationError
from chunkana.limits import MAX_TITLE
from chunkana.records.flat import Scalar, front_matter_values, scalar
from chunkana.records.identity import NewId
from chunkana.records.payloads import Abridged

DEFAULT_KEYS = (
    *("header_path", "content_type", "start_line", "end_line", "start_index", "end_index"),
    *("chunk_id", "parent_id", "prev_sibling_id", "next_sibling_id", "hierarchy_level"),
    *("previous_content", "next_content"),
)
DEFAULT_FRONT_MATTER_KEYS = ("title", "tags")
_KEYS = frozenset((*DEFAULT_KEYS, *ChunkMetadata.__annotations__)) - {
    "children_ids",
    "is_root",
    "title",
    "stream_window_index",
}


def adapter_config(config: ChunkConfig | None, **options: Any) -> ChunkConfig:
    """A whole config as it is, or else one from loose options, with a hard limit: embedders truncate silently."""
    options = {name: value for name, value in options.items() if value is not None}
    if config is not None:
        if options:
            raise ConfigValidationError(f"pass either config or {', '.join(options)}, not both")
        return config
    for ours, theirs in (("max_chunk_size", "chunk_size"), ("overlap_size", "chunk_overlap")):
        if theirs in options:
            options[ours] = options.pop(theirs)
    length_function = options.pop("length_function", None)
    return replace(ChunkConfig.from_dict({"preserve_atomic_blocks": False} | options), length_function=length_function)


@dataclass(slots=True)
class Record:
    """A leaf or, if it has children, a whole section."""

    id: str
    context: str  # the heading trail and the head of a cut block, to go in front of `text`
    text: str
    metadata: dict[str, Any]  # the chunk's, with its lines, its place in the original text and its relatives' ids
    children: Sequence["Record"] = ()


@dataclass(slots=True)
class Records:
    leaves: list[Record]
    sections: list[Record]
    with_sections: bool  # if not, sections only lend their ids


class RecordMaker:
    def __init__(
        self,
        config: ChunkConfig,
        *,
        add_context: bool = False,
        clean_text: bool = False,
        embed_overlap: bool = False,
        max_parent_size: int | None = None,
        metadata_keys: Sequence[str] | None = None,
        front_matter_keys: Sequence[str] = DEFAULT_FRONT_MATTER_KEYS,
    ) -> None:
        if isinstance(metadata_keys, str) or isinstance(front_matter_keys, str):
            raise ConfigValidationError("metadata_keys and front_matter_keys must be lists of keys")
        self.keys = DEFAULT_KEYS if metadata_keys is None else tuple(metadata_keys)
        if unknown := set(self.keys) - _KEYS:
            raise ConfigValidationError(f"metadata_keys must be among {sorted(_KEYS)}, not {sorted(unknown)}")
        self.limit = config.max_chunk_size
        self.max_parent_size = 4 * self.limit if max_parent_size is None else max_parent_size
        if type(self.max_parent_size) is not int or self.max_parent_size < self.limit:
            raise ConfigValidationError(f"max_parent_size must be an integer of at least the chunk size, {self.limit}")
        if embed_overlap and config.overlap_size:
            overlap = min(config.overlap_size, (self.limit - 2) // 2)
            rest = self.limit - overlap - 1
            minimum = min(config.min_chunk_size, rest)
            config = replace(config, max_chunk_size=rest, min_chunk_size=minimum, overlap_size=overlap)
        self.chunker = MarkdownChunker(replace(config, size_includes_context=True) if add_context else config)
        self.add_context, self.clean_text, self.embed_overlap = add_context, clean_text, embed_overlap
        self.front_matter_keys = tuple(front_matter_keys)

    def front_matter(self, text: str) -> dict[str, Scalar]:
        return front_matter_values(text, self.front_matter_keys)

    def usable_title(self, title: object) -> str | None:
        """The title as it goes into each context: shortened, if it would crowd out the trail."""
        name = " ".join(str(title).split())[:MAX_TITLE] if title and self.add_context else ""
        while name and self.chunker.measure(name + SEPARATOR) > self.chunker.config.max_chunk_size // 4:
            name = name[: len(name) * 3 // 4].rstrip()
        return name or None

    def records(
        self, text: str, new_id: NewId, *, title: object = None, reserved: str = "", with_sections: bool = False
    ) -> Records:
        """`reserved` is what the caller will put in front of each record, within the limit."""
        abridged, name = Abridged.of(text), self.usable_title(title)
        cutter = self.chunker._cutter(abridged.text, name, reserved)
        cuts = cutter.all_cuts()
        chunks = build_all(cutter, cuts)
        found = Records([self._leaf(chunk, new_id, reserved) for chunk in chunks], [], with_sections)
        if chunks:
            self._link(self._families(abridged.text, cuts, chunks, grow_branches(cuts), found, new_id), None, 0)
        if len(abridged.text) < len(text):
            for record in (*found.leaves, *found.sections):
                metadata = record.metadata
                metadata["start_index"] = abridged.original(metadata["start_index"])
                metadata["end_index"] = abridged.original(metadata["end_index"])
        return found

    def flat_metadata(self, record: Record, inherited: Mapping[str, Any]) -> dict[str, Any]:
        """Ours on top of the source's. Where the source has one of our keys, ours gets a prefix.

        An absent value is "", since an upsert that omits a key would keep the key's old value.
        """
        ours = dict(zip(self.keys, map(record.metadata.get, self.keys, repeat("")), strict=False))
        if self.keys is not DEFAULT_KEYS:
            ours = {key: scalar(value) for key, value in ours.items()}
        for key, value in inherited.items():
            if key in ours:
                ours[f"chunkana_{key}"] = ours[key]
            ours[key] = value if isinstance(value, str | int | float | None) else deepcopy(value)
        return ours

    def _leaf(self, chunk: Chunk, new_id: NewId, reserved: str) -> Record:
        metadata, text = chunk.metadata, chunk.content
        full = context_of(chunk, None)
        preface, reopened = (full.preface(), full.reopening()) if self.add_context else ("", "")
        if self.clean_text:
            text, reopened = cleaned(chunk, reopened[:-1]) or text, ""
        if self.embed_overlap and (previous := metadata.get("previous_content")):
            # An overlap in tokens is only an estimate, so it may have to lose a few words.
            while previous and self.chunker.measure(f"{reserved}{preface}{reopened}{previous}\n{text}") > self.limit:
                previous = "".join(previous.split(None, 1)[1:])
            text = f"{previous}\n{text}" if previous else text
        context = preface + reopened
        return Record(new_id(metadata["header_path_list"], context + text), context, text, _with_lines(chunk))

    def _families(
        self, text: str, cuts: list[Cut], chunks: list[Chunk], node: Branch, found: Records, new_id: NewId
    ) -> list[Record]:
        """The records that stand for a node: itself if it is small enough, or else those for its children."""
        # The id is drawn either way, so that ids of equal sections don't depend on their sizes.
        section_id = new_id(node.heading.path, "")
        children = []
        for child in node.children:
            if not child.children:
                children.append(found.leaves[child.first])
            else:
                children += self._families(text, cuts, chunks, child, found, new_id)
        if len(children) < 2 or not self._fits_as_parent(text, cuts, chunks, node):
            return children
        section = Record(section_id, "", "", {}, children)
        if found.with_sections:
            chunk = section_chunk(text, chunks, node)
            section.text, section.metadata = chunk.content, _with_lines(chunk)
            found.sections.append(section)
        return [section]

    def _fits_as_parent(self, text: str, cuts: list[Cut], chunks: list[Chunk], node: Branch) -> bool:
        start, end = chunks[node.first].metadata["start_index"], chunks[node.last].metadata["end_index"]
        if self.chunker.measure is len:
            return end - start <= self.max_parent_size
        sizes = [cut.size for cut in cuts[node.first : node.last + 1]]
        gaps = end - start - sum(chunk.size for chunk in chunks[node.first : node.last + 1])
        if sum(sizes) + gaps <= 0.9 * self.max_parent_size or sum(sizes) > 1.2 * self.max_parent_size:
            return sum(sizes) <= self.max_parent_size
        return self.chunker.measure(text[start:end]) <= self.max_parent_size

    def _link(self, siblings: Sequence[Record], parent_id: str | None, level: int) -> None:
        """A leaf with no parent is its own, so that a retriever never drops it for want of one."""
        previous = None
        for record in siblings:
            metadata = record.metadata
            metadata["chunk_id"], metadata["hierarchy_level"] = record.id, level
            metadata["parent_id"] = parent_id or ("" if record.children else record.id)
            metadata["is_leaf"] = not record.children
            if previous:
                metadata["prev_sibling_id"], previous.metadata["next_sibling_id"] = previous.id, record.id
            if record.children:
                self._link(record.children, record.id, level + 1)
            previous = record


def _with_lines(chunk: Chunk) -> dict[str, Any]:
    metadata = cast("dict[str, Any]", chunk.metadata)
    metadata["start_line"], metadata["end_line"] = chunk.start_line, chunk.end_line
    return metadata


def rebase(records: Records, text: str, source: Mapping[str, Any]) -> None:
    """Place the pieces of one of our own records in the document that the record came from."""
    is_verbatim = source.get("end_index", -1) - source.get("start_index", 0) == len(text)
    outer = str(source.get("header_path", "/")).rstrip("/")
    first = records.leaves[0].metadata["header_path_list"] if records.leaves else []
    shown = next(
        (path for depth in range(len(first), 0, -1) if outer.endswith(path := "/" + "/".join(first[:depth]))), ""
    )
    for record in (*records.leaves, *records.sections):
        metadata = record.metadata
        inner = metadata["header_path"] if metadata["header_path_list"] else ""
        if outer:
            metadata["header_path"] = outer.removesuffix(shown) + inner if inner else outer
            if metadata["content_type"] == "preamble" and source.get("content_type") != "preamble":
                metadata["content_type"] = "code" if metadata["has_code"] else "text"
        if is_verbatim:
            metadata["start_index"] += source["start_index"]
            metadata["end_index"] += source["start_index"]
            metadata["start_line"] += source.get("start_line", 1) - 1
            metadata["end_line"] += source.get("start_line", 1) - 1
