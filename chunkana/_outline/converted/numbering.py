"""Headings by their numbers: the heaviest chain of lines in which each number can follow the one before."""

import re
from dataclasses import dataclass
from enum import IntEnum
from typing import Final

from chunkana._outline.converted.lines import TextLine


class Rank(IntEnum):
    PART = 0
    CHAPTER = 1  # and decimal numbers
    SECTION = 2
    ARTICLE = 3


_NAMES: Final = {
    Rank.PART: "part parte partie teil book libro title titulo título titre часть раздел 部分 部 编 編 篇",
    Rank.CHAPTER: "chapter capitulo capítulo capitolo chapitre kapitel hoofdstuk rozdział глава 章 "
    "appendix annex annexe anexo anhang apendice apéndice приложение",
    Rank.SECTION: "section seccion sección sezione abschnitt 节 節",
    Rank.ARTICLE: "article articulo artículo artigo articolo artikel art. § статья 条 條",
}
_RANKS: Final = {name: rank for rank, names in _NAMES.items() for name in names.split()}
_OPENINGS: Final = {name[:2] for name in _RANKS}  # they spare most lines a slow pattern
_WORDS: Final = (
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen".split()
)
_NAME: Final = "|".join(map(re.escape, _RANKS))
_NAMED: Final = re.compile(
    rf"(?P<name>(?i:{_NAME})) ?(?P<number>\d{{1,4}}(?!\.?\d)"
    rf"|(?:[IVXL]{{1,7}}|[A-Z]|(?i:{'|'.join(_WORDS)}))\b)[.:—–\- ]*+"
)
_NAMED_IN_CJK: Final = re.compile(
    rf"第 ?(?P<number>\d{{1,4}}|[〇零一二三四五六七八九十百]{{1,6}}) ?(?P<name>{_NAME}) ?"
)
_DECIMAL: Final = re.compile(
    r"(?:[A-Z](?=\d))?(?P<number>\d{1,2}(?:\.\d{1,3}){0,5}"
    r"|[A-Z](?:\.\d{1,3}){1,5}|(?:[IVX]{1,5}|[A-Z])(?=\. ))\.?(?: |\Z)"
)
_LEADER: Final = re.compile(r"\. ?\. ?\. ?\.|…")
_ROMAN: Final = {"I": 1, "V": 5, "X": 10, "L": 50}
_APPENDIX: Final = 1000  # A counts as one more than this
_RESTART: Final = 6.0


@dataclass(slots=True, eq=False)
class Numbered:
    """A line that may be a numbered heading, as the last of the best chain that leads to it."""

    lines: list[TextLine]  # "Chapter 2" and its title may be on lines of their own
    rank: Rank
    parts: tuple[int, ...]
    title: str  # after the number
    is_named: bool
    weight: float = 0.0
    score: float = 0.0
    previous: "Numbered | None" = None


def find_numbered(lines: list[TextLine]) -> list[Numbered]:
    """In order. `lines` are those of the body."""
    candidates = [found for at, line in enumerate(lines) if line.is_short and (found := _read(lines, at))]
    position = {line: at for at, line in enumerate(lines)}
    for at, found in enumerate(candidates):
        after = position[found.lines[-1]] + 1
        following = lines[after] if after < len(lines) else None
        found.weight = _weight(found, following, _is_in_run(candidates, at, position))
    _drop_lists_inside_sections(candidates)
    chains = [_best_chain([found for found in candidates if found.rank is rank and found.weight > 0]) for rank in Rank]
    sure = {found for found in candidates if found.lines[0].level and (found.is_named or len(found.parts) > 1)}
    chosen = {found for chain in chains for found in chain}
    # A marked heading needs no chain, unless it only repeats one that is in it.
    taken = {(found.rank, found.parts, found.title.casefold()) for found in chosen}
    chosen |= {found for found in sure if (found.rank, found.parts, found.title.casefold()) not in taken}
    return [found for found in candidates if found in chosen]


def is_bare_name(text: str) -> bool:
    """As "Chapter" is, when its number is on the next line."""
    return " " not in text and text.lower() in _RANKS


def read_number(line: TextLine, text: str) -> Numbered | None:
    if (found := _match_name(text)) and (rank := _RANKS.get(found["name"].lower())) is not None:
        is_appendix = found["name"].casefold().startswith(("ap", "an", "при"))
        value = _value(found["number"], not is_appendix)
        return Numbered(
            [line], rank, (value % _APPENDIX + _APPENDIX if is_appendix else value,), text[found.end() :], True
        )
    if not (text[1:2].islower() or text[:1].islower()) and (found := _DECIMAL.match(text)):
        parts = tuple(_value(part, "." not in found["number"] and part != "L") for part in found["number"].split("."))
        return Numbered([line], Rank.CHAPTER, parts, text[found.end() :], False)
    return None


def _match_name(text: str) -> re.Match[str] | None:
    if text.startswith("第"):
        return _NAMED_IN_CJK.match(text)
    return _NAMED.match(text) if text[:2].lower() in _OPENINGS or text[:1] in _OPENINGS else None


