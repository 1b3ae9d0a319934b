"""What a chunk knows beyond its metadata, so that a renderer can be a pure function of chunks."""

from typing import Any, Final

from chunkana._build.slices import Slice
from chunkana._scan.document import Document
from chunkana._scan.links import labels_used
from chunkana._scan.regions import Reading, Region, find_regions, reads_alone
from chunkana.chunk import RenderHints

_READINGS: Final = {reading.value: reading for reading in Reading}


def hints_for(document: Document, sliced: Slice) -> RenderHints | None:
    cut, content, removed = sliced.cut, sliced.content, sliced.removed
    labels = labels_used(content, document.labels) if document.labels else None
    # A chunk with room for its context is about to be rendered, and its regions spare the renderer a scan.
    needs_regions = cut.spare >= 0 or not reads_alone(document, sliced.blocks, cut.start, cut.end)
    if not labels and not needs_regions:
        return None
    hints: RenderHints = {}
    if cut.spare >= 0:
        hints["room"] = cut.spare
    if (context := cut.short_context) is not None:
        hints["context"] = {"trail": context.trail, "lead_in": context.lead_in, "head": context.head}
    if labels:
        hints["labels"] = labels
    if needs_regions:
        hints["size"] = len(content)
        hints["regions"] = _flat(find_regions(document, cut.start, cut.end), cut.start, removed)
    return hints


def _flat(regions: list[Region], start: int, removed: list[tuple[int, int]] | None) -> list[Any]:
    flat: list[Any] = []
    for region in regions:
        if region.reading is not Reading.LITERAL:  # as all else is
            flat.append(_moved(region.start, start, removed))
            flat.append(_moved(region.end, start, removed))
            flat.append(region.reading._value_)
    return flat


def regions_in(flat: list[Any], size: int) -> list[Region]:
    """The inverse of `_flat`, for content of that size."""
    regions: list[Region] = []
    for index in range(0, len(flat), 3):
        start: int = flat[index]
        end: int = flat[index + 1]
        if start < size:  # the content may have lost white space with a block id at its end
            regions.append(Region(start, min(end, size), _READINGS[flat[index + 2]]))
    return regions


def _moved(index: int, start: int, removed: list[tuple[int, int]] | None) -> int:
    if not removed:
        return index
    return index - sum([max(0, min(end, start + index) - begin) for begin, end in removed])
