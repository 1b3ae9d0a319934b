"""What a document's front matter says."""

import re
from collections.abc import Iterable
from typing import Any

from chunkana._scan.front_matter import find_front_matter
from chunkana.errors import ParseError
from chunkana.limits import MAX_FRONT_MATTER_DEPTH, MAX_FRONT_MATTER_VALUES

_TOML_STRING = r'''"""(?:\\.|[^\\])*?"{3,5}|"(?:\\.|[^"\\])*+"|''' + r"'''.*?'{3,5}|'[^']*+'"
_TOML_KEY = r"[\w.-]++(?=[ \t]*+=)|^\[[^\n,]*\][ \t]*+$"  # or a table's name
_TOML_TOKEN = re.compile(rf"{_TOML_STRING}|#[^\n]*+|{_TOML_KEY}|(?P<bare>[\w.:+-]++(?: \d\d:[\w.:+-]++)?)", re.S | re.M)


def read_front_matter(text: str, *, as_text: bool = False) -> dict[str, Any]:
    """The document's YAML or TOML front matter, or `{}`. With `as_text`, `1.10` and `No` stay as they are written."""
    found = find_front_matter(text)
    if found is None or not found.source.strip():
        return {}
    source = found.source.replace("\r\n", "\n").replace("\r", "\n") + "\n"
    values = _load_yaml(source, as_text) if found.is_yaml else _load_toml(source, as_text)
    if not isinstance(values, dict):
        raise ParseError("front matter is not a mapping of keys to values")
    return values


def _load_toml(source: str, as_text: bool) -> Any:
    import tomllib

    try:
        values = tomllib.loads(source)
        return tomllib.loads(_TOML_TOKEN.sub(_quoted_if_bare, source)) if as_text else values
    except (ValueError, RecursionError) as error:
        raise ParseError(f"front matter is not valid TOML: {error}") from error


def _quoted_if_bare(token: re.Match[str]) -> str:
    return f'"{token[0]}"' if token["bare"] else token[0]


def _load_yaml(source: str, as_text: bool) -> Any:
    import yaml

    loader = getattr(yaml, ("C" if yaml.__with_libyaml__ else "") + ("BaseLoader" if as_text else "SafeLoader"))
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
