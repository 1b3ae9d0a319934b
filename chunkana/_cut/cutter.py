"""Walking a document from cut to cut."""

from typing import Final

from chunkana._cut.boundaries import LOOK_AHEAD
from chunkana._cut.carrying import NOTHING_CARRIED, carried_over
from chunkana._cut.cuts import Cut
from chunkana._cut.engine import Engine
from chunkana._cut.fitting import Fitter
from chunkana._cut.gauge import Room
from chunkana._cut.plan import Plan
from chunkana._cut.scale import Scale
from chunkana._cut.sections import add_heading, with_breaks
from chunkana._native import mypyc_attr
from chunkana._outline.headings import Outline
from chunkana._scan import grains
from chunkana._scan.text import next_start, skip_space, trim
from chunkana.limits import MAX_TITLE

FAR: Final = 1 << 60  # past the end of any text


@mypyc_attr(acyclic=True, free_list_len=1)
class Cutter:
    """One document's progress, which a stream keeps from window to window."""

    def __init__(self, outline: Outline, plan: Plan, title: str, reserved: str) -> None:
        self.outline = outline
        self.document = outline.document
        self.plan = plan
        self.title = title
        self.reserved = reserved  # what the caller will put around each chunk
        self.engine = Engine(outline, plan)
        self.position = outline.document.start  # where the next chunk starts, or white space before that
        is_plain = plan.options.scale.counts_characters and not plan.options.counts_context and not reserved
        self._fitter = None if is_plain else Fitter(self.engine, title, reserved)
        self._room = Room(plan.limit, plan.minimum, plan.limit, None)
        self._section = 0
        self._grain = grains.SECTION  # of the cut at `position`
        self._carried = NOTHING_CARRIED
        self._headings_taken = outline.index_from(0)
        self._has_started = False
        self._horizon = FAR  # in a stream, sections are known only up to here

    def take_sections(self, settled: int) -> None:
        """Take in the outline of a whole document, or that of a stream as far as its blocks are `settled`."""
        view, headings, sections = self.document.view, self.outline.headings, self.engine.sections
        longest = self.plan.typical_chars(self.plan.limit)
        stop = settled - longest  # whether a heading starts a section can depend on the text after it
        while self._headings_taken < len(headings) and headings[self._headings_taken].start < stop:
            add_heading(sections, headings[self._headings_taken], self.plan.options.split_level, longest)
            self._headings_taken += 1
        sections[-1].end = trim(view, len(view))
        self._horizon = FAR if settled == FAR else trim(view, max(0, stop))

    def break_at(self, breaks: list[int]) -> None:
        self.engine.sections = with_breaks(self.engine.sections, breaks, self.outline)

    def next_cut(self) -> Cut | None:
        """None at the end of the document, or of what a stream has settled."""
        if not self._has_started and not self._start():
            return None
        start, view = self.position, self.document.view
        if start >= len(view) or start + LOOK_AHEAD * self.plan.longest_chunk() >= self._horizon:
            return None
        learnt = (1.0, 1.0) if self._fitter is None else (self._fitter.gauge.ratio, self._fitter.gauge.bias)
        if self._fitter is None:
            boundary = self.engine.boundary(start, self._section, self._room)
            cut = Cut(start, boundary, self.outline.place(start, boundary.end))
        else:
            cut = self._fitter.fit(start, self._section, self._carried)
        following = next_start(view, cut.end, self.plan.limit // 2)
        if following >= self._horizon:  # the chunk is a long block, and it is cut again when more is known
            if self._fitter is not None:
                self._fitter.gauge.ratio, self._fitter.gauge.bias = learnt
            return None
        cut.following, cut.start_grain, cut.carried = following, self._grain, self._carried
        self.position, self._section, self._grain = following, cut.next_section, cut.end_grain
        sections = self.engine.sections
        is_inside = cut.end_grain is not grains.SECTION or (
            cut.next_section < len(sections) and sections[cut.next_section].starts_chunk
        )
        self._carried = carried_over(self.document, start, following, cut.carried) if is_inside else NOTHING_CARRIED
        return cut

    def all_cuts(self) -> list[Cut]:
        cuts: list[Cut] = []
        while (cut := self.next_cut()) is not None:
            cuts.append(cut)
        return cuts

    def forget(self, distance: int) -> None:
        """Follow `Document.forget`."""
        sections, headings = self.engine.sections, self.outline.headings
        del sections[: self._section]
        self._section, count = 0, len(headings)
        for section in sections:
            section.start -= distance
            section.end -= distance
        self.outline.forget(distance, [section.last for section in sections] + [section.top for section in sections])
        self._headings_taken -= count - len(headings)
        self.position -= distance

    def _start(self) -> bool:
        """Pass the white space before the first chunk, and the first section if it is empty."""
        document, sections = self.document, self.engine.sections
        if not document.blocks or document.blocks[0].start >= self._horizon:
            return False
        line_start = document.blocks[0].start
        text_start = skip_space(document.view, line_start)
        self.position = line_start if text_start - line_start <= self.plan.limit // 2 else text_start
        self._section = int(len(sections) > 1 and sections[0].end <= sections[0].start)
        self._has_started = True
        return True


def usable_title(title: str, plan: Plan) -> str:
    """A document's title on one line, and shortened if it would crowd out the text."""
    if not title:
        return title
    title = " ".join(title.split())[:MAX_TITLE]
    return shortened(title, "\n\n", plan.options.scale, plan.limit // 2) if plan.options.counts_context else title


def shortened(title: str, after: str, scale: Scale, room: int) -> str:
    """As much of a title as fits `room` with the text that comes after it."""
    while title and scale.size(title + after) > room:
        title = title[: len(title) * 3 // 4].rstrip()
    return title
