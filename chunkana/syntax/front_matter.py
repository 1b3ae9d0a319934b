"""Front matter: where it ends, and what it says."""

import re
from collections.abc import Iterable
from typing import Any

from chunkana.errors import ParseError
from chunkana.limits import MAX_FRONT_MATTER_DEPTH, MAX_FRONT_MATTER_VALUES, REACH
from chunkana.syntax.layout import unify_line_ends

_OPENER = re.compile(r"\ufeff?(?:(---|\+\+\+)[ \t]*+(?=[\r\n]))?")
_CLOSERS = {
    "---": re.compile(r"[\r\n](?:---|\.\.\.)[ \t]*+(?:\r\n?|\n|\Z)"),
    "+++": re.compile(r"[\r\n]\+\+\+[ \t]*+(?:\r\n?|\n|\Z)"),
}
_KEYS = {
    "---": r"""(?:"[^"\n]*+"|'[^'\n]*+'|[\w$@.<][^:\n]*+)[ \t]*+:(?!\S)""",
    "+++": r"""[\w"'][^=\n]*+=""",
}
_KEY_LINES = {fence: re.compile(rf"\n{key}") for fence, key in _KEYS.items()}
_PROSE_LINES = {
    "---": re.compile(rf"\n(?!{_KEYS['---']}|[\s#]|-(?!\S)|[\]}}][ \t]*+$|\Z)", re.MULTILINE),
    "+++": re.compile(rf"\n(?!{_KEYS['+++']}|[\s#\]}}]|\[.*\][ \t]*+(?:#.*)?$|\Z)", re.MULTILINE),
}
_HEADING_AFTER_BLANK = re.compile(r"[ \t]*+\n\s*\n#")


def body_start(text: str) -> int:
    """The index after the BOM and the front matter."""
    return _find(text)[2] if text[:1] in "\ufeff-+" else 0


def may_be_unfinished(head: str) -> bool:
    """Whether more text could still change `body_start` for a text that begins with `head`."""
    if len(head) > REACH + 8:
        return False
    if "\n" not in head and "\r" not in head:
        return True
    fence = _OPENER.match(head)[1]  # type: ignore[index]
    closer = fence and _CLOSERS[fence].search(head)
    return bool(fence) and (not closer or closer.end() == len(head))


def read_front_matter(text: str) -> dict[str, Any]:
    """The document's YAML or TOML front matter, or `{}` if it has none."""
    fence, source, _ = _find(text)
    if not source.strip():
        return {}
    source = source.replace("\r\n", "\n").replace("\r", "\n") + "\n"
    values = _load_yaml(source) if fence == "---" else _load_toml(source)
    if not isinstance(values, dict):
        raise ParseError("front matter is not a mapping of keys to values")
    return values


def _find(text: str) -> tuple[str, str, int]:
    """The fence, the lines inside it, and the body's start. A wrong guess would delete text, so it is strict."""
    opener = _OPENER.match(text)
    assert opener
    fence, start = opener[1], opener.end()
    if fence and (closer := _CLOSERS[fence].search(text, start, REACH + 8)) and closer.end() <= REACH:
        source = text[start : closer.start()]
        lines = unify_line_ends(source)
        is_data = _KEY_LINES[fence].search(lines) and not _PROSE_LINES[fence].search(lines)
        if not lines.strip() or (is_data and not _HEADING_AFTER_BLANK.match(lines)):
            return fence, source, closer.end()
    return "", "", int(text.startswith("\ufeff"))


def _load_toml(source: str) -> Any:
    import tomllib

    try:
        return tomllib.loads(source)
    except (ValueError, RecursionError) as error:
        raise ParseError(f"front matter is not valid TOML: {error}") from error


def _load_yaml(source: str) -> Any:
    import yaml

    loader = yaml.CSafeLoader if yaml.__with_libyaml__ else yaml.SafeLoader
    try:
        _check_events(yaml.parse(source, loader))
        return yaml.load(source, loader)
    except (yaml.YAMLError, ValueError, LookupError, AttributeError, OverflowError) as error:
        # PyYAML lets plain errors out for values such as `2024-13-45` and `!!bool maybe`.
        raise ParseError(f"front matter is not valid YAML: {' '.join(str(error).split())}") from error


def _check_events(events: Iterable[Any]) -> None:
    """Refuse deep nesting and alias bombs before anything is built: merge keys multiply while loading."""
    import yaml

    count = 0
    sizes: dict[str | None, int] = {}
    opened: list[tuple[str | None, int]] = []
    for event in events:
        count += sizes.get(event.anchor, MAX_FRONT_MATTER_VALUES) if isinstance(event, yaml.AliasEvent) else 1
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, count))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            sizes[anchor] = count - before
        elif isinstance(event, yaml.ScalarEvent):
            sizes[event.anchor] = 1 + len(event.value) // 10
        if count > MAX_FRONT_MATTER_VALUES:
            raise ParseError(f"front matter has an undefined alias or over {MAX_FRONT_MATTER_VALUES:,} values")
        if len(opened) > MAX_FRONT_MATTER_DEPTH:
            raise ParseError(f"front matter is nested over {MAX_FRONT_MATTER_DEPTH} levels deep")
