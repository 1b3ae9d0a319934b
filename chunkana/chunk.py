"""A chunk and its metadata."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, Protocol, Self

# pydantic, which both frameworks use, rejects typing.TypedDict before Python 3.12.
from typing_extensions import TypedDict

from chunkana.errors import ChunkValidationError

ContentType = Literal["text", "code", "table", "list", "mixed", "preamble", "section"]
ChunkType = Literal["section", "paragraph", "sentence", "fragment"]
_STORED_TYPES = {"content": str, "start_line": int, "end_line": int, "metadata": dict, "render_hints": dict}


class ChunkMetadata(TypedDict, total=False):
    """The keys of `Chunk.metadata`. docs/metadata.md says when each is present."""

    chunk_index: int
    content_type: ContentType
    strategy: str
    header_path: str
    header_path_list: list[str]
    start_index: int
    end_index: int
    has_code: bool
    chunk_type: ChunkType

    title: str
    start_page: int
    end_page: int
    header_level: int
    headings_shown: int
    sub_headers: list[str]
    allow_oversize: bool
    oversize_reason: str
    small_chunk: bool
    small_chunk_reason: str
    previous_content: str
    next_content: str
    overlap_size: int
    code_role: str
    code_relationship: str
    related_code_count: int
    code_language: str
    open_fence: str
    table_header: str
    continues_table: bool
    lead_in: str
    is_table_group: bool
    table_group_count: int
    adaptive_size: int
    content_complexity: float
    size_scale_factor: float
    stream_window_index: int

    chunk_id: str
    parent_id: str | None
    children_ids: list[str]
    prev_sibling_id: str | None
    next_sibling_id: str | None
    hierarchy_level: int
    is_leaf: bool
    is_root: bool


class ShortContext(TypedDict):
    trail: list[str]
    lead_in: str
    head: str


class RenderHints(TypedDict, total=False):
    """What the renderers need and can't tell from a chunk's content and metadata. Most chunks have none."""

    room: int  # what a limit that covers the context leaves unused
    context: ShortContext  # the form that fits, if the full one doesn't
    labels: list[str]  # of the reference links in the content that the document defines
    regions: list[Any]  # the start, end and reading of each in turn; without them, the content is scanned alone
    size: int  # of the content that the regions are for


class _Description(Protocol):
    def metadata(self) -> ChunkMetadata: ...


@dataclass(init=False, repr=False)
class Chunk:
    """A slice of a document. Lines are 1-based and inclusive."""

    __slots__ = tuple("content start_line end_line render_hints _metadata _description".split())

    content: str
    start_line: int
    end_line: int
    metadata: ChunkMetadata

    def __init__(self, content: str, start_line: int, end_line: int, metadata: ChunkMetadata | None = None) -> None:
        if not 1 <= start_line <= end_line:
            raise ChunkValidationError(f"lines must be 1 <= start_line <= end_line, not {start_line} and {end_line}")
        if not content or content.isspace():
            raise ChunkValidationError("content must not be blank")
        self.content = content
        self.start_line = start_line
        self.end_line = end_line
        self.metadata = {} if metadata is None else metadata
        self.render_hints: RenderHints | None = None

    def _set_metadata(self, metadata: ChunkMetadata) -> None:
        self._metadata = metadata
        self._description: _Description | None = None

    def _get_metadata(self) -> ChunkMetadata:
        """The chunker leaves the dict to be written when it is first read, which spares those who never read it."""
        description = self._description
        if description is not None:
            metadata = description.metadata()
            if self._description is description:  # else another thread was quicker
                self._metadata, self._description = metadata, None
        return self._metadata

    def _delete_metadata(self) -> None:
        self._get_metadata()
        del self._metadata

    def __getstate__(self) -> object:
        self.metadata = self.metadata  # it is written now, so that a copy or a pickle holds the dict
        return super().__getstate__()

    @property
    def size(self) -> int:
        """The content's length in characters, whatever unit the limit is in."""
        return len(self.content)

    @property
    def line_count(self) -> int:
        """How many lines it touches, with the blank ones after it."""
        return self.end_line - self.start_line + 1

    def to_dict(self) -> dict[str, Any]:
        """A JSON-safe copy, with all that the renderers need."""
        data = {
            "content": self.content,
            "start_line": self.start_line,
            "end_line": self.end_line,
            "size": self.size,
            "line_count": self.line_count,
            "metadata": _copied(self.metadata),
        }
        if self.render_hints:
            data["render_hints"] = _copied(self.render_hints)
        return data

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        """The inverse of `to_dict`, for what any release wrote."""
        if not isinstance(data, Mapping):
            raise ChunkValidationError(f"a chunk must be a dict, not {type(data).__name__}")
        data = {"metadata": {}, "render_hints": {}, **data}
        for name, kind in _STORED_TYPES.items():
            if not isinstance(data.get(name), kind):
                raise ChunkValidationError(f"a chunk needs {name}, of type {kind.__name__}")
        chunk = cls(data["content"], data["start_line"], data["end_line"], _copied(data["metadata"]))
        chunk.render_hints = _copied(data["render_hints"]) or None
        return chunk

    def to_json(self) -> str:
        """`to_dict` as one line of JSON."""
        return json.dumps(self.to_dict(), ensure_ascii=False)

    @classmethod
    def from_json(cls, text: str) -> Self:
        """The inverse of `to_json`."""
        try:
            return cls.from_dict(json.loads(text))
        except json.JSONDecodeError as error:
            raise ChunkValidationError(f"a chunk must be valid JSON: {error}") from error

    def __repr__(self) -> str:
        path, lines = preview(self.metadata.get("header_path", "/"), 50), f"{self.start_line}-{self.end_line}"
        return f"<Chunk {path!r} lines {lines}, {self.size} chars: {preview(self.content, 40)!r}>"


# Only now, or the dataclass would take the property for the field's default.
Chunk.metadata = property(Chunk._get_metadata, Chunk._set_metadata, Chunk._delete_metadata)  # type: ignore[assignment]


def preview(text: str, width: int) -> str:
    """The start of `text` on one line."""
    line = " ".join(text[: width * 4].split())
    return line if len(line) <= width and len(text) <= width * 4 else line[: width - 1] + "…"


def _copied(metadata: Mapping[str, Any]) -> Any:
    return {key: value.copy() if type(value) is list else value for key, value in metadata.items()}
