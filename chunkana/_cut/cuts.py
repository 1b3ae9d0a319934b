"""A cut: all that is decided about one chunk."""

from chunkana._cut.boundaries import Boundary
from chunkana._cut.carrying import NOTHING_CARRIED
from chunkana._cut.context import Context
from chunkana._native import mypyc_attr
from chunkana._outline.headings import Place
from chunkana._scan import grains
from chunkana._scan.grains import Grain


@mypyc_attr(acyclic=True, free_list_len=1)
class Cut:
    def __init__(self, start: int, boundary: Boundary, place: Place) -> None:
        self.start = start
        self.end = boundary.end
        self.following = boundary.end  # where the next chunk starts
        self.next_section = boundary.next_section
        self.start_grain = grains.SECTION
        self.end_grain = boundary.grain
        self.oversize = boundary.oversize
        self.place = place
        self.carried = NOTHING_CARRIED
        self.size = boundary.end - start  # of the content, in the limit's unit
        self.ratio = 1.0  # characters per unit
        self.spare = -1  # what the limit leaves beside content and context, if it covers the context
        self.front = ""  # the reserved text and the context, if the limit covers them
        self.front_size = 0
        self.short_context: Context | None = None  # if the full one doesn't fit

    def finest_grain(self) -> Grain:
        return self.end_grain if self.end_grain.fineness > self.start_grain.fineness else self.start_grain
