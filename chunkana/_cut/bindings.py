"""Bindings: stretches of blocks that would rather not be parted. They only ever move a cut back."""

from typing import Final

from chunkana._cut.plan import Plan
from chunkana._cut.table_groups import table_group_across
from chunkana._native import mypyc_attr
from chunkana._scan import kinds
from chunkana._scan.blocks import Block, Container
from chunkana._scan.code_cues import Relation
from chunkana._scan.document import Document
from chunkana._scan.labels import ends_with_colon, explains, is_label

# The strengths of bonds.
_WEAK: Final = 1
_LEAD_IN: Final = 2
_STRONG: Final = 3
_MOST_LABELS: Final = 3  # in a row


@mypyc_attr(acyclic=True, free_list_len=1)
class Bond:
    def __init__(self, strength: int, start: int, end: int) -> None:
        self.strength = strength
        self.start = start
        self.end = end


@mypyc_attr(acyclic=True, free_list_len=1)
class Bindings:
    """The bonds among the blocks of `low:high`, which lies in one chunk's reach."""

    def __init__(self, document: Document, plan: Plan, low: int, high: int) -> None:
        self.document = document
        self.plan = plan
        self.low = low
        self.high = high

    def loosest_cut(self, cut: int, first: int, limit: int) -> int:
        """Move a cut back to where it breaks no bond or, failing that, the weakest. It stays after `first`."""
        best, weakest = cut, _STRONG + 1
        while True:
            strength, target = 0, cut
            for bond in self.across(cut):
                can_be_kept = bond.start > first and bond.end - bond.start <= limit
                if can_be_kept and bond.strength > strength and not self.enters_container(bond.start, cut):
                    strength, target = bond.strength, bond.start
            if strength < weakest:
                best, weakest = cut, strength
            if not strength or (cut != best and 3 * (target - self.low) < limit):  # a chain must not empty the chunk
                return best
            cut = target

    def across(self, cut: int) -> list[Bond]:
        """The bonds that a cut would break."""
        bonds: list[Bond] = []
        blocks, index = self.document.blocks, self.document.index_at(cut)
        if 0 < index < len(blocks) and blocks[index].start >= cut and not blocks[index].continues:
            self._add_lead_in(bonds, index)
            self._add_label(bonds, index)
            if self.plan.binds_code:
                self._add_related_code(bonds, index)
                self._add_afterword(bonds, index)
        if group := table_group_across(self.document, self.plan, cut, self.low, self.high):
            bonds.append(Bond(_STRONG, group[0].start, group[-1].end))
        return bonds

    def enters_container(self, position: int, cut: int) -> bool:
        """Whether moving a cut back to `position` would take it into a container that it has left behind."""
        container = self.document.blocks[self.document.index_at(position)].container
        while container is not None and container.start >= position:
            container = container.parent
        return container is not None and container.end <= cut

    def _add_lead_in(self, bonds: list[Bond], index: int) -> None:
        block, options = self.document.blocks[index], self.plan.options
        announced = _container_opened_by(block)
        longest = options.longest_lead_in
        if block.kind is kinds.MATH:
            longest = options.longest_math_lead_in
        elif block.kind is kinds.FENCE:
            longest = longest if self.plan.binds_code else 0
        elif not block.kind.is_table:
            is_list = announced is not None and announced.kind is kinds.LIST
            if not (is_list and self.plan.strategy.binds_lists) and not self._announces(index - 1):
                return
        lead_in = paragraph_before(self.document, index, self.low, longest)
        if lead_in >= 0:
            bonds.append(
                Bond(_LEAD_IN, lead_in, block.end if announced is None or block.kind.is_atomic else announced.end)
            )

    def _add_label(self, bonds: list[Bond], index: int) -> None:
        """A label stays with the start of its text, as a heading does, and with all of a block that can't be cut."""
        view, above, block = self.document.view, self.document.blocks[index - 1], self.document.blocks[index]
        if above.start < self.low or block.kind is kinds.HEADING or block.kind.is_between_pages:
            return
        if explains(view, block, above):
            lead_in = paragraph_before(self.document, index - 1, self.low, self.plan.options.longest_lead_in)
            if lead_in >= 0 and above.kind.is_table:
                bonds.append(Bond(_STRONG, lead_in, block.end))
            bonds.append(Bond(_STRONG, above.start, block.end))
        elif self._is_label(index - 1):
            bonds.append(Bond(_LEAD_IN, above.start, block.end if block.kind.is_atomic else block.start + 1))

    def has_only_labels(self, first: int, cut: int) -> bool:
        """Whether all the text from `first` to a cut between blocks only says what follows."""
        blocks, index = self.document.blocks, self.document.index_at(cut)
        if blocks[index].start < cut or blocks[index].kind is kinds.HEADING or blocks[index].kind.is_between_pages:
            return False
        count = index - self.document.index_at(first)
        return 0 < count <= _MOST_LABELS and all(self._is_label(index - back) for back in range(1, count + 1))

    def _is_label(self, index: int) -> bool:
        blocks, view, options = self.document.blocks, self.document.view, self.plan.options
        block, below = blocks[index], blocks[index + 1]
        if block.end - block.start > min(options.longest_lead_in, self.plan.typical_chars(self.plan.limit) // 2):
            return False
        if index and blocks[index - 1].start >= self.low and explains(view, block, blocks[index - 1]):
            return False
        opened = _container_opened_by(below)
        announces_list = opened is not None and opened.kind is kinds.LIST and is_prose(block) and self._announces(index)
        return announces_list or is_label(view, block, below)

    def _add_related_code(self, bonds: list[Bond], index: int) -> None:
        document, options = self.document, self.plan.options
        before, after = self._nearest_fence(index - 1, -1), self._nearest_fence(index, 1)
        if before < 0 or after < 0:
            return
        first, second = document.blocks[before], document.blocks[after]
        relation = options.cues.relation(document.view, first, second, self.low)
        if relation is not None:
            strength = _WEAK if relation is Relation.SEQUENTIAL else _STRONG
            lead_in = paragraph_before(document, before, self.low, options.longest_lead_in)
            if lead_in >= 0:
                bonds.append(Bond(strength, lead_in, second.end))
            bonds.append(Bond(strength, first.start, second.end))

    def _add_afterword(self, bonds: list[Bond], index: int) -> None:
        """A short paragraph after code is about that code, unless it announces something."""
        code, block = self.document.blocks[index - 1], self.document.blocks[index]
        is_short = is_prose(block) and block.end - block.start <= self.plan.options.longest_afterword
        if code.kind is kinds.FENCE and code.start >= self.low and is_short and not self._announces(index):
            bonds.append(Bond(_WEAK, code.start, block.end))

    def _nearest_fence(self, index: int, step: int) -> int:
        """The index of the next atomic block in one direction, if that is a fence of this section, or -1."""
        blocks = self.document.blocks
        while 0 <= index < len(blocks) and self.low <= blocks[index].start < self.high:
            block = blocks[index]
            if block.kind.is_atomic or block.is_outline_heading():
                return index if block.kind is kinds.FENCE else -1
            index += step
        return -1

    def _announces(self, index: int) -> bool:
        blocks, view = self.document.blocks, self.document.view
        end = blocks[index - 1 if index and blocks[index].kind is kinds.CLOSER else index].end
        return ends_with_colon(view, end)


def is_prose(block: Block) -> bool:
    return not (
        block.kind.is_atomic or block.kind.is_table or block.kind is kinds.HEADING or block.kind is kinds.INDENTED_CODE
    )


def paragraph_before(document: Document, index: int, low: int, longest: int) -> int:
    """Where the paragraph right above a block starts, if its part after `low` is at most `longest`, or -1."""
    blocks = document.blocks
    index -= 1
    if index > 0 and blocks[index].kind is kinds.CLOSER and document.view[blocks[index].end - 1] == ">":
        index -= 1
    if index < 0 or blocks[index].end <= low or not is_prose(blocks[index]):
        return -1
    start = max(low, blocks[index].start)
    is_whole = start == low or not blocks[index].continues
    return start if is_whole and blocks[index].end - start <= longest else -1


def _container_opened_by(block: Block) -> Container | None:
    """The outermost container whose first block this is."""
    opened, container = None, block.container
    while container is not None and container.start == block.start:
        opened, container = container, container.parent
    return opened
