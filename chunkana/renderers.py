"""Pure functions from chunks to what a consumer wants. None changes a chunk."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from chunkana.chunk import Chunk
from chunkana.config import ChunkConfig
from chunkana.context import context_of
from chunkana.syntax.layout import Layout
from chunkana.syntax.noise import without_noise
from chunkana.syntax.scanner import Scanner

_DEFAULTS = ChunkConfig()
_METADATA_JSON = json.JSONEncoder(indent=2, sort_keys=True, ensure_ascii=False)


def render_json(chunks: Iterable[Chunk]) -> list[dict[str, Any]]:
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
    return [_lines(c.metadata.get("previous_content"), c.content, c.metadata.get("next_content")) for c in chunks]


def render_with_prev_overlap(chunks: Iterable[Chunk]) -> list[str]:
    return [_lines(chunk.metadata.get("previous_content"), chunk.content) for chunk in chunks]


def render_with_context(chunks: Iterable[Chunk], title: str | None = None) -> list[str]:
    """Each chunk behind the headings that it doesn't show and the head of the block that it continues."""
    return ["".join((*context_of(chunk.metadata, title), chunk.content)) for chunk in chunks]


def render_for_embedding(chunks: Iterable[Chunk], title: str | None = None) -> list[str]:
    """As `render_with_context`, without link targets, anchors, escapes, table padding and `data:` payloads."""
    return [_for_embedding(chunk, title) for chunk in chunks]


def cleaned(chunk: Chunk, reopened: str) -> str:
    """A chunk's content, behind the reopened head of its block, without noise."""
    # A piece of code must be read as code even where its fence is not shown.
    unshown = f"{fence}\n" if not reopened and (fence := chunk.metadata.get("open_fence")) else ""
    layout = Layout.of(unshown + reopened + chunk.content[chunk.metadata.get("payload_chars", 0) :])
    Scanner(layout, _DEFAULTS).scan()
    return without_noise(layout, 1 + len(unshown)).rstrip()


def _for_embedding(chunk: Chunk, title: str | None) -> str:
    preface, reopened = context_of(chunk.metadata, title)
    return (preface + cleaned(chunk, reopened)).rstrip() or "…"  # embedding services reject an empty string


def _with_metadata(metadata: Mapping[str, Any], content: str) -> str:
    encoded = _METADATA_JSON.encode(metadata).replace("</", "<\\/")  # so that no value closes the tag
    return f"<metadata>\n{encoded}\n</metadata>\n\n{content}"


def _lines(*parts: str | None) -> str:
    return "\n".join(filter(None, parts))
