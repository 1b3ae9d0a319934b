"""A chunk's context and clean text, from the chunk alone."""

from typing import Any, cast

from chunkana._build.hints import regions_in
from chunkana._cut.context import Context, full_context
from chunkana._scan.cleaning import clean
from chunkana._scan.document import NO_LABELS
from chunkana._scan.regions import Reading, Region, find_regions
from chunkana._scan.scanner import scan_fragment
from chunkana.chunk import Chunk, ChunkMetadata, RenderHints


def context_of(chunk: Chunk, title: str | None) -> Context:
    """The form of the context that the chunk has room for. Another `title` than its own goes in if that fits too."""
    metadata, hints = chunk.metadata, chunk.render_hints
    own_title = str(metadata.get("title") or "")
    context = _full_context(metadata, own_title)
    if hints is None:
        hints = _hints_of_format_1(metadata, context)
    if "context" in hints:
        short = hints["context"]
        context = Context(context.title, short["trail"], short["lead_in"], short["head"])
    if not title or title == own_title:
        return context
    titled = Context(_full_context(metadata, title).title, context.trail, context.lead_in, context.head)
    # A token is at least a byte, so a size in bytes is safe in either unit.
    untitled = Context("", context.trail, context.lead_in, context.head).preface()
    needed = len(titled.preface().encode(errors="replace")) - len(untitled.encode(errors="replace"))
    return titled if needed <= hints.get("room", needed) else context


def with_context(chunk: Chunk, title: str | None) -> str:
    return context_of(chunk, title).text() + chunk.content


def for_embedding(chunk: Chunk, title: str | None) -> str:
    context = context_of(chunk, title)
    head = cleaned_head(context.head) + "\n" if context.head else ""
    text = context.preface() + head + cleaned(chunk)
    return text.rstrip() or "…"  # embedding services reject an empty string


def cleaned(chunk: Chunk) -> str:
    """A chunk's content without noise."""
    content, hints = chunk.content, chunk.render_hints
    labels = set(hints["labels"]) if hints is not None and "labels" in hints else NO_LABELS
    if hints is not None and hints.get("size") == len(content):  # else the content was changed after the cut
        regions = regions_in(hints["regions"], len(content))
    else:
        regions = _scanned_regions(content, chunk.metadata)
    return clean(content, regions, labels)


def cleaned_head(head: str) -> str:
    if head.lstrip().startswith("<"):
        return clean(head, [Region(0, len(head), Reading.HTML_TABLE)], NO_LABELS)
    return clean(head, find_regions(scan_fragment(head), 0, len(head)), NO_LABELS)


def _scanned_regions(content: str, metadata: ChunkMetadata) -> list[Region]:
    """A chunk that was made by hand, or stored without hints, may start inside a block."""
    head = _head(metadata)
    text = f"{head}\n{content}" if head else content
    start = len(text) - len(content)
    payload: int = cast("dict[str, Any]", metadata).get("payload_chars", 0)  # of chunk JSON 1
    regions = find_regions(scan_fragment(text), start + payload, len(text))
    if not payload:
        return regions
    moved = [Region(region.start + payload, region.end + payload, region.reading) for region in regions]
    return [Region(0, min(payload, len(content)), Reading.UNSEEN), *moved]


def _full_context(metadata: ChunkMetadata, title: str) -> Context:
    path = metadata.get("header_path_list") or []
    return full_context(title, path, metadata.get("headings_shown", 0), metadata.get("lead_in", ""), _head(metadata))


def _head(metadata: ChunkMetadata) -> str:
    return metadata.get("table_header", "") if "continues_table" in metadata else metadata.get("open_fence", "")


def _hints_of_format_1(metadata: ChunkMetadata, context: Context) -> RenderHints:
    """Chunk JSON 1 kept them in the metadata."""
    hints: RenderHints = {}
    stored = cast("dict[str, Any]", metadata)
    if "title_room" in stored:
        hints["room"] = stored["title_room"]
    if "context_shortened" in stored:
        forms = context.shorter_forms()
        short = forms[min(len(forms), stored["context_shortened"]) - 1]
        hints["context"] = {"trail": short.trail, "lead_in": short.lead_in, "head": short.head}
    return hints
