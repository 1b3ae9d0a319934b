"""Metadata about one range of a layout: its place among the headings, and its blocks."""

from collections.abc import Sequence

from chunkana.bindings import TABLE_KINDS, table_groups
from chunkana.chunk import ChunkMetadata
from chunkana.context import table_header
from chunkana.rules import Rules
from chunkana.sections import owner_of
from chunkana.syntax.code_cues import code_role, relationship
from chunkana.syntax.layout import Block, Heading, Layout


def describe_headings(
    above: Heading, inside: Sequence[Heading], start: int, end: int
) -> tuple[Heading, int, list[str]]:
    """The heading that owns a range, how many titles of its path the range shows, and the range's other titles."""
    heading = owner = owner_of(above, inside, start, end)
    others = list(inside)
    while heading.start >= start and heading.parent:
        others.remove(heading)
        heading = heading.parent
    return owner, len(inside) - len(others), [other.path[-1] for other in others]


def describe_blocks(
    metadata: ChunkMetadata, layout: Layout, rules: Rules, blocks: Sequence[Block], start: int, end: int
) -> None:
    """Add the metadata about code and tables."""
    code, has_table = [], False
    for block in blocks:
        if block.kind == "code":
            code.append(block)
        elif block.kind in TABLE_KINDS:
            has_table = True
            if block.end > end and block.start < block.head_end:
                metadata.setdefault("table_header", table_header(layout, block.start, block.head_end))
    if has_table and rules.config.group_related_tables and (groups := table_groups(layout, rules, start, end)):
        metadata["is_table_group"] = True
        metadata["table_group_count"] = max(map(len, groups))
    if not code:
        metadata["content_type"] = "table" if has_table else "text"
        return
    metadata["content_type"] = "mixed" if has_table else "code"
    metadata["has_code"] = True
    first = code[0]
    if language := first.language or code[-1].language:
        metadata["code_language"] = language
    if rules.binds_code:
        view, body = layout.view, start if start > first.section.body else first.section.body
        metadata["code_role"] = code_role(view, first, body, end if len(code) == 1 else code[1].start - 2)
        related = 1
        for second in code[1:]:
            if kind := relationship(view, first, second, start, rules.config):
                related += 1
                if kind != "sequential" or related == 2:
                    metadata["code_relationship"] = kind
                metadata["related_code_count"] = related
            first = second


def describe_run(metadata: ChunkMetadata, kind: str) -> None:
    """Add a list, or indented code, to the content type."""
    if kind == "list":
        metadata["content_type"] = "list" if metadata["content_type"] in ("text", "list") else "mixed"
    elif kind == "indented":
        metadata["content_type"] = "code" if metadata["content_type"] in ("text", "code") else "mixed"
        metadata["has_code"] = True
