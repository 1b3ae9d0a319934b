"""Lines that label the block after them, and captions, which belong to the one before."""

import re
from typing import Final

from chunkana._scan import kinds
from chunkana._scan.blocks import Block
from chunkana.limits import MAX_LEAD_IN

_CAPTION: Final = re.compile(
    r"[*_]*+(?:<\w[^<>]{0,80}>)?(?:fig(?:ure|ura|\.)|table|tabla|tableau|tabelle|listing|chart|exhibit|abb(?:ildung|\.)|"
    r"рис(?:унок|\.)|таблица|图|図|表) ?[*_]*+[A-Z]?[\d.-]*\d[*_]*+(?:[.:：]|\s++[^a-zа-я]|\s*+$)|<figcaption",
    re.IGNORECASE,
)
_NOTE: Final = re.compile(
    r"\\\*|\*+ |[†‡¹²]|<su[bp]>|[*_]*+(?:notes?|sources?|quelle|fuente|注|примечание|источник)[*_]*+[.:：]", re.I
)
_EMPHASISED: Final = re.compile(r"(?P<mark>\*\*?|__?)(?:(?!(?P=mark))[^\n])++(?P=mark)")
_BOLD_LINE: Final = re.compile(r"(?:(?:\*\*[^*\n]++\*\*|__[^_\n]++__|<(?:b|strong)>[^<\n]++</\w++>) ?)++[^\n.]{0,24}")
_QUESTION: Final = re.compile(r"[*_]*+(?:Q|Question|问|問|Вопрос)\d*+[*_]*+[:：.]")
SPEAKER: Final = re.compile(r"(?:\[[\d:.]++\] )?\**+[^\W\d_a-z][\w.'’-]*+(?: [\w.'’()\[\]:-]+?){0,2}\**+(?::\**+ |：)")
_LONGEST_TITLE: Final = 60


def ends_with_colon(view: str, end: int) -> bool:
    """Whether the text up to `end` announces something, in bold or not."""
    while end > 0 and (view[end - 1] == "*" or view[end - 1] == "_"):
        end -= 1
    return end > 0 and (view[end - 1] == ":" or view[end - 1] == "：")


def is_caption(view: str, start: int) -> bool:
    return _CAPTION.match(view, start) is not None


def is_figure(view: str, block: Block) -> bool:
    start = block.text_start
    return view[block.end - 1] in ")]>}" and view[start : start + 4].startswith(("![", "[![", "<img"))


def explains(view: str, block: Block, above: Block) -> bool:
    """Whether a block is the caption or note of the figure or table above it."""
    if block.kind is not kinds.PARAGRAPH and block.kind is not kinds.HTML:
        return False
    if not (above.kind.is_table or is_figure(view, above)):
        return False
    start = block.text_start
    return is_caption(view, start) or bool(_NOTE.match(view, start) or _is_in_italics(view, block))


def _is_in_italics(view: str, block: Block) -> bool:
    found = _EMPHASISED.fullmatch(view, block.text_start, block.end)
    return found is not None and len(found["mark"]) == 1


def is_label(view: str, block: Block, below: Block) -> bool:
    """A title without heading marks, a question, a term, a summary or a speaker."""
    start, end = block.text_start, block.end
    if block.kind is kinds.HTML:
        return view.endswith("</summary>", start, end)
    if block.kind is not kinds.PARAGRAPH or end - start > MAX_LEAD_IN or block.continues:
        return False
    if block.container is not below.container and not _opens_inside(below, block):
        return False
    last = view[end - 1]
    if _is_bold_line(view, block) or view[below.text_start : below.text_start + 2] == ": ":
        return True
    if last == "?" or last == "？":
        return not _is_bold_line(view, below)
    if is_figure(view, below):
        return is_caption(view, start)
    is_title = end - start <= _LONGEST_TITLE and last.isalnum() and view[start].isalnum() and not view[start].islower()
    return (is_title and view.find("\n", start, end) < 0) or _QUESTION.match(view, start) is not None


def _is_bold_line(view: str, block: Block) -> bool:
    """Perhaps with a few words after it, such as a time."""
    return view[block.text_start] in "*_<" and _BOLD_LINE.fullmatch(view, block.text_start, block.end) is not None


def _opens_inside(below: Block, label: Block) -> bool:
    container = below.container
    while container is not None and container.start == below.start:
        container = container.parent
    return container is label.container
