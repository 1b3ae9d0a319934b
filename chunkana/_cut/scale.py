"""The unit of size, and how many characters go into one."""

from collections.abc import Callable
from math import ceil
from typing import Any, Final

_PROSE: Final = (
    "## Options\n\nTo change how the server starts, set `port` in the configuration file and restart it.\n"
    "The default is fine for most projects; see [the guide](guide/setup.md) for more details.\n\n"
)
_CODE: Final = "```js\nstart({ port: 8080, host: 'localhost' })\n```\n\n"
_TWO_BYTES: Final = "Чтобы изменить порядок запуска сервера, укажите нужный параметр в файле настроек приложения. "
_THREE_BYTES: Final = "サーバーの起動方法を変更するには、設定ファイルで必要な項目を指定してください。"
_PLAIN: Final = b" abcdefghijklmnopqrstuvwxyz"  # the rest of ASCII are marks, which tokenizers merge far less


class Scale:
    def __init__(self, measure: Callable[[str], object]) -> None:
        self._measure = measure
        self.counts_characters = measure is len
        self.fixed = self.size("")  # a model's special tokens
        self.typical_ratio = 1 / self._cost(_PROSE + _CODE)
        # What a character of each class costs. Two samples with different shares of marks give the first two.
        prose_marks, code_marks = _marks_in(_PROSE.encode()) / len(_PROSE), _marks_in(_CODE.encode()) / len(_CODE)
        prose_cost = self._cost(_PROSE)
        self._mark_extra = max(0.0, (self._cost(_CODE) - prose_cost) / (code_marks - prose_marks))
        self._plain_cost = max(prose_cost / 2, prose_cost - prose_marks * self._mark_extra)
        self._two_byte_cost, self._three_byte_cost = self._cost(_TWO_BYTES), self._cost(_THREE_BYTES)

    def size(self, text: str) -> int:
        return len(text) if self.counts_characters else _whole(self._measure(text))

    def guess_size(self, text: str) -> float:
        """Judged by the classes of its characters alone."""
        narrow = text.encode("ascii", "ignore")
        size, others = (
            float(len(narrow)) * self._plain_cost + float(_marks_in(narrow)) * self._mark_extra,
            len(text) - len(narrow),
        )
        if others:
            wide = max(0, min(len(text.encode(errors="replace")) - len(text) - others, others))
            size += (others - wide) * self._two_byte_cost + wide * self._three_byte_cost
        return size

    def _cost(self, sample: str) -> float:
        return max(self.size(sample) - self.fixed, 1) / len(sample)


def _marks_in(narrow: bytes) -> int:
    return len(narrow.translate(None, _PLAIN))


def _whole(size: Any) -> int:
    """A user's function may give a NumPy integer, or an estimate with a fraction."""
    return size if type(size) is int else ceil(size)
