"""From a layout to chunks. Lists, iterators and streams all come from `Pipeline.chunks`."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil
from operator import itemgetter
from sys import maxsize

from chunkana.boundaries import LOOK_AHEAD, Room
from chunkana.chunk import FINENESS, Chunk, ChunkMetadata, ChunkType
from chunkana.context import carried_over
from chunkana.describe import describe_blocks, describe_headings, describe_run
from chunkana.engine import Engine
from chunkana.fitting import Fitter, longest_chunk
from chunkana.overlap import head, tail
from chunkana.rules import Rules
from chunkana.sections import find_sections
from chunkana.syntax.layout import ROOT, START, Block, Heading, Layout
from chunkana.syntax.noise import without_block_ids
from chunkana.syntax.units import next_start

# These end the lists of headings and blocks, so that walking them needs no bounds checks.
_NO_HEADING = Heading(maxsize, maxsize, maxsize, maxsize, 0, [], None)
_NO_BLOCK = Block(maxsize, maxsize, "", maxsize, ROOT)


@dataclass(slots=True)
class Pipeline:
    """One document's progress, which a stream keeps from window to window."""

    layout: Layout
    rules: Rules
    fitter: Fitter | None
    line: int  # the line at `position`
    position: int = 1
    count: int = 0
    grain: ChunkType = "section"  # of the cut at `position`
    carried: ChunkMetadata | None = None
    waiting: Chunk | None = None  # the last chunk, which still lacks the start of the next as its overlap
    waiting_tail: str = ""

    def chunks(self, settled: int | None = None) -> Iterator[Chunk]:
        """The chunks that the layout up to `settled` decides, or all of them."""
        layout, rules, fitter, config = self.layout, self.rules, self.fitter, self.rules.config
        view, text, offset, shift = layout.view, layout.text, layout.offset, layout.offset - layout.text_start
        limit, minimum, overlap, cap = rules.limit, rules.minimum, config.overlap_size, config.overlap_cap_ratio
        sections = find_sections(layout, config.split_level or 0, int(limit * rules.chars_per_unit))
        engine, room = Engine(layout, rules, sections), Room(limit, minimum)
        headings, blocks, runs = [*layout.headings, _NO_HEADING], [*layout.blocks, _NO_BLOCK], [*layout.runs, _NO_BLOCK]
        start, line, count, last_grain, carried = self.position, self.line, self.count, self.grain, self.carried
        waiting, waiting_tail = self.waiting, self.waiting_tail
        section = heading = block = run = 0
        if count:
            section, heading = bisect_right(sections, start, key=itemgetter(1)), bisect_left(headings, start, key=START)
        else:
            section = int(sections[0][1] <= start and len(sections) > 1)  # the first may be empty
            start = sections[1][0] if section else next_start(view, start, limit // 2)
            line += view.count("\n", self.position, start)
        size_of_view = len(view)
        stop = size_of_view if settled is None else settled - LOOK_AHEAD * longest_chunk(rules)
        strategy, has_extras = rules.strategy.name, fitter or rules.adaptive or config.strip_obsidian_block_ids

        while start < stop:
            if fitter:
                (end, section, grain, oversize_reason), size, bounds = fitter.fit(engine, start, section, carried)
            else:
                end, section, grain, oversize_reason = engine.cut(start, section, room)
                size = end - start
            if grain != "section":
                following = next_start(view, end, limit // 2)
            else:
                following = sections[section][0] if section < len(sections) else size_of_view
            if settled is not None and following >= settled:
                break

            owner, shown, others = headings[heading - 1] if heading else ROOT, 0, None
            if headings[heading].start == start and headings[heading + 1].start >= end:
                owner, shown = headings[heading], 1
                heading += 1
            elif headings[heading].start < end:
                first = heading
                while headings[heading].start < end:
                    heading += 1
                owner, shown, others = describe_headings(owner, headings[first:heading], start, end)
            metadata: ChunkMetadata = {
                "chunk_index": count,
                "content_type": "text",
                "strategy": strategy,
                "header_path": "/" + "/".join(owner.path),
                "header_path_list": owner.path.copy(),
                "start_index": start + offset,
                "end_index": end + offset,
                "has_code": False,
                "chunk_type": grain if FINENESS[grain] > FINENESS[last_grain] else last_grain,
            }
            if owner.level:
                metadata["header_level"] = owner.level
            if shown:
                metadata["headings_shown"] = shown
            if others:
                metadata["sub_headers"] = others
            if carried:
                metadata |= carried

            while blocks[block].end <= start:
                block += 1
            if blocks[block].start < end:
                last = block + 1
                while blocks[last].start < end:
                    last += 1
                describe_blocks(metadata, layout, rules, blocks[block:last], start, end)
            while runs[run].end <= start:
                run += 1
            last = run
            while runs[last].start < end:
                describe_run(metadata, runs[last].kind)
                last += 1
            if not heading and rules.has_preamble:
                metadata["content_type"], metadata["header_path"] = "preamble", "/__preamble__"
            if oversize_reason:
                metadata["allow_oversize"] = True
                metadata["oversize_reason"] = oversize_reason
            elif size < minimum:
                metadata["small_chunk"] = True
                metadata["small_chunk_reason"] = "cannot_merge" if grain == last_grain == "section" else "cut_section"

            content, reach = text[start + shift : end + shift], overlap
            if has_extras:
                metadata |= rules.adaptive or {}
                if config.strip_obsidian_block_ids:
                    content = without_block_ids(layout, start, end)
                if fitter:
                    metadata |= bounds
                    reach = int(overlap * fitter.ratio)
            if reach > cap * len(content):
                reach = int(cap * len(content))
            if waiting:
                if reach and (edge := head(content, reach)):
                    waiting.metadata["next_content"] = edge
                if waiting_tail:
                    metadata["previous_content"] = waiting_tail
                    size = len(waiting_tail)
                    metadata["overlap_size"] = min(overlap, ceil(size / fitter.ratio)) if fitter else size
                yield waiting

            next_line = last_line = line + view.count("\n", start, following)
            if following < size_of_view:
                waiting_tail = tail(content, reach) if reach else ""
                if grain == "section" or view.find("\n", end, following) >= 0:
                    last_line -= 1
            waiting = Chunk(content, line, last_line, metadata)
            carried = None if grain == "section" else carried_over(layout, start, following, carried)
            count, last_grain, start, line = count + 1, grain, following, next_line

        if settled is not None:
            self.position, self.line, self.count, self.grain, self.carried = start, line, count, last_grain, carried
            self.waiting, self.waiting_tail = waiting, waiting_tail
            if fitter:
                fitter.sizes.clear()
        elif waiting:
            yield waiting
