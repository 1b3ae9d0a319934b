"""A page that shows where the cuts fell. It has no scripts and loads nothing."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from html import escape
from pathlib import Path
from zlib import crc32

from chunkana._read.files import StrPath
from chunkana._read.tokens import measure_for
from chunkana.chunk import Chunk, preview
from chunkana.config import ChunkConfig

Pieces = Iterable[Chunk | str]
PAGE_END = "</body></html>\n"
_HUES = (215, 35, 150, 300, 185, 5)
_BINS = 20
_SLACK = 50_000  # how far from where it is expected a string is looked for
_CONTROLS = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff]")


@dataclass(frozen=True, repr=False)
class Visualization:
    """A page that shows cuts. As the last value of a notebook cell, it shows itself."""

    body: str

    @property
    def html(self) -> str:
        """The whole page, which has no scripts and loads nothing."""
        return page_start() + self.body + PAGE_END

    def save(self, path: StrPath) -> None:
        """Write the page to a file."""
        Path(path).write_text(self.html, encoding="utf-8", newline="")

    def _repr_html_(self) -> str:
        # The frame keeps the notebook's styles and its math typesetting away from the document's text.
        page = page_start('<base href="about:srcdoc">') + self.body + PAGE_END
        return f'<iframe sandbox srcdoc="{escape(page)}" style="width:100%;height:640px;border:0"></iframe>'

    def __repr__(self) -> str:
        return "<Visualization: show it in a notebook, or save(path)>"


@dataclass(slots=True)
class _Piece:
    text: str
    size: int
    left_out: str  # source text between this piece and the one before
    path: list[str] | None
    flags: list[str]


def visualize(
    text: str, chunks: Pieces | Mapping[str, Pieces], limit: ChunkConfig | int | None = None
) -> Visualization:
    """Show chunks, or any splitter's strings, on their text. A mapping from names puts several side by side.

    `limit` is a size in characters, or the config that made the chunks; the histogram marks it.
    """
    config = ChunkConfig(limit) if isinstance(limit, int) else limit
    columns = chunks if isinstance(chunks, Mapping) else {"Chunks": chunks}
    return Visualization(
        f"<main>{''.join(_column(name, text, pieces, config) for name, pieces in columns.items())}</main>\n"
    )


def page_start(head: str = "") -> str:
    style = Path(__file__).with_suffix(".css").read_text(encoding="utf-8")
    return (
        '<!doctype html><html><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">'
        """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">"""
        f"{head}<title>Chunks</title><style>{style}</style></head><body>\n"
    )


def _column(name: str, text: str, chunks: Pieces, config: ChunkConfig | None) -> str:
    *pieces, ending = _placed(text, chunks, config)
    key = f"c{crc32(name.encode(errors='replace')):x}"
    unit = "tokens" if config and measure_for(config) is not len else "chars"
    sizes = sorted(piece.size for piece in pieces)
    summary = (
        f"{len(sizes)} chunks, {sizes[0]} to {sizes[-1]} {unit}, median {sizes[len(sizes) // 2]}"
        if sizes
        else "No chunks"
    )
    outline, sections = [], []
    for number, piece in enumerate(pieces):
        title = piece.path[-1] if piece.path else preview(piece.text, 40)
        indent = max(0, len(piece.path or ()) - 1)
        outline.append(
            f'<a href="#{key}-{number}" style="margin-left:{indent}em"><span>{number}</span> {_safe(title)}</a>'
        )
        flags = "".join(f" <i>{_safe(flag)}</i>" for flag in piece.flags)
        sections.append(
            f'{_left_out(piece.left_out)}<section id="{key}-{number}" style="--hue:{_HUES[number % len(_HUES)]}">'
            f"<h2>{number} · {piece.size} {unit} <b>{_safe(' › '.join(piece.path or ()))}</b>{flags}</h2>"
            f"<pre>{_safe(piece.text)}</pre></section>"
        )
    return (
        f"<article><header><h1>{_safe(name)}</h1><p>{summary}</p></header>"
        f'<div class="overview"><nav>{"".join(outline)}</nav>{_histogram(sizes, config)}</div>'
        f"{''.join(sections)}{_left_out(ending.left_out)}</article>"
    )


