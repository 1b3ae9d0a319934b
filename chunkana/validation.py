"""Checking chunks against their text: verbatim, complete, atomic blocks whole, and within the limit."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from chunkana.chunk import Chunk
from chunkana.config import ChunkConfig
from chunkana.syntax.data_uris import find_data_uris
from chunkana.syntax.layout import START, Layout, Range, range_at, ranges_in, trim
from chunkana.syntax.noise import without_block_ids
from chunkana.syntax.scanner import scan
from chunkana.syntax.units import next_start
from chunkana.tokens import measure_for


@dataclass(frozen=True)
class ValidationResult:
    is_valid: bool
    errors: list[str]
    warnings: list[str]


def validate_chunks(chunks: Sequence[Chunk], text: str, config: ChunkConfig | None = None) -> ValidationResult:
    """Pass the config that made the chunks. Small and rightly oversize chunks are only warnings."""
    config = config or ChunkConfig()
    layout = scan(text, config)
    places = list(_places(chunks, layout))
    errors = [*_text_errors(chunks, places, layout, config), *_size_errors(chunks, places, layout, config)]
    warnings = [
        f"chunk {number} is {label}: {chunk.metadata.get(key)}"
        for number, chunk in enumerate(chunks)
        for label, key in (("small", "small_chunk_reason"), ("oversize", "oversize_reason"))
        if key in chunk.metadata
    ]
    return ValidationResult(not errors, errors, warnings)


def _places(chunks: Sequence[Chunk], layout: Layout) -> Iterator[tuple[int, int]]:
    """Each chunk's range in the view. One without offsets is looked for after the one before."""
    end = 0
    for chunk in chunks:
        start = chunk.metadata.get("start_index")
        start = max(end, layout.text.find(chunk.content, end)) if start is None else start
        end = chunk.metadata.get("end_index", start + chunk.size)
        yield start - layout.offset, end - layout.offset


def _text_errors(
    chunks: Sequence[Chunk], places: list[tuple[int, int]], layout: Layout, config: ChunkConfig
) -> Iterator[str]:
    view, position = layout.view, 1
    line = layout.first_line
    for number, (chunk, (start, end)) in enumerate(zip(chunks, places, strict=True)):
        source = without_block_ids(layout, start, end) if config.strip_obsidian_block_ids else layout.slice(start, end)
        if chunk.content != source:
            yield f"chunk {number} is not the text at its offsets"
        if start < position:
            yield f"chunk {number} repeats text or is out of order"
            continue
        if view[position:start].strip():
            yield f"text before chunk {number} is in no chunk"
        line += view.count("\n", position, start)
        last_line = line + view.count("\n", start, end)
        if chunk.start_line != line or chunk.end_line < last_line:
            yield f"chunk {number} claims lines {chunk.start_line}-{chunk.end_line} but holds {line}-{last_line}"
        position, line = end, last_line
    if view[position:].strip():
        yield "text at the end is in no chunk"


def _size_errors(
    chunks: Sequence[Chunk], places: list[tuple[int, int]], layout: Layout, config: ChunkConfig
) -> Iterator[str]:
    measure = measure_for(config)
    limit = chunks[0].metadata.get("adaptive_size", config.max_chunk_size) if chunks else 0
    atomic: list[Range] = [*layout.blocks]
    atomic += [
        uri for uri in find_data_uris(layout.view, 0, len(layout.view)) if not range_at(layout.blocks, uri.start)
    ]
    atomic.sort(key=START)
    for block in atomic:  # a chunk keeps its indentation, so that counts towards an inline block's size
        block.start = min(block.start, next_start(layout.view, trim(layout.view, block.start) + 1, limit // 2))
    starts = sorted(start for start, _ in places)
    for block in atomic:
        following = bisect_right(starts, block.end - len(layout.view[block.start : block.end].lstrip()))
        is_cut = following < len(starts) and starts[following] < block.end
        if is_cut and (config.preserve_atomic_blocks or measure(layout.slice(block.start, block.end)) <= limit):
            yield f"the {block.kind} block at index {block.start + layout.offset} is cut"
    for number, (chunk, place) in enumerate(zip(chunks, places, strict=True)):
        if (size := measure(chunk.content)) > limit and not (
            config.preserve_atomic_blocks
            and chunk.metadata.get("allow_oversize")
            and any(measure(layout.slice(block.start, block.end)) > limit for block in ranges_in(atomic, *place))
        ):
            yield f"chunk {number} has size {size}, over the limit of {limit}"
