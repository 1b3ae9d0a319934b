"""What Obsidian knows about a note besides its text: names, tags and links."""

import re
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import quote, unquote

from chunkana import ParseError, read_front_matter

_TAG = re.compile(r"#(?<!\S#)(?![\d/]++(?![\w/-]))([\w/-]++)")
_TARGET = re.compile(r"\]\((?!data:)([^\s()]{1,500})|\[\[([^\[\]|]{1,500})\||\]: (?!data:)(\S{1,500})")
_SCHEME = re.compile(r"\Ahttps?://(?:www\.)?")


def names_and_tags(source: str, text: str, prose: str) -> tuple[list[str], list[str]]:
    """The file's name, title and aliases; and the tags, in lower case. `prose` is the body without its code."""
    try:
        values = {key.lower(): value for key, value in read_front_matter(text, as_text=True).items()}
    except ParseError:
        values = {}
    names = [PurePosixPath(source).stem, *_listed(values, "title"), *_listed(values, "aliases", "alias")]
    tags = [tag for value in _listed(values, "tags", "tag") for tag in value.replace(",", " ").split()]
    tags += _TAG.findall(prose)
    return names, sorted({normal_tag(tag) for tag in tags} - {""})


def normal_tag(tag: str) -> str:
    return tag.strip("#/ ").casefold()


def _listed(values: dict[str, Any], *keys: str) -> list[str]:
    found = [values.get(key) for key in keys]
    items = [item for value in found for item in (value if isinstance(value, list) else [value])]
    return [item for item in items if isinstance(item, str) and item]


def link_targets(text: str) -> str:
    """The notes and addresses that links lead to, which cleaning leaves out."""
    return " ".join(_SCHEME.sub("", unquote("".join(groups))) for groups in _TARGET.findall(text))


def obsidian_link(vault_name: str, source: str, heading: str) -> str:
    title = " ".join(re.sub(r"[#|^:%\[\]\\]", " ", heading).split()) if heading.startswith("#") else ""
    file = source.removesuffix(".md") + (f"#{title}" if title else "")
    return f"obsidian://open?vault={quote(vault_name, safe='', errors='replace')}&file={quote(file, safe='')}"
