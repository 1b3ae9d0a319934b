"""Sections, the units that the engine joins or cuts."""

from chunkana._outline.headings import ROOT, Heading


class Section:
    """One heading, or a stack of them, and the text up to the next. The first has none, and may be empty."""

    def __init__(self, start: int, heading: Heading) -> None:
        self.start = start
        self.end = start
        self.top = heading  # the outermost of its headings
        self.last = heading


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
