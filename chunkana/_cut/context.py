"""The context that goes in front of a chunk: how it is written, and how it is shortened."""

from __future__ import annotations

from typing import Final

from chunkana._native import mypyc_attr
from chunkana._scan.tables import squeeze_header

SEPARATOR: Final = " > "


@mypyc_attr(acyclic=True, free_list_len=1)
class Context:
    def __init__(self, title: str, trail: list[str], lead_in: str, head: str) -> None:
        self.title = title  # of the document
        self.trail = trail  # the headings that the chunk doesn't show
        self.lead_in = lead_in
        self.head = head  # the header rows or opening fence of a block that was cut

    def preface(self) -> str:
        """All but the head, ending in a blank line."""
        names = self.trail if "" not in self.trail else [name for name in self.trail if name]
        text = SEPARATOR.join(names)
        if self.title and not has_title(names, self.title):
            text = self.title + SEPARATOR + text if text else self.title
        if self.lead_in:
            text = f"{text}\n{self.lead_in}" if text else self.lead_in
        return text + "\n\n" if text else ""

    def reopening(self) -> str:
        return self.head + "\n" if self.head else ""

    def text(self) -> str:
        return self.preface() + self.reopening()

    def shorter_forms(self) -> list[Context]:
        """Ever shorter forms, down to the title alone. The head of a block is the last to go."""
        forms = [Context(self.title, self.trail, "", self.head)]
        for head in [squeeze_header(self.head), ""] if self.head else [""]:
            forms += [Context(self.title, self.trail[dropped:], "", head) for dropped in range(len(self.trail) + 1)]
        return forms


def full_context(title: str, path: list[str], shown: int, lead_in: str, head: str) -> Context:
    """`shown` counts the last titles of `path` that the chunk has itself."""
    unshown = len(path) - shown
    return Context("" if title and has_title(path[unshown:], title) else title, path[:unshown], lead_in, head)


def has_title(names: list[str], title: str) -> bool:
    folded = title.casefold()
    return any(name.casefold() == folded for name in names)
