"""The names by which a link reaches each heading."""

import re
import unicodedata
from typing import Final

from chunkana._outline.headings import Outline
from chunkana._scan.sites import attributes_start
from chunkana._scan.titles import heading_title

_ID: Final = re.compile(r"#([^\s{}]+?)(?:\*/)?[\s}]")
_NOT_IN_SLUG: Final = re.compile(r"[^\w -]")


def add_anchors(outline: Outline) -> None:
    """A heading's `{#id}`, or else GitHub's slug. Headings in quotes and lists take up slugs too."""
    document, view = outline.document, outline.document.view
    repeats: dict[str, int] = {}
    index = outline.index_from(0)
    for block in document.blocks:
        if not block.level:
            continue
        heading = outline.headings[index] if index < len(outline.headings) else None
        is_in_outline = heading is not None and heading.line == block.line
        attributes = attributes_start(view, block.text_start, block.head_end)
        if attributes < block.head_end and (given := _ID.search(view, attributes, block.head_end)):
            anchor: str = given[1]
        else:
            title = heading.title if heading and is_in_outline else heading_title(view, block, document.labels, False)
            anchor = _unused(_slug(title), repeats)
        repeats.setdefault(anchor, 0)
        if heading is not None and is_in_outline:
            heading.anchor = anchor
            index += 1


def _slug(title: str) -> str:
    slug = title.lower()
    if not slug.replace(" ", "").isalnum():
        slug = _NOT_IN_SLUG.sub("" if slug.isascii() else _if_combining, slug)
    return slug.replace(" ", "-")


def _if_combining(found: re.Match[str]) -> str:
    return found[0] if unicodedata.category(found[0])[0] == "M" else ""


def _unused(slug: str, repeats: dict[str, int]) -> str:
    anchor = slug
    while anchor in repeats:
        repeats[slug] += 1
        anchor = f"{slug}-{repeats[slug]}"
    return anchor
