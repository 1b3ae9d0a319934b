"""One source's chosen pieces as a text, with what an answer needs to cite it."""

from dataclasses import dataclass
from typing import Any

from chunkana._outline.headings import Heading
from chunkana.passages.pieces import Piece, text_between
from chunkana.records.schema import PREFIX
from chunkana.records.sources import anchor_in

GAP = "…"


@dataclass(frozen=True, slots=True)
class Passage:
    """The parts of one source's hits that answer a query."""

    text: str
    metadata: dict[str, Any]  # the source's, and `spans`, `lines`, `anchors` and `pages` for citing it
    ranks: list[int]  # of the hits that it has text from, from 0


def heading_line(heading: Heading) -> str:
    return f"{'#' * min(6, heading.level)} {heading.title}"


def write(pieces: list[Piece]) -> Passage:
    """`pieces` are in the source's order."""
    parts: list[str] = []
    before: Piece | None = None
    for piece in pieces:
        parts += _between(before, piece), piece.text
        before = piece
    text = "".join(parts) + (f"\n{before.tail}" if before and before.tail else "")
    if before and before.list_goes_on:  # or the list would read as complete
        text += f"\n{GAP}"
    theirs = pieces[0].excerpt.theirs
    ours = {(PREFIX + key if key in theirs else key): value for key, value in _citations(pieces).items()}
    return Passage(text, theirs | ours, sorted({piece.excerpt.rank for piece in pieces}))


def _between(before: Piece | None, piece: Piece) -> str:
    shown = before.heading.path() if before else []
    headings = [heading_line(above) for above in piece.heading.lineage() if above.path() != shown[: above.depth]]
    if before is None:
        return "".join(f"{line}\n" for line in (*headings, piece.head) if line)
    if not headings and piece.heading.depth < len(shown) and piece.heading.level:
        headings = [heading_line(piece.heading)]
    gap = piece.gap if piece.index == before.index + 1 else None
    is_same_block = (
        not headings and bool(piece.head) and (piece.head == before.head or (gap is not None and bool(before.tail)))
    )
    if is_same_block and (before.is_row or before.tail):
        return f"\n{GAP}\n" if gap is None else gap
    lines = [before.tail, GAP if gap is None else "", *headings, piece.head]
    if not any(lines):
        return gap or ""
    opening = "\n\n" if gap is not None and not before.tail else "\n"
    return opening + "".join(f"{line}\n" for line in lines if line)


def _citations(pieces: list[Piece]) -> dict[str, list[Any]]:
    """A hit that is not verbatim is cited whole, and one without offsets is not cited."""
    found: dict[str, list[Any]] = {"spans": [], "lines": [], "anchors": [], "pages": []}
    before: Piece | None = None
    for piece in pieces:
        excerpt = piece.excerpt
        span, lines = [excerpt.start, excerpt.end], [excerpt.start_line, excerpt.end_line]
        if excerpt.is_verbatim:
            span = [piece.position, excerpt.start + piece.end]
            lines = [
                excerpt.start_line and excerpt.start_line + excerpt.text.count("\n", 0, at)
                for at in (piece.start, piece.end)
            ]
        pages = [int(excerpt.ours.get(key, 0)) for key in ("start_page", "end_page")]
        if before and found["spans"] and (found["spans"][-1] == span or _is_one_span(before, piece)):
            found["spans"][-1][1], found["lines"][-1][1], found["pages"][-1][1] = span[1], lines[1], pages[1]
        elif excerpt.start >= 0 and (excerpt.is_verbatim or "end_index" in excerpt.ours):
            anchor = anchor_in(excerpt.ours, piece.heading)
            for values, value in zip(found.values(), (span, lines, anchor, pages), strict=True):
                values.append(value)
        before = piece
    return found


def _is_one_span(before: Piece, piece: Piece) -> bool:
    """Whether only white space lies between two pieces in the source, and none but that in the passage."""
    ours, theirs = piece.excerpt, before.excerpt
    if piece.index != before.index + 1 or piece.gap is None or not ours.is_verbatim or _between(before, piece).strip():
        return False
    between = text_between(before, piece)
    if between is None:
        between = theirs.text[before.end :] + ours.text[: piece.start]
    return not between.strip()
