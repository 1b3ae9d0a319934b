"""Bindings: stretches of blocks that would rather not be parted. They only ever move a cut back."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence

from chunkana.config import TableGroupingConfig
from chunkana.rules import Rules
from chunkana.syntax.code_cues import relationship
from chunkana.syntax.layout import START, Block, Layout, range_at, ranges_in, trim
from chunkana.syntax.units import paragraph_after, paragraph_before

Bond = tuple[int, int, int]  # strength, start, end
_WEAK, _LEAD_IN, _TWINS = 1, 2, 3
_ANNOUNCING = ":："
TABLE_KINDS = ("table", "html_table")


def loosest_cut(layout: Layout, rules: Rules, cut: int, start: int, first: int, high: int, limit: int) -> int:
    """Move a cut back to where it breaks no binding or, failing that, the weakest. It stays after `first`."""
    best, weakest = cut, None
    while True:
        strength, target = 0, cut
        for bond_strength, bond_start, bond_end in bonds_across(layout, rules, cut, start, high):
            can_be_kept = bond_start > first and bond_end - bond_start <= limit
            if can_be_kept and bond_strength > strength and not enters_container(layout, bond_start, cut, start):
                strength, target = bond_strength, bond_start
        if weakest is None or strength < weakest:
            best, weakest = cut, strength
        if not strength or (cut != best and 3 * (target - start) < limit):  # a chain must not empty the chunk
            return best
        cut = target


def bonds_across(layout: Layout, rules: Rules, cut: int, low: int, high: int) -> Iterator[Bond]:
    """The stretches within `low:high` that a cut between two blocks would break."""
    view, blocks, config, binds_code = layout.view, layout.blocks, rules.config, rules.binds_code
    index = bisect_left(blocks, cut, key=START)
    before = blocks[index - 1] if index and blocks[index - 1].start >= low else None
    after = blocks[index] if index < len(blocks) and blocks[index].start < high else None

    if after and after.start == cut:
        if after.kind == "math":
            longest = config.latex_max_context_chars
        else:
            longest = config.max_context_chars_before if binds_code or after.kind != "code" else 0
        if lead_in := paragraph_before(layout, cut, low, longest):
            yield _LEAD_IN, lead_in, after.end
    elif view[trim(view, cut) - 1] in _ANNOUNCING or (rules.strategy.binds_lists and range_at(layout.runs, cut)):
        run = range_at(layout.runs, cut)
        if (not run or run.start == cut) and (
            lead_in := paragraph_before(layout, cut, low, config.max_context_chars_before)
        ):
            end = run.end if run else paragraph_after(layout, cut, high, high - cut)
            yield _LEAD_IN, lead_in, end or cut

    if binds_code and before and before.kind == "code":
        if after and after.kind == "code" and (kind := relationship(view, before, after, low, config)):
            start = paragraph_before(layout, before.start, low, config.max_context_chars_before)
            if start:
                yield _WEAK if kind == "sequential" else _TWINS, start, after.end
            yield _WEAK if kind == "sequential" else _TWINS, before.start, after.end
        if trim(view, cut) == before.end:
            end = paragraph_after(layout, cut, high, config.max_context_chars_after)
            if end and view[end - 1] not in _ANNOUNCING:
                yield _WEAK, before.start, end

    if config.group_related_tables and (group := table_group_across(layout, rules, cut, low, high)):
        yield _TWINS, group[0].start, group[-1].end


def enters_container(layout: Layout, position: int, cut: int, low: int) -> bool:
    """Whether moving a cut back to `position` would take it into a list or box that it has left behind."""
    if (run := range_at(layout.runs, position)) and run.start < position and run.end <= cut:
        return True
    boxes, index = layout.boxes, bisect_left(layout.boxes, position, key=START)
    while (index := index - 1) >= 0 and boxes[index].start >= low:
        if position < boxes[index].end <= cut:
            return True
    return False


def table_group_across(layout: Layout, rules: Rules, cut: int, low: int, high: int) -> Sequence[Block]:
    groups = table_groups(layout, rules, low, high)
    return next((group for group in groups if group[0].start < cut <= group[-1].start), ())


def table_groups(layout: Layout, rules: Rules, low: int, high: int) -> list[list[Block]]:
    """Runs of two or more related tables that lie wholly in `low:high`."""
    options = rules.config.table_grouping_config or TableGroupingConfig()
    largest = options.max_group_size * rules.chars_per_unit
    groups: list[list[Block]] = []
    for table in ranges_in(layout.blocks, low, high):
        if table.kind not in TABLE_KINDS or table.start < low or table.end > high:
            continue
        group = groups[-1] if groups else []
        if (
            0 < len(group) < options.max_grouped_tables
            and table.end - group[0].start <= largest
            and layout.view.count("\n", group[-1].end, table.start) - 1 <= options.max_distance_lines
            and (table.section is group[-1].section or not options.require_same_section)
        ):
            group.append(table)
        else:
            groups.append([table])
    return [group for group in groups if len(group) > 1]
