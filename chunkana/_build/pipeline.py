"""The stages in their order, for a whole text."""

from chunkana._build.chunks import build_all
from chunkana._cut.cutter import Cutter, usable_title
from chunkana._cut.plan import Options, Plan
from chunkana._outline.census import take_census
from chunkana._outline.headings import Outline
from chunkana._scan.scanner import scan
from chunkana.chunk import Chunk


def outline_of(text: str, options: Options) -> Outline:
    outline = Outline(scan(text, options.reads_math), options.strips_block_ids)
    outline.add(0)
    return outline


def cutter_for(text: str, options: Options, title: str, reserved: str) -> Cutter:
    """`reserved` is what the caller will put in front of each chunk, within the limit."""
    outline = outline_of(text, options)
    plan = Plan(options, take_census(outline.document, options.adaptive is not None))
    cutter = Cutter(outline, plan, usable_title(title, plan), reserved)
    cutter.take_sections()
    return cutter


def chunks_of(text: str, options: Options, title: str) -> list[Chunk]:
    return build_all(cutter_for(text, options, title, ""))
