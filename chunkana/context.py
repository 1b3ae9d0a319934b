"""The context that goes in front of a chunk: what it carries over a cut, and how that is written."""

from collections.abc import Iterator
from itertools import islice

from chunkana.chunk import ChunkMetadata
from chunkana.limits import MAX_LEAD_IN, MAX_TABLE_HEADER
from chunkana.syntax.data_uris import find_data_uris
from chunkana.syntax.layout import Layout, range_at, ranges_in
from chunkana.syntax.noise import lead_in_text, squeeze_table
from chunkana.syntax.units import paragraph_before

Context = tuple[str, str]  # the heading trail with any lead-in, and the reopened head of a cut block
SEPARATOR = " > "


def carried_over(layout: Layout, start: int, cut: int, carried: ChunkMetadata | None) -> ChunkMetadata:
    """What the chunk that starts at `cut` needs to know about the block or list it starts in.

    `start` and `carried` belong to the chunk before, so nothing earlier than that is read.
    """
    view, carried = layout.view, carried or {}
    found: ChunkMetadata = {}
    block, run = range_at(layout.blocks, cut), range_at(layout.runs, cut)
    if block and block.start < cut:
        if block.kind == "code":
            found["open_fence"] = block.marker[:MAX_LEAD_IN] + block.language
        elif block.start < block.head_end < cut and block.kind != "math":
            found["table_header"] = table_header(layout, block.start, block.head_end)
            found["continues_table"] = True
    outer = run if run and run.start < cut else block
    if outer and outer.start < cut:
        if outer.start < start:
            lead_in = carried.get("lead_in")
        else:
            low = max([start, *(heading.end for heading in ranges_in(layout.headings, start, outer.start))])
            paragraph = paragraph_before(layout, outer.start, low, 10 * MAX_LEAD_IN)
            lead_in = lead_in_text(view[paragraph : outer.start]) if paragraph and paragraph >= low else ""
        if lead_in:
            found["lead_in"] = lead_in
    if not block and view[cut - 1] != "\n":
        payload_end = start + carried.get("payload_chars", 0)
        for uri in find_data_uris(view, payload_end, cut):
            payload_end = uri.end
        if payload_end > cut:
            found["payload_chars"] = payload_end - cut
    return found


def table_header(layout: Layout, start: int, end: int) -> str:
    header = layout.slice(start, min(end, start + 10 * MAX_TABLE_HEADER)).rstrip()
    return header if len(header) <= MAX_TABLE_HEADER else squeeze_table(header)[:MAX_TABLE_HEADER]


def full_context(metadata: ChunkMetadata) -> Context:
    opening = metadata.get("table_header") if "continues_table" in metadata else metadata.get("open_fence")
    return _preface(_trail(metadata), metadata.get("lead_in", "")), f"{opening}\n" if opening else ""


def shorter_contexts(metadata: ChunkMetadata) -> Iterator[Context]:
    """Ever shorter forms of the context, down to nothing. The head of a block is the last to go."""
    trail, (_, reopened) = _trail(metadata), full_context(metadata)
    yield _preface(trail), reopened
    for reopening in (squeeze_table(reopened), "") if reopened else ("",):
        for dropped in range(len(trail) + 1):
            yield _preface(trail[dropped:]), reopening


def context_of(metadata: ChunkMetadata, title: str | None = None) -> Context:
    """The form of the context that the chunk has room for, with the document's title if that fits too."""
    if steps := metadata.get("context_shortened"):
        preface, reopened = next(islice(shorter_contexts(metadata), steps - 1, None), ("", ""))
    else:
        preface, reopened = full_context(metadata)
    if title and title not in metadata.get("header_path_list", [])[:1]:
        prefix = title + (SEPARATOR if preface else "\n\n")
        # A token is at least a byte, so a size in bytes is safe in either unit.
        if "title_room" not in metadata or len(prefix.encode(errors="replace")) <= metadata["title_room"]:
            preface = prefix + preface
    return preface, reopened


def _trail(metadata: ChunkMetadata) -> list[str]:
    path = metadata.get("header_path_list", [])
    return path[: len(path) - metadata.get("headings_shown", 0)]


def _preface(trail: list[str], lead_in: str = "") -> str:
    lines = f"{SEPARATOR.join(filter(None, trail))}\n{lead_in}".strip()
    return f"{lines}\n\n" if lines else ""
