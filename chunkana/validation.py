"""Checking chunks against their text: verbatim, complete, atomic blocks whole, and within the limit."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from chunkana._build.pipeline import read_document
from chunkana._read.tokens import measure_for
from chunkana._scan import grains
from chunkana._scan.block_ids import block_ids_in, without_ranges
from chunkana._scan.document import Document
from chunkana._scan.payloads import spans_with_payloads
from chunkana._scan.text import next_start, skip_space, trim
from chunkana._scan.units import Unit, atom_of, file_unit
from chunkana.chunk import Chunk
from chunkana.config import ChunkConfig

Range = tuple[int, int]


@dataclass(frozen=True)
class ValidationResult:
    """What `validate_chunks` found. Chunks are valid if there are no errors."""

    is_valid: bool
    errors: list[str]
    warnings: list[str]


def validate_chunks(chunks: Sequence[Chunk], text: str, config: ChunkConfig | None = None) -> ValidationResult:
    """Check that chunks are verbatim, complete, whole and within the limit. Pass the config that made them.

    Small and rightly oversize chunks are only warnings.
    """
    config = config or ChunkConfig()
    if not isinstance(text, str):
        raise TypeError(f"text must be a str of Markdown, not {type(text).__name__}")
    document = read_document(text, config.preserve_latex_blocks, config.recover_structure)
    places = list(_places(chunks, document))
    errors = [*_text_errors(chunks, places, document, config), *_size_errors(chunks, places, document, config)]
    warnings = [
        f"chunk {number} is {label}: {chunk.metadata.get(key)}"
        for number, chunk in enumerate(chunks)
        for label, key in (("small", "small_chunk_reason"), ("oversize", "oversize_reason"))
        if key in chunk.metadata
    ]
    return ValidationResult(not errors, errors, warnings)


def _places(chunks: Sequence[Chunk], document: Document) -> Iterator[Range]:
    """Each chunk's range. One without offsets is looked for after the one before."""
    end = 0
    for chunk in chunks:
        start = chunk.metadata.get("start_index")
        start = max(end, document.text.find(chunk.content, end)) if start is None else start
        end = chunk.metadata.get("end_index", start + chunk.size)
        yield start, end


def _text_errors(
    chunks: Sequence[Chunk], places: list[Range], document: Document, config: ChunkConfig
) -> Iterator[str]:
    view, position, line = document.view, document.start, document.first_line()
    for number, (chunk, (start, end)) in enumerate(zip(chunks, places, strict=True)):
        source = document.text[start:end]
        if config.strip_obsidian_block_ids:
            source = without_ranges(document.text, start, end, block_ids_in(document, start, end))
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
    chunks: Sequence[Chunk], places: list[Range], document: Document, config: ChunkConfig
) -> Iterator[str]:
    measure = measure_for(config)
    limit = chunks[0].metadata.get("adaptive_size", config.max_chunk_size) if chunks else 0
    atomic, starts = _atomic_units(document, limit), sorted(start for start, _ in places)
    oversize_ends = []
    for unit in atomic:
        fits = measure(document.text[unit.start : unit.end]) <= limit
        following = bisect_right(starts, skip_space(document.view, unit.start))
        if following < len(starts) and starts[following] < unit.end and (config.preserve_atomic_blocks or fits):
            yield f"the atomic block at index {unit.start} is cut"
        if not fits:
            oversize_ends.append(unit.end)
    for number, (chunk, (start, end)) in enumerate(zip(chunks, places, strict=True)):
        holds_oversize = bisect_right(oversize_ends, start) < bisect_right(oversize_ends, end)
        is_excused = config.preserve_atomic_blocks and chunk.metadata.get("allow_oversize") and holds_oversize
        if (size := measure(chunk.content)) > limit and not is_excused:
            yield f"chunk {number} has size {size}, over the limit of {limit}"


def _atomic_units(document: Document, limit: int) -> list[Unit]:
    view = document.view
    units = [Unit(block.start, block.end, grains.PARAGRAPH) for block in document.blocks if atom_of(block)]
    for span in spans_with_payloads(document):
        if span.carries_file() and not document.blocks[document.index_at(span.start)].kind.is_atomic:
            unit = file_unit(view, span)
            # A chunk keeps its indentation, so that counts towards the size.
            unit.start = min(unit.start, next_start(view, trim(view, unit.start), limit // 2))
            units.append(unit)
    return sorted(units, key=lambda unit: unit.start)
