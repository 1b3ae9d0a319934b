"""PDF loaders give one document for each page. Those of one source are cut as one text."""

from collections.abc import Iterable, Iterator

from chunkana.records.sources import Source, is_record

_PAGE_KEYS = ("page", "page_number", "page_no", "page_num", "page_label")
_PAGES_OWN_KEYS = frozenset(
    (*_PAGE_KEYS, "page_source", "page_boxes", "toc_items", "tables", "images", "graphics", "words")
)
_NAMING_KEYS = ("source", "file_path", "file_name", "filename", "path", "url")


def runs_of_pages(sources: Iterable[Source], join_pages: bool | None) -> Iterator[list[Source]]:
    """The sources in order, with those together that are pages of one document."""
    run: list[Source] = []
    for source in sources:
        if not isinstance(source, Source):
            raise TypeError(f"a source must be a Source, such as Source(text), not {type(source).__name__}")
        if run and (join_pages is False or not _follows(source, run[-1], bool(join_pages))):
            yield run
            run = []
        run.append(source)
    if run:
        yield run


def page_numbers(run: list[Source]) -> list[int]:
    """From 1, or 0 for a source that is no page. Loaders count from 0 or from 1, which the first page shows."""
    numbers = [_page_of(source) for source in run]
    if None in numbers:
        return [0] if len(run) == 1 else list(range(1, len(run) + 1))
    return [(number or 0) + (numbers[0] == 0) for number in numbers]


def _follows(source: Source, previous: Source, is_told_to: bool) -> bool:
    page = _page_of(source)
    if page is None and not is_told_to:
        return False
    before, ours, theirs = _page_of(previous), source.metadata, previous.metadata
    if is_record(ours, source.id) or is_record(theirs, previous.id):
        return False
    if is_told_to:
        starts_again = page is not None and before is not None and page < before
        return not starts_again and all(ours.get(key) == theirs.get(key) for key in _NAMING_KEYS)
    counts_up = page is not None and before is not None and page > before
    return counts_up and _shared(source) == _shared(previous)


def _shared(source: Source) -> dict[str, str]:
    return {key: repr(value) for key, value in source.metadata.items() if key not in _PAGES_OWN_KEYS}


def _page_of(source: Source) -> int | None:
    for key in _PAGE_KEYS if source.metadata else ():
        value = source.metadata.get(key)
        if type(value) is int or (isinstance(value, str) and value.isdecimal() and len(value) < 10):
            return int(value)
    return None
