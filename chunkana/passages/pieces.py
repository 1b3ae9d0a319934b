"""Hits as the pieces that can be chosen, and what each needs beside it to make sense."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field
from operator import itemgetter

from chunkana._outline.anchors import add_anchors
from chunkana._outline.headings import ROOT, Heading, Outline
from chunkana._scan import kinds
from chunkana._scan.block_ids import without_ranges
from chunkana._scan.blocks import Block, Container
from chunkana._scan.divisions import comments_in, divisions
from chunkana._scan.document import Document
from chunkana._scan.labels import ends_with_colon
from chunkana._scan.scanner import scan_fragment
from chunkana._scan.tables import squeeze_header, without_padding
from chunkana.passages.hits import Excerpt
from chunkana.records.schema import COMMENT_TYPE


@dataclass(slots=True, eq=False)
class Piece:
    """A sentence, a list item, a table row or a code block."""

    excerpt: Excerpt
    start: int  # in the excerpt's text
    end: int
    text: str
    heading: Heading
    head: str = ""  # the header rows or opening fence, which it needs unless the piece before it is shown
    tail: str = ""  # the closing fence, likewise
    is_row: bool = False
    is_step: bool = False  # the outermost item that it is in is numbered
    list_goes_on: bool = False  # it is in a list that a colon announces, and is not the last
    comments: list[tuple[int, int]] = field(default_factory=list)  # in the excerpt's text
    depth: int = 0  # in lists
    opens_item: bool = False
    index: int = 0  # among its source's pieces
    position: int = 0  # in the source, or after the others if that is unknown
    gap: str | None = None  # the white space before it, if it follows the piece before
    needs: list["Piece"] = field(default_factory=list)
    steps: list["Piece"] | None = None  # the numbered list that it is in
    value: float = 0.0
    has_query_word: bool = False


def pieces_of(excerpts: list[Excerpt], longest: int) -> list[Piece]:
    """Those of one source's hits, in its order and each once. None is much over `longest` characters."""
    pieces: list[Piece] = []
    covered = 0
    for excerpt in sorted(excerpts, key=lambda found: (found.start < 0, found.start, -found.end, found.rank)):
        offset = excerpt.start if excerpt.start >= 0 else covered + 100 * longest
        for piece in _divided(excerpt, longest):
            piece.position = offset + piece.start
            if excerpt.is_verbatim and piece.position < covered:  # hits may overlap, as a chunk and its parent do
                piece.start = piece.end - len(excerpt.text[covered - offset : piece.end].lstrip())
                piece.position, piece.text = offset + piece.start, _seen_text(piece)
            if not piece.text:
                continue
            piece.index, piece.gap = len(pieces), _gap(pieces[-1], piece) if pieces else None
            pieces.append(piece)
            covered = max(covered, min(offset + piece.end, excerpt.end) if excerpt.start >= 0 else offset + piece.end)
    _add_needs(pieces)
    return pieces


def _divided(excerpt: Excerpt, longest: int) -> list[Piece]:
    if excerpt.ours.get("content_type") == COMMENT_TYPE:
        return []
    head = excerpt.head + "\n" if excerpt.head else ""
    document = scan_fragment(head + excerpt.text)
    outline = Outline(document, False)
    outline.start_under(excerpt.above)
    heading = outline.headings[-1] if outline.headings else ROOT
    upcoming = len(outline.headings)
    outline.add(0)
    add_anchors(outline)
    pieces: list[Piece] = []
    for block in document.blocks:
        if block.level and block.is_outline_heading():
            heading, upcoming = outline.headings[upcoming], upcoming + 1
        elif block.end > len(head):
            comments = [(start - len(head), end - len(head)) for start, end in comments_in(document, block)]
            for start, end in divisions(document, block, len(head), longest):
                piece = Piece(excerpt, start - len(head), end - len(head), "", heading, comments=comments)
                piece.text = _seen_text(piece)
                if block.kind is not kinds.PARAGRAPH or block.container is not None:
                    _describe(piece, document, block, start)
                pieces.append(piece)
    if not pieces and heading.start >= len(head) and heading is not ROOT:  # a heading alone may be the answer
        start = heading.start + heading.targets_length
        text = document.text[start : heading.end]
        pieces.append(Piece(excerpt, start - len(head), heading.end - len(head), text, heading.parent or ROOT))
    return pieces


def _seen_text(piece: Piece) -> str:
    first = bisect_right(piece.comments, piece.start, key=itemgetter(1))
    inside = piece.comments[first : bisect_left(piece.comments, piece.end, first, key=itemgetter(0))]
    return without_ranges(piece.excerpt.text, piece.start, piece.end, inside)


def _describe(piece: Piece, document: Document, block: Block, start: int) -> None:
    view = document.view
    if block.kind.is_table:
        piece.is_row, piece.text = True, without_padding(piece.text)
        piece.head = squeeze_header(view[block.start : block.head_end].rstrip()) if start > block.start else ""
    elif block.kind is kinds.FENCE:
        piece.head = view[block.text_start : block.head_end].strip() if start > block.start else ""
        is_closed = block.is_closed and start + len(piece.text) == block.end
        piece.tail = "" if is_closed else block.fence_marks(view)
    container: Container | None = block.container
    while container is not None:
        if container.kind is kinds.ITEM:
            piece.depth += 1
            piece.opens_item = piece.opens_item or container.start == start
            piece.is_step = container.is_numbered
        container = container.parent


def text_between(before: Piece, piece: Piece) -> str | None:
    """If the later piece's hit has all of it."""
    ours, theirs = piece.excerpt, before.excerpt
    start = before.end + theirs.start - ours.start
    is_known = ours is theirs or (ours.is_verbatim and theirs.is_verbatim and start >= 0)
    return ours.text[start : piece.start] if is_known else None


def _gap(before: Piece, piece: Piece) -> str | None:
    """What stands between two pieces of one hit is white space, a heading or unseen, and is no gap."""
    ours, theirs = piece.excerpt, before.excerpt
    between = text_between(before, piece)
    if between is not None:
        return between if not between.strip() and len(between) < 5 else "\n" if piece.head else "\n\n"
    if not ours.follows(theirs):
        return None
    distance = piece.position - before.position - (before.end - before.start)
    if ours.start_line and ours.start_line == theirs.end_line and not piece.start:
        return " " * min(1, distance)
    return "\n" if distance == 1 or (piece.head and (before.is_row or before.tail)) else "\n\n"


def _add_needs(pieces: list[Piece]) -> None:
    """A sentence that ends with a colon and what it announces need each other, and a sub-item needs its item."""
    lead_in: Piece | None = None
    items: list[Piece] = []
    for piece in pieces:
        before = pieces[piece.index - 1] if piece.index else None
        goes_on = before is not None and piece.gap is not None and piece.heading.path() == before.heading.path()
        if before and goes_on and announces(before):
            before.needs.append(piece)
            lead_in = before if piece.depth > before.depth else lead_in
            if not piece.is_row:
                piece.needs.append(before)
        if not (goes_on and piece.depth):
            lead_in, items = None, []
        if before and before.depth and lead_in:
            before.list_goes_on = True
        if piece.depth:
            del items[piece.depth - piece.opens_item :]
            piece.needs += items[-1:] or ([lead_in] if lead_in else [])
            items += [piece] if piece.opens_item else []
        if piece.is_step:
            piece.steps = before.steps if before and goes_on and before.steps else []
            piece.steps.append(piece)


def announces(piece: Piece) -> bool:
    return ends_with_colon(piece.text, len(piece.text)) and not piece.is_row
