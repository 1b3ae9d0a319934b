"""Pure functions from chunks to what a consumer wants. None changes a chunk."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from chunkana._build.rendering import for_embedding, with_context
from chunkana.chunk import Chunk

_METADATA_JSON = json.JSONEncoder(indent=2, sort_keys=True, ensure_ascii=False)


def render_json(chunks: Iterable[Chunk]) -> list[dict[str, Any]]:
    """Each chunk's `to_dict`."""
    return [chunk.to_dict() for chunk in chunks]


def render_inline_metadata(chunks: Iterable[Chunk]) -> list[str]:
    """Each chunk behind a `<metadata>` block of JSON."""
    return [_with_metadata(chunk.metadata, chunk.content) for chunk in chunks]


def render_dify_style(chunks: Iterable[Chunk]) -> list[str]:
    """As `render_inline_metadata`, with the line range in the JSON."""
    return [
        _with_metadata({**chunk.metadata, "start_line": chunk.start_line, "end_line": chunk.end_line}, chunk.content)
        for chunk in chunks
    ]


def render_with_embedded_overlap(chunks: Iterable[Chunk]) -> list[str]:
    """Each chunk between the edges of its neighbours, on lines of their own."""
    return [_lines(c.metadata.get("previous_content"), c.content, c.metadata.get("next_content")) for c in chunks]


def render_with_prev_overlap(chunks: Iterable[Chunk]) -> list[str]:
    """Each chunk behind the end of the one before."""
    return [_lines(chunk.metadata.get("previous_content"), chunk.content) for chunk in chunks]


def render_with_context(chunks: Iterable[Chunk], title: str | None = None) -> list[str]:
    """Each chunk behind the headings that it doesn't show and the head of the block that it continues."""
    return [with_context(chunk, title) for chunk in chunks]


def render_for_embedding(chunks: Iterable[Chunk], title: str | None = None) -> list[str]:
    """As `render_with_context`, without link targets, anchors, escapes, table padding and `data:` payloads."""
    return [for_embedding(chunk, title) for chunk in chunks]


def _with_metadata(metadata: Mapping[str, Any], content: str) -> str:
    encoded = _METADATA_JSON.encode(metadata).replace("</", "<\\/")  # so that no value closes the tag
    return f"<metadata>\n{encoded}\n</metadata>\n\n{content}"


def _lines(*parts: str | None) -> str:
    return "\n".join(filter(None, parts))
