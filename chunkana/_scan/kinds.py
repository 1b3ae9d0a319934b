"""The kinds of block and of container. They are plain objects, since Python 3.11 is slow to find an Enum's members."""

from typing import Final


class Kind:
    def __init__(
        self,
        name: str,
        *,
        is_code: bool = False,
        is_table: bool = False,
        is_atomic: bool = False,
        is_unseen: bool = False,
        is_between_pages: bool = False,
    ) -> None:
        self.name = name
        self.is_code = is_code
        self.is_table = is_table
        self.is_atomic = is_atomic  # it is cut only under a hard limit
        self.is_unseen = is_unseen  # it is not embedded
        self.is_between_pages = is_between_pages  # and so perhaps in the middle of a sentence or table
        self.is_furniture = is_unseen and is_between_pages

    def __repr__(self) -> str:
        return self.name


PARAGRAPH: Final = Kind("paragraph")
HEADING: Final = Kind("heading")
FENCE: Final = Kind("fence", is_code=True, is_atomic=True)
INDENTED_CODE: Final = Kind("indented code", is_code=True)
TABLE: Final = Kind("table", is_table=True, is_atomic=True)
LOOSE_TABLE: Final = Kind("loose table", is_table=True)  # a grid, or pipes with a wrong delimiter row or none
HTML_TABLE: Final = Kind("HTML table", is_table=True, is_atomic=True)
MATH: Final = Kind("math", is_atomic=True)
HTML: Final = Kind("HTML")  # tags and text up to the next blank line
RAW_HTML: Final = Kind("raw HTML")  # `<pre>`, `<script>` and the like, up to the closing tag
COMMENT: Final = Kind("comment")
DEFINITION: Final = Kind("definition", is_unseen=True)  # of a link's address
SCRIPT: Final = Kind("script", is_unseen=True)  # MDX's imports, exports and comments
TARGET: Final = Kind("target", is_unseen=True)  # MyST's name for the heading below it
RULE: Final = Kind("rule", is_between_pages=True)
PAGE_BREAK: Final = Kind("page break", is_unseen=True, is_between_pages=True)
# A page number, a running header or a picture's placeholder.
FURNITURE: Final = Kind("furniture", is_unseen=True, is_between_pages=True)
OPENER: Final = Kind("opener")  # a line that only opens a container, such as `::: tip` or a bare bullet
CLOSER: Final = Kind("closer")  # a line that only ends what stands above it: `:::`, or a bare `>`


class ContainerKind:
    def __init__(self, name: str) -> None:
        self.name = name

    def __repr__(self) -> str:
        return self.name


LIST: Final = ContainerKind("list")
ITEM: Final = ContainerKind("item")
QUOTE: Final = ContainerKind("quote")
ADMONITION: Final = ContainerKind("admonition")  # between `:::` lines, or in one of MyST's fences
BODY: Final = ContainerKind("body")  # prose that is indented under `!!! note`, a footnote or a definition
TAG_BODY: Final = ContainerKind("tag body")  # prose that is indented under a tag, as in MDX
