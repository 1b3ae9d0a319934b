"""What goes in: a framework's document, which may be one of Chunkana's own records."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from chunkana._build.facts import PREAMBLE_PATH
from chunkana._outline.headings import Heading, path_text
from chunkana.records.schema import DEFAULT_KEYS, PREFIX

_FILE_NAME = re.compile(
    r"\.(?:docx?|pdf|mdx?|markdown|txt|html?|tex|dvi|ps|pptx?|xlsx?|od[tps]|rtf|indd|qx[dp]|fm|epub)\Z|\Auntitled\Z",
    re.IGNORECASE,
)


class Frame(NamedTuple):
    """For a framework that keeps the context apart from the text: what it writes around the two for a model."""

    before: str
    between: str
    after: str

    def around(self, context: str, text: str) -> str:
        """The text as a model gets it. No blank line follows the head of a table or fence."""
        between = "\n" if self.between == "\n\n" and reopens_block(context) else self.between
        return f"{self.before}{context_as_value(context)}{between}{text}{self.after}"


def reopens_block(context: str) -> bool:
    """Whether a record's context ends with the head of the table or fence that its text goes on in."""
    return bool(context) and not context.endswith("\n\n")


def anchor_in(ours: Mapping[str, Any], heading: Heading) -> str:
    """Of a heading in a record. The record knows its own, with the number that a repeat has in the whole document."""
    is_own = path_text(heading.path()) == ours.get("header_path")
    return str(ours.get("anchor", heading.anchor)) if is_own else heading.anchor


def head_in(context: str) -> str:
    """The head of the table or fence that a record's context reopens, if it does."""
    return context.rpartition("\n\n")[2].strip("\r\n")


def context_as_value(context: str) -> str:
    """For a line such as `context: …`. A block's head needs a line of its own."""
    return context.rstrip() if "\n\n" in context or not context else "\n" + context.rstrip()


@dataclass(slots=True)
class Source:
    """A document to split."""

    text: str
    metadata: Mapping[str, Any] = field(default_factory=dict)
    id: str | None = None
    frame: Frame | None = None  # without one, a model gets `context + text`
    context: str = ""  # if it is a record whose context is kept apart
    copies_metadata: bool = True
    traits: Any = None  # all else that the caller's records depend on; its repr goes into their ids
    new_id: Callable[[int], str] | None = None  # from a record's number, if the caller makes the ids


def is_record(metadata: Mapping[str, Any], document_id: str | None) -> bool:
    """Whether a document is one of Chunkana's own chunks or parents."""
    return document_id is not None and metadata.get(PREFIX + "chunk_id", metadata.get("chunk_id")) == document_id


def part_metadata(metadata: Mapping[str, Any], keys: Sequence[str] = ()) -> tuple[dict[str, Any], dict[str, Any]]:
    """A record's metadata as its source's and Chunkana's. `keys` are those beyond the default ones."""
    theirs = dict(metadata)
    shared = {name[len(PREFIX) :] for name in theirs if isinstance(name, str) and name.startswith(PREFIX)}
    ours = {key: theirs.pop(key) for key in (*DEFAULT_KEYS, *keys) if key in theirs and key not in shared}
    return theirs, ours | {key: theirs.pop(PREFIX + key) for key in shared if key in DEFAULT_KEYS or key in keys}


def headings_above(ours: Mapping[str, Any]) -> list[tuple[int, str]]:
    """The level and title of each heading on a record's path."""
    path = ours.get("header_path", "/")
    titles = [] if path in ("/", PREAMBLE_PATH) else path[1:].split("/")
    headings: list[tuple[int, str]] = []
    level = 0
    for title in json.loads(ours["header_path_list"]) if "header_path_list" in ours else titles:
        level = next((n for n in range(level + 1, 4) if ours.get(f"h{n}", title) == title), max(level, 3) + 1)
        headings.append((level, title))
    return headings


def title_in(metadata: Mapping[str, Any]) -> str:
    """PDF loaders give titles such as "Microsoft Word - draft3.docx", which say nothing about the text."""
    title = " ".join(str(metadata.get("title") or "").split())
    return "" if title and _FILE_NAME.search(title) else title
