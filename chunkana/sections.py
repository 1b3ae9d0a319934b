"""Sections, the units that the engine joins or cuts, and the heading that owns a range."""

from collections.abc import Sequence

from chunkana.syntax.layout import ROOT, Heading, Layout, trim

# One heading, or a stack of them, and the text up to the next: start, end, the outermost heading, the last.
# Sections and cuts are plain tuples, because building objects for them takes a twentieth of the whole time.
Section = tuple[int, int, Heading, Heading]


def find_sections(layout: Layout, split_level: int, longest: int) -> list[Section]:
    """The first section is the text before the first heading, and may be empty."""
    sections = []
    start, top, last = 0, ROOT, ROOT
    if layout.boxes:
        _mark_boxed(layout, split_level, longest)
    for heading in layout.headings:
        if heading.is_boxed:
            continue
        if (
            heading.start <= last.body
            and last is not ROOT
            and (heading.level > last.level or heading.level > split_level)
            and heading.end - start <= longest
        ):
            if heading.level <= top.level:
                top = heading
        else:
            sections.append((start, heading.before, top, last))
            start, top = heading.start, heading
        last = heading
    sections.append((start, trim(layout.view, len(layout.view)), top, last))
    return sections


def _mark_boxed(layout: Layout, split_level: int, longest: int) -> None:
    """A `:::` block that fits stays whole, so a heading in it starts no section."""
    headings, index = layout.headings, 0
    for box in layout.boxes:
        while index < len(headings) and headings[index].start < box.start:
            index += 1
        while index < len(headings) and headings[index].start < box.end <= box.start + longest:
            headings[index].is_boxed = headings[index].level > split_level
            index += 1


def owner_of(above: Heading, inside: Sequence[Heading], start: int, end: int) -> Heading:
    """The deepest section that holds all the non-heading text of `start:end`, or else the last heading.

    `above` is the last heading before the range, and `inside` are those in it.
    """
    owner, last, text_start = None, above, start
    for heading in inside:
        if text_start < heading.start:
            owner = _common(owner, last) if owner else last
        last, text_start = heading, heading.body
    if owner is None:
        return last
    return _common(owner, last) if text_start < end else owner


def _common(first: Heading, second: Heading) -> Heading:
    while first is not second:
        if second.level >= first.level:
            second = second.parent or ROOT
        else:
            first = first.parent or ROOT
    return first
