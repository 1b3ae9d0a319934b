"""Neighbouring tables, for `group_related_tables`."""

from chunkana._cut.plan import Plan
from chunkana._scan.blocks import Block
from chunkana._scan.document import Document


def table_group_across(document: Document, plan: Plan, cut: int, low: int, high: int) -> list[Block] | None:
    if plan.options.grouping is not None:
        for group in table_groups(document, plan, low, high):
            if group[0].start < cut <= group[-1].start:
                return group
    return None


def table_groups(document: Document, plan: Plan, low: int, high: int) -> list[list[Block]]:
    """Runs of two or more related tables that lie wholly in `low:high`."""
    options = plan.options.grouping
    if options is None:
        return []
    largest = plan.typical_chars(options.max_group_size)
    groups: list[list[Block]] = [[]]
    for block in document.blocks_in(low, high):
        group = groups[-1]
        if group and block.is_outline_heading() and options.require_same_section:
            groups.append([])
        elif block.kind.is_table and low <= block.start and block.end <= high:
            if (
                0 < len(group) < options.max_grouped_tables
                and block.end - group[0].start <= largest
                and document.view.count("\n", group[-1].end, block.start) - 1 <= options.max_distance_lines
            ):
                group.append(block)
            else:
                groups.append([block])
    return [group for group in groups if len(group) > 1]
