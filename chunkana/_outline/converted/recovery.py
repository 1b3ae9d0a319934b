"""Weighing the evidence. The result is a verdict on some lines, with which the document is scanned again."""

import re
from bisect import bisect_left
from itertools import pairwise
from statistics import median
from typing import Final

from chunkana._outline.converted.breaks import are_pages_apart, marked_pages, rules_between_pages
from chunkana._outline.converted.contents import depths_from_contents, find_contents, sure_entries
from chunkana._outline.converted.furniture import find_furniture, find_page_numbers
from chunkana._outline.converted.levels import Found, find_headings
from chunkana._outline.converted.lines import TextLine, letters, text_lines
from chunkana._outline.converted.numbering import Numbered, Rank, find_numbered, read_number
from chunkana._scan import kinds
from chunkana._scan.document import Document, Verdict
from chunkana._scan.pages import LONGEST_PAGE
from chunkana._scan.scanner import scan_again
from chunkana._scan.titles import heading_title, line_title

_BOLD_HEADING_AT_END: Final = re.compile(r"\n ?\n(#{1,6}) (\*\*[^\n]+\*\*) *\n ?\n```\Z")
_WRAPPER: Final = re.compile(r"(?P<fence>`{3,}+|~{3,}+) ?(?:markdown|md)[ \t]*+\n", re.IGNORECASE)


def recover(document: Document, reads_math: bool, recovers_structure: bool) -> Document:
    """The document as it was before it was converted. Without `recovers_structure`, only its marked pages are found."""
    verdicts = _wrapper_verdicts(document, reads_math) if recovers_structure else {}
    if verdicts:
        document = scan_again(document, reads_math, verdicts)
    pages = marked_pages(document, [])
    if recovers_structure:
        lines, numbers = _lines_and_numbers(document, pages)
        rules = [] if pages else rules_between_pages(document, lines, numbers)
        pages = pages or marked_pages(document, rules)
        repairs = _headings_in_fences(document) if pages or numbers else {}
        for rule in rules:
            repairs[rule.line + document.view.count("\n", rule.start, rule.end)] = Verdict(kinds.PAGE_BREAK, 0)
        if repairs:
            verdicts |= repairs
            document = scan_again(document, reads_math, verdicts)
            lines, numbers = _lines_and_numbers(document, pages)
        # What repeats beside rules that stand close together is an author's template, and no furniture.
        edges = _edges(lines, pages) if are_pages_apart(rules, len(document.view)) else []
        if found := _line_verdicts(document, lines, edges, numbers):
            document = scan_again(document, reads_math, verdicts | found)
    document.pages = pages
    return document


def _lines_and_numbers(document: Document, pages: list[tuple[int, int]]) -> tuple[list[TextLine], list[TextLine]]:
    lines = text_lines(document)
    return lines, find_page_numbers(lines, _edges(lines, pages), len(document.view))


def _edges(lines: list[TextLine], pages: list[tuple[int, int]]) -> list[int]:
    ends = [line.start + len(line.source) for line in lines] if pages else []
    return [bisect_left(ends, start + 1) for start, _ in pages[1:]]


def _line_verdicts(
    document: Document, lines: list[TextLine], edges: list[int], numbers: list[TextLine]
) -> dict[int, Verdict]:
    has_pages = bool(numbers) or (bool(edges) and len(document.view) <= 2 * LONGEST_PAGE * (len(edges) + 1))
    furniture = find_furniture(lines, edges, numbers) if has_pages else set()
    body = [line for line in lines if line.index not in furniture]
    contents = find_contents(body)
    listed = depths_from_contents(contents, body) if contents else {}
    entries = {entry.line for entry in contents} if listed else set()
    numbered = [number for number in find_numbered(body) if number.lines[0] not in entries]
    if not (has_pages or _contradict_headings(numbered, lines) or _are_flat(listed)):
        return {}
    openers = _page_openers(body, edges, numbers) if has_pages else None
    headings = find_headings(body, numbered, listed, sure_entries(contents, listed), openers)
    if has_pages:
        echoes = _echoes(headings, lines, furniture | {edge + step for edge in edges for step in (-1, 0)}, furniture)
        headings = [heading for heading in headings if heading.lines[0].index not in echoes]
        furniture |= echoes
    verdicts = {
        line.number: Verdict(kinds.PARAGRAPH, line.last_number) for line in lines if line.block.is_outline_heading()
    }
    verdicts |= {lines[at].number: Verdict(kinds.FURNITURE, lines[at].last_number) for at in furniture}
    for heading in headings:
        first, last = heading.lines[0], heading.lines[-1]
        if last.index - first.index == len(heading.lines) - 1:
            title = " ".join(word for line in heading.lines for word in _title(document, line).split(" ") if word)
            if heading.number and heading.number.is_named:  # its first section's title may have run into it
                title = title.partition(f" {heading.number.parts[0]}.1 ")[0]
            verdicts[first.number] = Verdict(kinds.HEADING, last.last_number, heading.level, title)
    return verdicts


