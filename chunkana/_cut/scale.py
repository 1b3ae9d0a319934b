"""The unit of size, and how many characters go into one."""

from collections.abc import Callable
from math import ceil
from typing import Any, Final

# Typical text whose characters take one, two and three bytes.
_SAMPLES: Final = (
    "## Options\n\nTo change how the server starts, set `port` in the configuration file and restart it.\n"
    "The default is fine for most projects; see [the guide](guide/setup.md) for more details.\n\n"
    "```js\nstart({ port: 8080, host: 'localhost' })\n```\n\n",
    "Чтобы изменить порядок запуска сервера, укажите нужный параметр в файле настроек приложения. ",
    "サーバーの起動方法を変更するには、設定ファイルで必要な項目を指定してください。",
)


class Scale:
    def __init__(self, measure: Callable[[str], object]) -> None:
        self._measure = measure
        self.counts_characters = measure is len
        self.fixed = self.size("")  # a model's special tokens
        self._costs = [max(self.size(sample) - self.fixed, 1) / len(sample) for sample in _SAMPLES]
        self.typical_ratio = 1 / self._costs[0]

    def size(self, text: str) -> int:
        return len(text) if self.counts_characters else _whole(self._measure(text))

    def guess_ratio(self, text: str) -> float:
        """Characters per unit, judged by the script alone."""
        if text.isascii():
            return self.typical_ratio
        narrow = len(text.encode("ascii", "ignore"))
        wide = max(0, min(len(text.encode(errors="replace")) - 2 * len(text) + narrow, len(text) - narrow))
        costs = self._costs
        return len(text) / (narrow * costs[0] + (len(text) - narrow - wide) * costs[1] + wide * costs[2])


def _whole(size: Any) -> int:
    """A user's function may give a NumPy integer, or an estimate with a fraction."""
    return size if type(size) is int else ceil(size)
