"""What a chunk knows beyond its metadata, so that a renderer can be a pure function of chunks."""

from chunkana._build.slices import Slice
from chunkana._scan.document import Document
from chunkana._scan.links import labels_used
from chunkana._scan.regions import find_regions, reads_alone
from chunkana.chunk import RenderHints


def hints_for(document: Document, sliced: Slice) -> RenderHints | None:
    cut, content, removed = sliced.cut, sliced.content, sliced.removed
    labels = labels_used(content, document.labels) if document.labels else None
    needs_regions = not reads_alone(document, sliced.blocks, cut.start, cut.end)
    if cut.spare < 0 and not labels and not needs_regions:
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
        hints["regions"] = [
            [_moved(region.start, cut.start, removed), _moved(region.end, cut.start, removed), region.reading.value]
            for region in find_regions(document, cut.start, cut.end)
        ]
    return hints


def _moved(index: int, start: int, removed: list[tuple[int, int]] | None) -> int:
    if not removed:
        return index
    return index - sum([max(0, min(end, start + index) - begin) for begin, end in removed])