def _page_openers(body: list[TextLine], edges: list[int], numbers: list[TextLine]) -> set[TextLine]:
    """The first lines of the document, and of each page that follows a short one."""
    indexes = [line.index for line in body]
    firsts = sorted({0} | {bisect_left(indexes, edge) for edge in edges or [line.index for line in numbers]})
    openers = [body[at] for at in firsts if at < len(body)]
    lengths = [second.start - first.start for first, second in pairwise(openers)]
    full = median(lengths) if lengths else 0
    return {line for line, before in zip(openers, [0, *lengths], strict=False) if before < 0.6 * full}


def _title(document: Document, line: TextLine) -> str:
    if line.level:
        return heading_title(document.view, line.block, document.labels, False)
    return line_title(line.source.replace("|", " ") if line.is_row else line.source, document.labels)


def _contradict_headings(numbered: list[Numbered], lines: list[TextLine]) -> bool:
    """Whether most subsections, by their numbers, are not marked as headings below their sections."""
    levels = {number.parts: number.lines[0].level for number in numbered}
    dotted = [number for number in numbered if len(number.parts) > 1 and number.previous is not None]
    flat = [n for n in dotted if 0 < n.lines[0].level <= levels.get(n.parts[:-1], 0)]
    missed = [n for n in dotted if not n.lines[0].level and n.weight > 1]
    marks = {(len(n.parts), n.lines[0].level) for n in numbered if n.lines[0].level and n.rank is Rank.CHAPTER}
    follow_fonts = len(marks) >= 2 * len({depth for depth, _ in marks}) and len(dotted) >= 4
    is_flat = (len(flat) >= 2 and 2 * len(flat) >= len(dotted)) or (bool(flat) and follow_fonts)
    # An author who marks sections may well number their clauses.
    is_unmarked = 2 * sum(not levels.get(n.parts[:1]) for n in missed) > len(missed) or all(
        n.weight > 2 for n in missed
    )
    has_few_headings = sum(line.level > 0 for line in lines) <= len(numbered)
    return is_flat or (len(missed) >= 3 and 2 * len(missed) > len(dotted) and is_unmarked and has_few_headings)


def _are_flat(listed: dict[TextLine, int]) -> bool:
    """Whether the contents have levels or headings that the text lacks."""
    levels = {line.level for line in listed}
    return len(levels) == 1 and (levels == {0} or len(set(listed.values())) > 1)


def _echoes(headings: list[Found], lines: list[TextLine], edges: set[int], furniture: set[int]) -> set[int]:
    """The lines at a page's edge that only repeat a heading which is in force there, or a numbered one."""
    by_line = {heading.lines[0].index: heading for heading in headings}
    in_force: dict[int, str] = {}
    passed: set[tuple[tuple[int, ...], str]] = set()
    echoes: set[int] = set()
    for line in lines:
        index = line.index
        is_at_edge = line.is_short and (index in edges or index - 1 in furniture or index + 1 in furniture)
        number = read_number(line, line.text) if is_at_edge else None
        is_known = number is not None and (number.parts, letters(number.title)) in passed
        if is_known or (is_at_edge and not line.is_row and letters(line.text) in in_force.values()):
            echoes.add(index)
        elif heading := by_line.get(index):
            if heading.number and heading.number.title:
                passed.add((heading.number.parts, letters(heading.number.title)))
            in_force = {level: key for level, key in in_force.items() if level < heading.level}
            in_force[heading.level] = letters("".join(part.text for part in heading.lines)) or "#"
    return echoes


def _headings_in_fences(document: Document) -> dict[int, Verdict]:
    """PyMuPDF4LLM closes a fence only after the heading that follows it."""
    view, verdicts = document.view, {}
    for fence in document.blocks:
        if fence.kind is kinds.FENCE and not fence.language:
            found = _BOLD_HEADING_AT_END.search(view, max(fence.start, fence.end - 300), fence.end)
            if found:
                line = fence.line + view.count("\n", fence.start, found.start(1))
                verdicts[line] = Verdict(kinds.HEADING, 0, len(found[1]), line_title(found[2], document.labels))
                verdicts[line + 2] = Verdict(kinds.FURNITURE, 0)
    return verdicts


def _wrapper_verdicts(document: Document, reads_math: bool) -> dict[int, Verdict]:
    """Language models wrap a whole answer in a `markdown` fence, and don't lengthen it for the fences inside."""
    view, first, last = document.view, document.blocks[0], document.blocks[-1]
    opener = _WRAPPER.match(view, first.text_start)
    if opener is None or first.container is not None or not view.endswith("\n" + opener["fence"], 0, last.end):
        return {}
    closer = last.line + view.count("\n", last.start, last.end)
    verdicts = {first.line: Verdict(kinds.FURNITURE, 0), closer: Verdict(kinds.FURNITURE, 0)}
    inner = scan_again(document, reads_math, verdicts).blocks
    fences = [block for block in inner if block.kind is kinds.FENCE]
    is_whole = first is last or all(fence.language and fence.is_closed for fence in fences)
    return verdicts if is_whole and inner[-1].kind is kinds.FURNITURE and len(inner) > 2 else {}
