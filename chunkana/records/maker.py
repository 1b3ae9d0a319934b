"""From sources to records: cutting them so that the final text fits, and naming what comes out."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from operator import attrgetter
from typing import Any

import chunkana
from chunkana._build.chunks import Builder
from chunkana._build.pipeline import cutter_for_parts
from chunkana._build.slices import slices_of
from chunkana._cut.context import SEPARATOR
from chunkana._cut.cuts import Cut
from chunkana._cut.cutter import Cutter, shortened
from chunkana._cut.plan import Options
from chunkana._cut.scale import Scale
from chunkana._read.tokens import measure_for
from chunkana._scan.titles import plain_text
from chunkana.limits import MAX_TITLE
from chunkana.records.drafts import Draft, Leaf, leaves_of
from chunkana.records.identity import Ids, digest_of, identity_by_keys, in_document_of
from chunkana.records.options import read_options
from chunkana.records.pages import runs_of_pages
from chunkana.records.parts import Part, join_parts, parts_of
from chunkana.records.record import Records
from chunkana.records.schema import DEFAULT_KEYS
from chunkana.records.sources import Source, title_in
from chunkana.records.unseen import breaks_at_furniture, cuts_with_text, lies_in, parted_comments, with_furniture_apart

_START = attrgetter("sliced.cut.start")
_MOST_ATTEMPTS = 4
_SAFE_ROOM = 8  # tokens; joining a text to its frame adds fewer


class RecordMaker:
    """Splits sources into records. It takes the options in docs/adapters.md, and threads can share it."""

    def __init__(self, **options: Any) -> None:
        self._given = options
        self.options = read_options(options)
        self.limit = self.options.config.max_chunk_size
        self._measure = measure_for(self.options.config)
        self._cutting = self._cutting_with(0)
        # A function has no stable name. The sizes that it gives go into the ids instead.
        config = replace(self.options.config, length_function=None)
        self._fingerprint = digest_of((chunkana.__version__, replace(self.options, config=config)))

    def __reduce__(self) -> tuple[Any, ...]:
        return _maker_with, (self._given,)  # a tokenizer is loaded again by name

    @property
    def measure(self) -> Callable[[str], int]:
        """The function that gives a text's size in the limit's unit."""
        return self._measure

    def split(self, sources: Iterable[Source], *, with_parents: bool = False) -> Iterator[Records]:
        """The records of each source, in order. Leaves are the same with and without `with_parents`."""
        if isinstance(sources, str | Source):
            raise TypeError(f"split takes a list, as in split([Source(text)]), not a {type(sources).__name__}")
        ids = Ids()
        for run in runs_of_pages(sources, self.options.join_pages):
            drafts = self._drafts(parts_of(run, self.options))
            # Each page's records depend on all the pages.
            others = (
                None if len(run) == 1 else digest_of([(source.text, source.frame, source.metadata) for source in run])
            )
            for draft in drafts:
                own, source = self._ids(draft, others, ids), draft.part.source
                if draft.part.outer and source.new_id is None:
                    own = in_document_of(str(source.id), own)
                yield draft.records(own, with_parents)

    def _drafts(self, parts: list[Part]) -> list[Draft]:
        """Tokens don't add up, so a text that comes out over the limit is cut again with a margin."""
        text = join_parts(parts)
        frames = ["".join(part.source.frame or "") for part in parts]
        title, reserved = self._title(parts[0]), frames[0] if len(parts) == 1 else max(frames, key=self.measure)
        cutting, margin = self._cutting, 0
        while True:
            leaves, cutter = self._cut(partial(cutter_for_parts, text, cutting, title, reserved, parts[0].above), parts)
            drafts, last = [], 0
            for part in parts:
                first, last = last, len(leaves) if part is parts[-1] else bisect_left(leaves, part.end, key=_START)
                drafts.append(Draft(part, self.options, self.measure, cutter, leaves[first:last]))
            excess = 0 if self.measure is len else max(map(self._excess, drafts))
            margin += excess
            if not excess or 2 * margin > cutting.limit:
                return drafts
            cutting = self._cutting_with(margin)

    def _cut(self, new_cutter: Callable[[], Cutter], parts: list[Part]) -> tuple[list[Leaf], Cutter]:
        """A comment that a cut falls in is set apart, which may move a cut into another."""
        pages, attempts = [part.start for part in parts if part.start], 1
        comments: list[tuple[int, int]] = []
        while True:
            cutter = new_cutter()
            self._add_breaks(cutter, pages, comments)
            cuts = cuts_with_text(cutter, parts[0].start)
            parted = parted_comments(cutter.document, cuts)
            if not parted or attempts == _MOST_ATTEMPTS or set(parted) <= set(comments):
                return self._leaves(cutter, cuts, comments), cutter
            comments, attempts = sorted({*comments, *parted}), attempts + 1

    def _add_breaks(self, cutter: Cutter, pages: list[int], comments: list[tuple[int, int]]) -> None:
        document = cutter.document
        if pages:
            cutter.break_at(with_furniture_apart(document, pages))
        elif (document.verdicts or document.pages) and not self.options.clean_text:
            cutter.break_at(with_furniture_apart(document, breaks_at_furniture(document)))
        if comments:
            cutter.break_at([position for comment in comments for position in comment])

    def _leaves(self, cutter: Cutter, cuts: list[Cut], comments: list[tuple[int, int]]) -> list[Leaf]:
        """Most options need only slices, which cost far less than chunks."""
        options, slices = self.options, slices_of(cutter, cuts)
        needs_chunks = options.clean_text or options.metadata_keys is not DEFAULT_KEYS
        chunks = list(map(Builder(cutter).build, slices)) if needs_chunks else []
        leaves = leaves_of(slices, chunks, len(cutter.reserved), options.add_context)
        for leaf in leaves if comments else ():
            leaf.is_comment = lies_in(leaf.sliced.cut, comments)
        return leaves

    def _excess(self, draft: Draft) -> int:
        """By how much the largest of the texts that cutting did not measure is over the limit."""
        has_frame, excess = draft.part.source.frame is not None, 0
        for leaf in draft.leaves:
            cut, is_cleaned = leaf.sliced.cut, self.options.clean_text and leaf.text != leaf.sliced.content
            if cut.oversize is None and (is_cleaned or (has_frame and cut.spare < _SAFE_ROOM)):
                excess = max(excess, self.measure(draft.final_text(leaf.context, leaf.text)) - self.limit)
        return excess

    def _cutting_with(self, margin: int) -> Options:
        config, limit, overlap = self.options.config, self.limit - margin, self.options.config.overlap_size
        if self.options.embed_overlap and overlap:
            overlap = max(0, min(overlap, (limit - 2) // 2))
            limit = max(1, limit - overlap - 1)
        config = replace(
            config,
            max_chunk_size=limit,
            min_chunk_size=min(int(config.min_chunk_size), limit),
            overlap_size=min(int(overlap), limit - 1),
            size_includes_context=config.size_includes_context or self.options.add_context,
        )
        return Options(config, Scale(self._measure))

    def _title(self, part: Part) -> str:
        """As it goes into each context: shortened, if it would crowd out the trail."""
        title = title_in(part.inherited) if self.options.add_context else ""
        options = self._cutting
        return title and shortened(plain_text(title[:MAX_TITLE], set()), SEPARATOR, options.scale, options.limit // 4)

    def _ids(self, draft: Draft, other_pages: str | None, ids: Ids) -> list[str]:
        """For the leaves, and then for the parents."""
        source, id_keys = draft.part.source, self.options.id_keys
        if source.new_id is not None:
            return [source.new_id(number) for number in range(len(draft.leaves) + len(draft.parents))]
        if id_keys is None:
            metadata = sorted(map(repr, source.metadata.items()))
            sizes = (
                None if self.measure is len else [(leaf.sliced.cut.end, leaf.sliced.cut.size) for leaf in draft.leaves]
            )
            dependencies = (
                self._fingerprint,
                source.id,
                metadata,
                source.frame,
                source.traits,
                sizes,
                other_pages,
                draft.part.start,
            )
            return ids.of_version(dependencies, source.text, len(draft.leaves) + len(draft.parents))
        identity = identity_by_keys(source, id_keys) + ("" if draft.part.outer is None else str(source.id))
        texts = [(leaf.sliced.cut.place.owner.path(), leaf.context + leaf.text) for leaf in draft.leaves]
        texts += [(parent.heading.path(), "\0" + texts[parent.first][1]) for parent in draft.parents]
        return ids.of_texts(identity, texts)


def _maker_with(options: dict[str, Any]) -> RecordMaker:
    return RecordMaker(**options)
