"""Sections, the units that the engine joins or cuts."""

from chunkana._native import mypyc_attr
from chunkana._outline.headings import ROOT, Heading, Outline
from chunkana._scan.text import next_start, skip_space, trim


@mypyc_attr(acyclic=True, free_list_len=1)
class Section:
    """One heading, or a stack of them, and the text up to the next. The first has none, and may be empty."""

    def __init__(self, start: int, heading: Heading) -> None:
        self.start = start
        self.end = start
        self.top = heading  # the outermost of its headings
        self.last = heading
        self.starts_chunk = False  # whatever the sizes


def with_breaks(sections: list[Section], breaks: list[int], outline: Outline) -> list[Section]:
    """The sections, divided so that one that starts a chunk follows each break."""
    view, divided, index = outline.document.view, list[Section](), 0
    for section in sections:
        divided.append(section)
        while index < len(breaks) and breaks[index] < section.end:
            position = breaks[index]
            index += 1
            if skip_space(view, section.start) < position:
                start, end = next_start(view, position, len(view)), section.end
                section.end = trim(view, position)
                last, section.last = section.last, _heading_at(outline, section.end - 1, section.last)
                section = Section(start, _heading_at(outline, start, last))
                section.end, section.last = end, last
                divided.append(section)
            section.starts_chunk = True
    return divided


def _heading_at(outline: Outline, position: int, last: Heading) -> Heading:
    """`last`, unless the break falls inside a stack of headings."""
    return last if last.start <= position else outline.headings[outline.index_from(position + 1) - 1]


def add_heading(sections: list[Section], heading: Heading, split_level: int, longest: int) -> None:
    """Let a heading start a section or join a stack. The last section's end is left to the caller."""
    section = sections[-1]
    if heading.level > split_level and _is_in_short_admonition(heading, longest):
        return
    follows_heading = section.last is not ROOT and heading.start <= section.last.body
    if (
        follows_heading
        and heading.level > min(section.last.level, split_level)
        and heading.end - section.start <= longest
    ):
        if heading.level <= section.top.level:
            section.top = heading
        section.last = heading
    else:
        section.end = heading.before
        sections.append(Section(heading.start, heading))


def _is_in_short_admonition(heading: Heading, longest: int) -> bool:
    """An admonition that fits stays whole, so a heading in it starts no section."""
    container = heading.container
    return container is not None and container.has_closer and container.end - container.start <= longest
