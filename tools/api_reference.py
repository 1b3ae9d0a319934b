"""Write docs/api.md from the docstrings: python tools/api_reference.py"""

import re
from pathlib import Path

import griffe

ROOT = Path(__file__).parents[1]
MODULES = ("chunkana", "chunkana.records", "chunkana_langchain", "chunkana_llamaindex", "chunkana_vault")
FRAMEWORK_HOOKS = ("class_name", "model_config", "model_post_init")
WIDTH = 110
OPENING = "# API reference\n\nEvery public name. `tools/api_reference.py` writes this page from the docstrings."


def reference():
    loader = griffe.GriffeLoader(search_paths=[ROOT], allow_inspection=False)
    parts, seen = [OPENING], set()
    for module in map(loader.load, MODULES):
        parts += [f"## {module.path}", docstring(module)]
        for name in map(str, module.exports):
            member = module[name].final_target if module[name].is_alias else module[name]
            if member.path not in seen:
                seen.add(member.path)
                parts += [f"### {name}", *entry(member)]
    return "\n\n".join(parts) + "\n"


def entry(member):
    if member.is_attribute:
        return [docstring(member)]
    if member.is_function:
        return [code(signature(member.name, member)), docstring(member)]
    members = {
        name: inner.final_target if inner.is_alias else inner
        for name, inner in {**member.members, **member.all_members}.items()
        if not name.startswith("_") and name not in FRAMEWORK_HOOKS
    }
    methods = [inner for inner in members.values() if inner.is_function or "property" in inner.labels]
    constructor = member.members.get("__init__")
    lines = [field(inner) for inner in members.values() if inner not in methods and is_field(inner, constructor)]
    if constructor is not None and constructor.lineno:  # a dataclass's has no line
        lines.insert(0, signature(member.name, constructor))
    listed = "\n".join(
        f"- `{short_signature(method)}`: {docstring(method).replace(chr(10) * 2, ' ')}" for method in methods
    )
    return [part for part in (lines and code("\n".join(lines)), docstring(member), listed) if part]


def is_field(attribute, constructor):
    is_set_by_constructor = constructor is not None and constructor.lineno and attribute.lineno > constructor.lineno
    return attribute.annotation is not None and not is_set_by_constructor


def field(attribute):
    """As it is written, with its comment, and without the wrapping that pydantic and dataclasses need."""
    line = attribute.source.strip().split('\n"""')[0]
    line = re.sub(r'= Field\(\s*(?:default_factory=)?(.*?), description="(.*)"\s*\)', r"= \1  # \2", line, flags=re.S)
    return re.sub(r"field\(default_factory=dict\)|(?<== )dict\b", "{}", line).replace("_DERIVED", "...")


def parameters(function, with_types):
    texts, has_star = [], False
    for parameter in function.parameters:
        stars = {"variadic positional": "*", "variadic keyword": "**"}.get(parameter.kind.value, "")
        if parameter.kind.value == "keyword-only" and not has_star:
            texts.append("*")
            has_star = True
        if parameter.name not in ("self", "cls"):
            annotation = f": {parameter.annotation}" if with_types else ""
            default = "" if parameter.default is None or stars else f"{' = ' if with_types else '='}{parameter.default}"
            texts.append(stars + parameter.name + annotation + default)
    return texts


def signature(name, function):
    texts = parameters(function, with_types=True)
    result = "" if function.name == "__init__" else f" -> {function.returns}"
    line = f"{name}({', '.join(texts)}){result}"
    return line if len(line) <= WIDTH else f"{name}(\n" + "".join(f"    {text},\n" for text in texts) + f"){result}"


def short_signature(method):
    if not method.is_function:
        return f"{method.name} -> {method.annotation}"
    return f"{method.name}({', '.join(parameters(method, with_types=False))}) -> {method.returns}"


def docstring(member):
    if member.docstring is None:
        raise ValueError(f"{member.path} is public, and has no docstring")
    return re.sub(r"docs/(\w+)\.md", r"[\1.md](\1.md)", member.docstring.value)


def code(text):
    return f"```py\n{text}\n```"


if __name__ == "__main__":
    (ROOT / "docs" / "api.md").write_text(reference(), encoding="utf-8")