def _placed(text: str, chunks: Pieces, config: ChunkConfig | None) -> Iterator[_Piece]:
    """Each piece with what was left out before it, and a last, empty one for what is left at the end."""
    measure = measure_for(config) if config else len
    last_start, covered, unplaced, is_placed = -1, 0, 0, True
    for chunk in chunks:
        if not isinstance(chunk, Chunk | str):
            raise TypeError(
                f"chunks must be Chunk objects or strings, such as page_content, not {type(chunk).__name__}"
            )
        content, metadata = (chunk, None) if isinstance(chunk, str) else (chunk.content, chunk.metadata)
        size = measure(content)
        if metadata and "start_index" in metadata:
            start, end = metadata["start_index"], metadata["end_index"]
        else:
            start = _find(text, content, last_start + 1, covered, unplaced)
            end = start + len(content)
        flags = [] if start >= 0 else ["not in the source"]
        if metadata and "oversize_reason" in metadata:
            flags.append(f"oversize: {metadata['oversize_reason']}")
        elif config and size > config.max_chunk_size:
            flags.append("over the limit")
        if metadata and "small_chunk" in metadata:
            flags.append("small")
        left_out = text[covered:start] if is_placed and start >= 0 else ""
        yield _Piece(content, size, left_out, metadata.get("header_path_list") if metadata else None, flags)
        if is_placed := start >= 0:
            last_start, covered = start, max(covered, end)
        unplaced = 0 if is_placed else unplaced + len(content)
    yield _Piece("", 0, text[covered:] if is_placed else "", None, [])


def _find(text: str, content: str, earliest: int, covered: int, unplaced: int) -> int:
    """Where a splitter's string stands, after `unplaced` characters of strings that it rewrote."""
    expected = min(len(text), covered + unplaced)
    stop = expected + 2 * len(content) + _SLACK
    start = text.find(content, max(covered, expected - _SLACK), stop)
    if start < 0 or text[covered:start].strip():
        start = text.find(content, max(earliest, expected - _SLACK), stop)  # pieces may overlap
    return start


def _left_out(text: str) -> str:
    text = text.removeprefix("\ufeff").strip()
    return f'<div class="left-out"><h2>in no chunk</h2><pre>{_safe(text)}</pre></div>' if text else ""


def _histogram(sizes: list[int], config: ChunkConfig | None) -> str:
    if not sizes:
        return ""
    limit = config.max_chunk_size if config else max(1, sizes[-1])
    bins = _BINS + 4 * bool(config)  # the last one also takes all that is larger still
    counts = Counter(min(bins - 1, max(0, size * _BINS - 1) // limit) for size in sizes)
    width, tallest = 300 / bins, max(counts.values())
    bars = "".join(
        f'<rect class="{"over" if at >= _BINS else ""}" x="{at * width:.1f}" y="{94 - 78 * count / tallest:.1f}" '
        f'width="{width - 1:.1f}" height="{78 * count / tallest:.1f}"><title>{count} chunks</title></rect>'
        for at, count in counts.items()
    )
    x = _BINS * width
    marker = f'<line class="limit" x1="{x}" x2="{x}" y1="4" y2="94"/>' if config else ""
    return (
        f'<svg viewBox="0 0 300 112" role="img" aria-label="Chunk sizes">{bars}{marker}'
        f'<line x1="0" x2="300" y1="94.5" y2="94.5"/><text x="0" y="10">chunks by size, up to {tallest} a bar</text>'
        f'<text x="0" y="108">0</text><text x="{x}" y="108" text-anchor="end">'
        f"{'limit ' * bool(config)}{limit}</text></svg>"
    )


def _safe(text: str) -> str:
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], escape(text))
