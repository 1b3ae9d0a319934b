"""Where front matter ends. A note may also open with a rule, and a wrong guess would delete its first section."""

import re
from typing import Final

from chunkana._scan.text import unify_line_ends
from chunkana.limits import REACH

_BOM: Final = "\ufeff"
_OPENER: Final = re.compile(r"\ufeff?(?P<fence>---|\+\+\+)[ \t]*+(?=[\r\n])")
_YAML_CLOSER: Final = re.compile(r"\n(?:---|\.\.\.)[ \t]*+(?:\n|\Z)")
_TOML_CLOSER: Final = re.compile(r"\n\+\+\+[ \t]*+(?:\n|\Z)")
_YAML_KEY: Final = re.compile(r"""(?:"[^"]*+" *+|'[^']*+' *+|[^-*#>|\[{!`\s].{0,200}?):(?!\S)""")
_TOML_KEY: Final = re.compile(r"""[\w"'][^=]*+=""")
_TOML_LONG_STRING: Final = re.compile("\"\"\".*?\"\"\"|'''.*?'''", re.DOTALL)
_TOML_OTHER: Final = re.compile(r"[\s#\]}]|\[.*\][ \t]*+(?:#.*)?$|$")


class FrontMatter:
    def __init__(self, is_yaml: bool, source: str, end: int) -> None:
        self.is_yaml = is_yaml
        self.source = source  # between the fences
        self.end = end


def body_start(text: str) -> int:
    """The index after the BOM and the front matter."""
    if not text or (text[0] != "-" and text[0] != "+" and text[0] != _BOM):
        return 0
    found = find_front_matter(text)
    return int(text[0] == _BOM) if found is None else found.end


def may_be_unfinished(head: str) -> bool:
    """Whether more text could still change `body_start` for a text that begins with `head`."""
    if len(head) > REACH + 8:
        return False
    opener = _OPENER.match(head)
    if opener is None:
        return "\n" not in head and "\r" not in head
    closer = (_YAML_CLOSER if opener["fence"] == "---" else _TOML_CLOSER).search(unify_line_ends(head))
    return closer is None or closer.end() == len(head)


def front_matter_source(text: str) -> str:
    """What would be the front matter, before it is checked that this isn't a first section between two rules."""
    fenced = _between_fences(text)
    return "" if fenced is None else fenced.source


def find_front_matter(text: str) -> FrontMatter | None:
    fenced = _between_fences(text)
    if fenced is None:
        return None
    lines = unify_line_ends(text[: fenced.end]).rstrip().split("\n")[1:-1]
    lines = _dedented([line.rstrip() for line in lines])
    return fenced if not any(lines) or (_is_yaml(lines) if fenced.is_yaml else _is_toml(lines)) else None


def _between_fences(text: str) -> FrontMatter | None:
    opener = _OPENER.match(text)
    if opener is None:
        return None
    is_yaml, view = opener["fence"] == "---", unify_line_ends(text[: REACH + 8])
    closer = (_YAML_CLOSER if is_yaml else _TOML_CLOSER).search(view)
    if closer is None or (end := closer.end()) > REACH or view.find("\f", 0, end) >= 0:
        return None
    return FrontMatter(is_yaml, text[opener.end() : closer.start()], end)


def _dedented(lines: list[str]) -> list[str]:
    """Comments may stand further left than the keys."""
    if lines and lines[0][:1].isalpha():
        return lines
    indents = [len(line) - len(line.lstrip()) for line in lines if line and not line.lstrip().startswith("#")]
    indent = min(indents) if indents else 0
    return [line[indent:] if line[:indent].isspace() else line for line in lines] if indent else lines


def _is_toml(lines: list[str]) -> bool:
    lines = _TOML_LONG_STRING.sub('""', "\n".join(lines)).split("\n")
    keys = [line for line in lines if _TOML_KEY.match(line)]
    return bool(keys) and all(_TOML_KEY.match(line) or _TOML_OTHER.match(line) for line in lines)


def _is_yaml(lines: list[str]) -> bool:
    """Labels, headings and lists are valid YAML too, so how the lines are spaced and spelt decides."""
    keys = _yaml_keys(lines)
    if not keys:
        return False
    has_plain_key = any(key[0].islower() for key in keys)  # prose starts its labels with a capital
    is_spaced = _is_spaced_like_markdown(lines)
    if not lines[0]:
        return has_plain_key and not is_spaced and not any(line.startswith("#") for line in lines)
    if has_plain_key:
        return True
    has_paragraphs = not lines[-1] and "" in lines[:-1]
    return not (is_spaced or has_paragraphs or lines[0].startswith("#"))


def _yaml_keys(lines: list[str]) -> list[str]:
    """The outermost lines that have a key, or none if any line can't be YAML."""
    keys: list[str] = []
    takes_items = False
    for line in lines:
        if not line or line[0].isspace() or line[0] == "#" or line in ("]", "}"):
            continue
        if line == "-" or line.startswith("- "):
            if not takes_items:
                return []
        elif key := _YAML_KEY.match(line):
            keys.append(line)
            value = line[key.end() :].lstrip()
            takes_items = not value or value[0] in "#&!"
        else:
            return []
    return keys


def _is_spaced_like_markdown(lines: list[str]) -> bool:
    """Whether a blank line sets off a heading or opens a list."""
    for index in range(1, len(lines) - 1):
        above, below = lines[index - 1], lines[index + 1]
        if not lines[index] and (above.startswith("#") or below.startswith(("#", "- "))):
            return True
    return False
