"""What site generators and crawlers add to Markdown."""

import re
from typing import Final

from chunkana._scan.spans import Markup, Span
from chunkana._scan.text import trim
from chunkana.limits import REACH

_CALLOUTS: Final = "admonition attention caution danger error hint important info note seealso tip todo warning".split()
_PROSE_DIRECTIVES: Final = frozenset(
    (*_CALLOUTS, "dropdown", "epigraph", "margin", "sidebar", "tab-item", "tab-set", "topic")
)
_CALLOUT_OPENER: Final = re.compile(rf"callout|\b(?:{'|'.join(_CALLOUTS)})\b")
_IMPORT: Final = re.compile(
    r"""import\s(?:[\w\s{},*$]{1,500}\sfrom\s)?(?P<quote>['"])[^'"\n]{1,200}(?P=quote);?[ \t]*+$""", re.M
)
_EXPORT: Final = re.compile(r"export (?:const \w+ =|default (?:function|\(|\w+;)|(?:async )?function \w+\(|\{)")
_TEMPLATE_ENDS: Final = (("{{<", ">}}"), ("{{%", "%}}"), ("{%", "%}"), ("{/*", "*/}"))
_TEMPLATE_NAME: Final = re.compile(r"\{[{%<-]++\s*+/?(?P<name>[A-Za-z][\w./-]*+)(?:\s|[-%>/]+\})")
_SHOWN_ATTRIBUTE: Final = re.compile(r"""\b(?:title|caption|alt|label|summary|text)=\s?"(?P<text>[^"{}]++)\"""")
_PERMALINK_MARKS: Final = ("#", "¶", "§", "🔗", "\uf0c1", "\\#", "&para;")
_HTML_HEADING: Final = re.compile(
    r"<h(?P<level>[1-6])(?:\s[^<>]*+)?>(?:(?!\n[ \t]*+\n|</?h\d).){1,1000}</h(?P=level)>(?=[ \t]*+$)",
    re.I | re.S | re.M,
)
_ATTRIBUTES: Final = re.compile(r"\{(?::|/\*)? *+[#.]\w[^{}]*+\}")  # `{#id}`, `{: .wide}` or `{/* #id */}`
_TARGET: Final = re.compile(r"(?:\([^\s()]{1,100}\)=[ \t]*+\n){1,5}(?:[ \t]*+\n)?#{1,6} ++\S")
_SPECIMEN: Final = re.compile(r"(?:<h\d>[^<\n]{1,40}</h\d> ?\n){4}")
_SPECIMEN_REACH: Final = 160
HTML_HEADING_REACH: Final = 2000  # it covers the tags, the title and any specimens after it
DRAWING_LANGUAGE: Final = "compressed-json"  # Excalidraw's
MDX_COMMENT_END: Final = re.compile(r"\*/\}")


def is_prose_directive(language: str) -> bool:
    """Whether a fence is one of MyST's admonitions, or of Obsidian's `ad-` ones."""
    return language[1:-1] in _PROSE_DIRECTIVES if language.startswith("{") else language.startswith("ad-")


def is_target(view: str, start: int, end: int) -> bool:
    """MyST's name for the heading below it. Above anything else, the line may be part of a formula."""
    return view[end - 1] == "=" and _TARGET.match(view, start) is not None


def opens_callout(view: str, start: int, end: int) -> bool:
    return _CALLOUT_OPENER.search(view, start, end) is not None


def opens_script(view: str, start: int, is_at_top: bool) -> bool:
    """MDX's imports and exports. A line of code that a converter left unfenced is text, so exports need more signs."""
    if view[start] == "i":
        return view.startswith("import", start) and _IMPORT.match(view, start) is not None
    found = _EXPORT.match(view, start) if view.startswith("export", start) else None
    return found is not None and (is_at_top or view.startswith((" {", " ("), found.end()))


def goes_on_in_script(view: str, start: int, line_start: int) -> bool:
    """Whether a line is a further statement, or inside the brackets of the one before."""
    if view[line_start] in " \t)}]" or view[line_start - 2] in "{([,":
        return line_start - start < REACH
    return opens_script(view, line_start, True)


def html_heading_at(view: str, start: int) -> tuple[int, int]:
    """The level and end of a heading in HTML that has its lines to itself, or zeros."""
    found = _HTML_HEADING.match(view, start)
    return (0, 0) if found is None or _is_specimen(view, start, found.end()) else (int(found["level"]), found.end())


def _is_specimen(view: str, start: int, end: int) -> bool:
    """Guides to Markdown show what all the levels look like, one line after another."""
    nearby = view[max(0, start - _SPECIMEN_REACH) : end + _SPECIMEN_REACH]
    return _SPECIMEN.search(nearby) is not None


def template_closer(view: str, start: int) -> str:
    """What closes the template tag, shortcode or MDX comment at `start`, or an empty string."""
    opening = view[start : start + 3]
    for opener, closer in _TEMPLATE_ENDS:
        if opening.startswith(opener):
            name = _TEMPLATE_NAME.match(view, start)
            if name is None:
                return closer if opener == "{/*" else ""
            return "endcomment %}" if name["name"] == "comment" and opener == "{%" else closer
    return ""


def template_span(view: str, start: int, end: int) -> Span:
    """A site shows nothing of a tag but a title or caption."""
    shown = None if view[start + 1] == "/" else _SHOWN_ATTRIBUTE.search(view, start, end)
    return Span(
        Markup.TEMPLATE,
        start,
        end,
        end if shown is None else shown.start("text"),
        end if shown is None else shown.end("text"),
    )


def is_permalink(view: str, text_start: int, text_end: int, start: int, end: int) -> bool:
    """Whether a link, which is all of `start:end`, is only a mark that leads to its own place."""
    return (
        text_end - text_start <= 6
        and view[text_start:text_end] in _PERMALINK_MARKS
        and view.count("#", start, end) > view.count("#", text_start, text_end)
    )


def is_placeholder(view: str, image: Span) -> bool:
    """Converters describe an image by its file's name, or as "Image"."""
    text = view[image.text_start : min(image.text_end, image.text_start + 100)]
    is_file_name = text.endswith((".png", ".jpg", ".jpeg")) and view.endswith(text + ")", image.text_end, image.end)
    return is_file_name or text == "Image" or text == "image"


def attributes_start(view: str, start: int, end: int) -> int:
    """Where a heading's text ends, if attributes follow it, or else `end`."""
    brace = view.rfind("{", start, end) if end > start and view[end - 1] == "}" else -1
    if brace < 0 or _ATTRIBUTES.fullmatch(view, brace, end) is None:
        return end
    text_end = trim(view, brace)
    has_text = text_end > start and (view[text_end - 1] != "#" or view[start:brace].strip("# "))
    return text_end if has_text else end
