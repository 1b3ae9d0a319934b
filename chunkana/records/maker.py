"""From sources to records: cutting them so that the final text fits, and naming what comes out."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from operator import attrgetter
from typing import Any

import chunkana
from chunkana._build.chunks import build_all
from chunkana._build.pipeline import cuts_with_text, cutter_for_parts
from chunkana._cut.context import SEPARATOR
from chunkana._scan.titles import plain_text
from chunkana.chunker import MarkdownChunker
from chunkana.limits import MAX_TITLE
from chunkana.records.drafts import Draft
from chunkana.records.identity import Ids, digest_of, identity_by_keys, in_document_of
from chunkana.records.options import read_options
from chunkana.records.pages import runs_of_pages
from chunkana.records.parts import Part, join_parts, parts_of
from chunkana.records.record import Record, Records
from chunkana.records.sources import Source, title_in

_START = attrgetter("start")
_SAFE_ROOM = 8  # tokens; joining a text to its frame adds fewer


class RecordMaker:
    """Splits sources into records. It takes the options in docs/adapters.md, and threads can share it."""

    def __init__(self, **options: Any) -> None:
        self.options = read_options(options)
        self.limit = self.options.config.max_chunk_size
        self._chunker = self._chunker_with(0)
        # A function has no stable name. The sizes that it gives go into the ids instead.
        config = replace(self.options.config, length_function=None)
        self._fingerprint = digest_of((chunkana.__version__, replace(self.options, config=config)))

    @property
    def measure(self) -> Callable[[str], int]:
        """The function that gives a text's size in the limit's unit."""
        return self._chunker.measure

    def split(self, sources: Iterable[Source], *, with_parents: bool = False) -> Iterator[Records]:
        """The records of each source, in order. Leaves are the same with and without `with_parents`."""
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
        text, breaks = join_parts(parts), [part.start for part in parts if part.start]
        frames = ["".join(part.source.frame or "") for part in parts]
        title, reserved = self._title(parts[0]), frames[0] if len(parts) == 1 else max(frames, key=self.measure)
        chunker, margin = self._chunker, 0
        while True:
            cutter = cutter_for_parts(text, chunker._options, title, reserved, breaks, parts[0].above)
            cuts = cuts_with_text(cutter, parts[0].start)
            chunks, drafts, last = build_all(cutter, cuts), [], 0
            for part in parts:
                first, last = last, len(cuts) if part is parts[-1] else bisect_left(cuts, part.end, key=_START)
                drafts.append(
                    Draft(part, self.options, self.measure, cutter, cuts[first:last], chunks[first:last], len(reserved))
                )
            excess = 0 if self.measure is len else max(map(self._excess, drafts))
            margin += excess
            if not excess or 2 * margin > chunker.config.max_chunk_size:
                return drafts
            chunker = self._chunker_with(margin)

    def _excess(self, draft: Draft) -> int:
        frame, excess = draft.part.source.frame, 0
        for cut, leaf in zip(draft.cuts, draft.leaves, strict=True):
            if cut.oversize is None and self._is_unmeasured(leaf, frame is not None and cut.spare < _SAFE_ROOM):
                final = leaf.context + leaf.text if frame is None else frame.around(leaf.context, leaf.text)
                excess = max(excess, self.measure(final) - self.limit)
        return excess

    def _is_unmeasured(self, leaf: Record, is_tight_in_frame: bool) -> bool:
        return is_tight_in_frame or (self.options.clean_text and leaf.text != leaf.chunk.content)

    def _chunker_with(self, margin: int) -> MarkdownChunker:
        config, limit, overlap = self.options.config, self.limit - margin, self.options.config.overlap_size
        if self.options.embed_overlap and overlap:
            overlap = max(0, min(overlap, (limit - 2) // 2))
            limit = max(1, limit - overlap - 1)
        return MarkdownChunker(
            replace(
                config,
                max_chunk_size=limit,
                min_chunk_size=min(int(config.min_chunk_size), limit),
                overlap_size=min(int(overlap), limit - 1),
                size_includes_context=config.size_includes_context or self.options.add_context,
            )
        )

    def _title(self, part: Part) -> str:
        """As it goes into each context: shortened, if it would crowd out the trail."""
        title = title_in(part.inherited) if self.options.add_context else ""
        title = title and plain_text(title[:MAX_TITLE], set())
        while title and self.measure(title + SEPARATOR) > self._chunker.config.max_chunk_size // 4:
            title = title[: len(title) * 3 // 4].rstrip()
        return title

    def _ids(self, draft: Draft, other_pages: str | None, ids: Ids) -> list[str]:
        """For the leaves, and then for the parents."""
        source, id_keys = draft.part.source, self.options.id_keys
        if source.new_id is not None:
            return [source.new_id(number) for number in range(len(draft.leaves) + len(draft.parents))]
        if id_keys is None:
            metadata = sorted(map(repr, source.metadata.items()))
            sizes = None if self.measure is len else [(cut.end, cut.size) for cut in draft.cuts]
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
        texts = [
            (cut.place.owner.path, leaf.context + leaf.text) for cut, leaf in zip(draft.cuts, draft.leaves, strict=True)
        ]
        texts += [(parent.heading.path, "\0" + texts[parent.first][1]) for parent in draft.parents]
        return [ids.of_text(identity, path, text) for path, text in texts]
