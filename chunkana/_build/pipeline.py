"""The stages in their order, for a whole text."""

from chunkana._build.chunks import build_all
from chunkana._cut.cutter import Cutter, usable_title
from chunkana._cut.plan import Options, Plan
from chunkana._outline.census import take_census
from chunkana._outline.headings import Outline
from chunkana._scan.scanner import scan, scan_fragment
from chunkana._outline.anchors import add_anchors
from chunkana.chunk import Chunk


def outline_of(text: str, options: Options) -> Outline:
    outline = Outline(scan(text, options.reads_math), options.strips_block_ids)
    outline.add(0)
    return outline


def cutter_for(text: str, options: Options, title: str) -> Cutter:
    return _cutter(outline_of(text, options), options, title, "", [])


def cutter_for_parts(
    text: str, options: Options, title: str, reserved: str, breaks: list[int], above: list[tuple[int, str]] | None
) -> Cutter:
    """For records. `reserved` is what the caller will put around each chunk, and no chunk crosses one of `breaks`.

    If the text is a piece of a document, `above` has the headings that it stands under.
    """
    document = scan(text, options.reads_math) if above is None else scan_fragment(text, options.reads_math)
    outline = Outline(document, options.strips_block_ids)
    if above is not None:
        outline.start_under(above)
    outline.add(0)
    add_anchors(outline)
    return _cutter(outline, options, title, reserved, breaks)


def _cutter(outline: Outline, options: Options, title: str, reserved: str, breaks: list[int]) -> Cutter:
    plan = Plan(options, take_census(outline.document, options.adaptive is not None))
    cutter = Cutter(outline, plan, usable_title(title, plan), reserved)
    cutter.take_sections()
    if breaks:
        cutter.break_at(breaks)
    return cutter


def chunks_of(text: str, options: Options, title: str) -> list[Chunk]:
    return build_all(cutter_for(text, options, title))