def _read(lines: list[TextLine], at: int) -> Numbered | None:
    own = lines[at : at + 2] if is_bare_name(lines[at].text) else [lines[at]]
    found = read_number(lines[at], f"{own[0].text} {own[1].text}" if len(own) > 1 else own[0].text)
    if found is None or (at and not found.is_named and is_bare_name(lines[at - 1].text)):
        return None
    found.lines = own
    if not found.title and found.rank is not Rank.ARTICLE and (following := lines[at + len(own) : at + len(own) + 1]):
        line = following[0]
        is_title = line.is_short and not line.ends_sentence and (line.level or line.is_bold or len(line.text) < 70)
        if is_title and not line.text[0].islower() and read_number(line, line.text) is None:
            found.lines, found.title = [*own, line], line.text
    return found if found.title or found.is_named else None


def _value(number: str, may_be_roman: bool) -> int:
    if number.isdecimal():
        return int(number)
    if number.lower() in _WORDS:
        return _WORDS.index(number.lower()) + 1
    if not number.isascii():
        total = digit = 0
        for character in number:
            unit = {"十": 10, "百": 100}.get(character)
            total, digit = (
                (total + (digit or 1) * unit, 0) if unit else (total, "一二三四五六七八九".find(character) + 1)
            )
        return total + digit
    if set(number) <= _ROMAN.keys() and (may_be_roman or len(number) > 1):
        digits = [_ROMAN[letter] for letter in number]
        return sum(-digit if digit < after else digit for digit, after in zip(digits, [*digits[1:], 0], strict=True))
    return _APPENDIX + ord(number[0]) - ord("A") + 1


def _is_in_run(candidates: list[Numbered], at: int, position: dict[TextLine, int]) -> bool:
    """Numbered lines with no text between them are a list or the contents, unless each opens the one before."""

    def is_listed(first: Numbered, second: Numbered) -> bool:
        is_next = position[second.lines[0]] == position[first.lines[-1]] + 1
        return (
            is_next
            and (first.rank, first.is_named) == (second.rank, second.is_named)
            and len(second.parts) <= len(first.parts)
        )

    found = candidates[at]
    if at + 1 < len(candidates) and is_listed(found, candidates[at + 1]):
        return True
    is_last_item = at > 0 and is_listed(candidates[at - 1], found)
    return is_last_item and len(candidates[at - 1].parts) == len(found.parts) and len(found.parts) == 1


def _weight(found: Numbered, following: TextLine | None, is_in_run: bool) -> float:
    first, last, title = found.lines[0], found.lines[-1], found.title
    if _LEADER.search(title) or (title and not any(map(str.isalpha, title[:12]))):
        return 0
    if first.level:
        return 3
    is_dotted = len(found.parts) > 1
    if first.block.container is not None and first.source[0] in " \t>-*" and not first.source.startswith("**"):
        return 0
    if first.is_bold and not first.is_row:
        return 0.2 if is_in_run or title.rpartition(" ")[2].isdigit() else 2.5
    goes_on = following is not None and following.number == last.number + 1 and following.text[:1].islower()
    if is_in_run or (title and last.ends_sentence and not title.endswith("?")) or title.endswith((",", "-", "，")):
        return 0
    if title[:1].islower() or goes_on or title.rpartition(" ")[2].isdigit():
        return 0.3 if is_dotted and len(title) < 50 else 0
    weight = 1.5 if is_dotted or found.is_named else 0.4 if len(found.lines) > 1 else 0.8
    return weight if len(title) < 80 else weight / 4


def _drop_lists_inside_sections(candidates: list[Numbered]) -> None:
    """Between 2.1 and 2.2, a 3 is no chapter."""
    between: list[Numbered] = []
    last: tuple[int, ...] = (0,)
    for found in candidates:
        if len(found.parts) == 1 and not found.is_named:
            between.append(found)
        elif len(found.parts) > 1 and found.weight > 1:
            for item in between if found.parts[0] == last[0] and found.parts > last else ():
                item.weight = 0.0
            between, last = [], found.parts


def _best_chain(candidates: list[Numbered]) -> list[Numbered]:
    exact: dict[tuple[int, ...], Numbered] = {}  # the best chain that ends with a number
    under: dict[tuple[int, ...], Numbered] = {}  # and that ends with it or with one of its subsections
    for found in candidates:
        found.score = found.weight
        for earlier, cost in _predecessors(found, exact, under):
            if earlier is not None and earlier.score + found.weight - cost > found.score:
                found.score, found.previous = earlier.score + found.weight - cost, earlier
        for best, key in ((exact, found.parts), *((under, found.parts[:n]) for n in range(len(found.parts) + 1))):
            if key not in best or found.score > best[key].score:
                best[key] = found
    chain = [under[()]] if candidates else []
    while chain and (previous := chain[-1].previous):
        chain.append(previous)
    is_sure = any(found.lines[0].level or (found.is_named and found.weight > 1) for found in chain)
    return chain if chain and (chain[0].score >= 3 or is_sure) else []


def _predecessors(
    found: Numbered, exact: dict[tuple[int, ...], Numbered], under: dict[tuple[int, ...], Numbered]
) -> list[tuple[Numbered | None, float]]:
    """Each with the cost of the headings that would be missing between the two."""
    options: list[tuple[Numbered | None, float]] = []
    parts, cost = found.parts, 0.0
    while parts:
        *parent, last = parts
        options += [(under.get((*parent, last - step)), cost + 0.7 * (step - 1)) for step in (1, 2, 3) if last > step]
        if last > 3:
            break
        cost += 0.7 * max(0, last - 1)
        parts = tuple(parent)
        options.append((exact.get(parts), cost))
        cost += 0.7
    opens = found.parts[0] == _APPENDIX + 1 or (found.is_named and found.parts == (1,))
    return [*options, (under.get(()), 1.0 if opens else _RESTART)]
