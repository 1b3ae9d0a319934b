"""The stages in their order, for a whole text."""

from chunkana._build.chunks import build_all
from chunkana._cut.cutter import FAR, Cutter, usable_title
from chunkana._cut.plan import Options, Plan
from chunkana._outline.anchors import add_anchors
from chunkana._outline.census import take_census
from chunkana._outline.converted.recovery import recover
from chunkana._outline.headings import Outline
from chunkana._outline.signs import Signs
from chunkana._scan.document import Document
from chunkana._scan.scanner import scan, scan_fragment
from chunkana.chunk import Chunk
from chunkana.limits import MAX_CONVERTED


def read_document(text: str, reads_math: bool, recovers_structure: bool) -> Document:
    """Its blocks as they were before a converter wrote them, if one did."""
    document, signs = scan(text, reads_math), Signs(len(text))
    signs.add(document, 0)
    if signs.are_found and document.blocks and len(text) <= MAX_CONVERTED:
        return recover(document, reads_math, recovers_structure)
    return document


def outline_of(text: str, options: Options) -> Outline:
    outline = Outline(read_document(text, options.reads_math, options.recovers_structure), options.strips_block_ids)
    outline.add(0)
    return outline


def cutter_for(text: str, options: Options, title: str) -> Cutter:
    return _cutter(outline_of(text, options), options, title, "")


def cutter_for_parts(
    text: str, options: Options, title: str, reserved: str, above: list[tuple[int, str]] | None
) -> Cutter:
    """For records. `reserved` is what the caller will put around each chunk.

    If the text is a piece of a document, `above` has the headings that it stands under.
    """
    document = (
        read_document(text, options.reads_math, options.recovers_structure)
        if above is None
        else scan_fragment(text, options.reads_math)
    )
    outline = Outline(document, options.strips_block_ids)
    if above is not None:
        outline.start_under(above)
    outline.add(0)
    add_anchors(outline)
    return _cutter(outline, options, title, reserved)


def _cutter(outline: Outline, options: Options, title: str, reserved: str) -> Cutter:
    plan = Plan(options, take_census(outline.document, options.adaptive is not None))
    cutter = Cutter(outline, plan, usable_title(title, plan), reserved)
    cutter.take_sections(FAR)
    return cutter


def chunks_of(text: str, options: Options, title: str) -> list[Chunk]:
    return build_all(cutter_for(text, options, title))
