"""What the words around a code block say about it."""

import re

from chunkana.config import ChunkConfig
from chunkana.syntax.layout import Block

_OUTPUT_LANGUAGES = frozenset(("output", "stdout", "stderr", "result", "log"))
_PLAIN_LANGUAGES = frozenset(("", "text", "txt", "plain", "plaintext", "console"))
_OUTPUT = re.compile(r"(?:outputs?|results?|prints?|displays?|shows?|will see|should see|вывод|результат)\b")
_BEFORE = re.compile(r"\b(?:before|old|bad|original|instead of|до|было)\b")
_AFTER = re.compile(r"(?:after|new|good|better|fixed|becomes|после|стало)\b")
_CUE_CHARS = 60


def code_role(view: str, block: Block, low: int, high: int) -> str:
    """What a block is, judged by the prose in `low:high` around it."""
    if block.language in _OUTPUT_LANGUAGES or (
        block.language in _PLAIN_LANGUAGES and _OUTPUT.search(_lead_in(view, block, low))
    ):
        return "output"
    return "example" if block.start > low or block.end < high else "standalone"


def relationship(view: str, first: Block, second: Block, low: int, config: ChunkConfig) -> str | None:
    """How a code block relates to the one before it, if it does."""
    if first.section is not second.section or second.start - first.end > 2 * config.max_context_chars_before + 100:
        return None
    if view.count("\n", first.end, second.start) - 1 > config.related_block_max_gap:
        return None
    lead_in = _lead_in(view, second, first.end)
    if config.bind_output_blocks and (
        second.language in _OUTPUT_LANGUAGES
        or (second.language in _PLAIN_LANGUAGES and first.language not in _PLAIN_LANGUAGES and not lead_in)
        or ((second.language != first.language or not first.language) and _OUTPUT.search(lead_in))
    ):  # fmt: skip
        return "code_output"
    if (
        config.preserve_before_after_pairs
        and _AFTER.search(lead_in + _opening_comment(view, second))
        and _BEFORE.search(_lead_in(view, first, low) + _opening_comment(view, first))
    ):
        return "before_after"
    return "sequential" if first.language == second.language else None


def _lead_in(view: str, block: Block, low: int) -> str:
    return view[low if low > block.start - _CUE_CHARS else block.start - _CUE_CHARS : block.start].strip().lower()


def _opening_comment(view: str, block: Block) -> str:
    start = block.head_end + 1
    if not view.startswith(("#", "//", "--", "/*"), start, block.end):
        return ""
    return " " + view[start : min(block.end, start + 20)].lower()
