"""Options. Each class validates itself on construction and is immutable, so it is safe to share."""

from collections.abc import Callable, Mapping
from dataclasses import InitVar, asdict, dataclass, fields
from math import inf, isfinite
from typing import Any, Self, cast

from chunkana.errors import ConfigValidationError

STRATEGY_NAMES = ("code_aware", "list_aware", "structural", "fallback")

# Stands for "derive it from other fields"; after construction the field always has a value of its type.
_DERIVED: Any = None


class _DerivedSize(int):
    """An object of its own, so that it can be told from an equal number that the user gives."""

    __slots__ = ()


class _Options:
    """Validation and dict round trips, shared by the option classes."""

    def to_dict(self) -> dict[str, Any]:
        """Every field, as JSON-safe values."""
        if getattr(self, "length_function", None) is not None:
            raise ConfigValidationError("length_function can't be stored in a dict; name a tokenizer instead")
        values = asdict(cast(Any, self))
        values.pop("length_function", None)
        return {name: int(value) if isinstance(value, _DerivedSize) else value for name, value in values.items()}

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> Self:
        """The inverse of `to_dict`. Keys left out get their defaults."""
        if values.get("length_function") is not None:
            raise ConfigValidationError("length_function can't be read from a dict; name a tokenizer instead")
        known = {field.name for field in fields(cast(Any, cls))}
        if unknown := [str(key) for key in values if key not in known]:
            raise ConfigValidationError(f"unknown {cls.__name__} option: {', '.join(unknown)}")
        return cls(**values)

    def _check(self, name: str, holds: bool, allowed: str) -> None:
        if not holds:
            raise ConfigValidationError(f"{name} must be {allowed}, not {getattr(self, name)!r}")

    def _check_range(self, names: str, low: float, high: float = inf, *, whole: bool = True) -> None:
        for name in names.split():
            value = getattr(self, name)
            is_number = type(value) in (int, _DerivedSize) or (
                not whole and isinstance(value, float) and isfinite(value)
            )
            if not (is_number and low <= value <= high):
                bounds = f"of at least {low}" if high == inf else f"from {low} to {high}"
                self._check(name, False, f"{'an integer' if whole else 'a number'} {bounds}")

    def _check_flags(self) -> None:
        for field in fields(cast(Any, self)):
            if field.type is bool:
                self._check(field.name, isinstance(getattr(self, field.name), bool), "True or False")


@dataclass(frozen=True)
class TableGroupingConfig(_Options):
    """Which neighbouring tables `group_related_tables` keeps in one chunk."""

    max_distance_lines: int = 10
    max_grouped_tables: int = 5
    max_group_size: int = 5000
    require_same_section: bool = True

    def __post_init__(self) -> None:
        self._check_range("max_distance_lines", 0)
        self._check_range("max_grouped_tables max_group_size", 1)
        self._check_flags()


@dataclass(frozen=True)
class AdaptiveSizeConfig(_Options):
    """How `use_adaptive_sizing` turns a document's complexity into its limit."""

    base_size: int = 1500
    min_scale: float = 0.5
    max_scale: float = 1.5
    code_weight: float = 0.4
    table_weight: float = 0.3
    list_weight: float = 0.2
    sentence_length_weight: float = 0.1

    def __post_init__(self) -> None:
        self._check_range("base_size", 1)
        self._check_range("min_scale", 0.01, whole=False)
        self._check_range("max_scale", self.min_scale, whole=False)
        self._check_range("code_weight table_weight list_weight sentence_length_weight", 0, 1, whole=False)


@dataclass(frozen=True)
class StreamingConfig(_Options):
    """How many characters a stream reads at a time, and how much of it may be held at once."""

    buffer_size: int = 100_000
    max_memory_mb: float = 100

    def __post_init__(self) -> None:
        self._check_range("buffer_size", 1)
        self._check_range("max_memory_mb", 0.001, whole=False)


@dataclass(frozen=True)
class ChunkConfig(_Options):
    """How to chunk. docs/configuration.md describes every field."""

    max_chunk_size: int = 4096
    min_chunk_size: int = _DERIVED
    overlap_size: int = _DERIVED
    overlap_cap_ratio: float = 0.35
    preserve_atomic_blocks: bool = True
    size_includes_context: bool = False
    tokenizer: str | None = None
    length_function: Callable[[str], int] | None = None
    split_level: int | None = None
    extract_preamble: bool = True

    code_threshold: float = 0.3
    structure_threshold: int = 3
    list_ratio_threshold: float = 0.4
    list_count_threshold: int = 5
    strategy_override: str | None = None

    enable_code_context_binding: bool = True
    max_context_chars_before: int = 500
    max_context_chars_after: int = 300
    related_block_max_gap: int = 5
    bind_output_blocks: bool = True
    preserve_before_after_pairs: bool = True
    preserve_latex_blocks: bool = True
    latex_display_only: bool = True
    latex_max_context_chars: int = 300
    group_related_tables: bool = _DERIVED
    table_grouping_config: TableGroupingConfig | None = None

    use_adaptive_sizing: bool = _DERIVED
    adaptive_config: AdaptiveSizeConfig | None = None
    include_document_summary: bool = True
    strip_obsidian_block_ids: bool = False
    recover_structure: bool = True

    # The values that were derived. `dataclasses.replace` hands this on, so that they are derived anew.
    _derived: InitVar[Mapping[str, object] | None] = None

    def __post_init__(self, inherited: Mapping[str, object] | None) -> None:
        self._check_range("max_chunk_size structure_threshold list_count_threshold", 1)
        self._derive(inherited or {})
        self._check_range("min_chunk_size", 0, self.max_chunk_size)
        self._check_range("overlap_size", 0, self.max_chunk_size - 1)
        self._check_range("overlap_cap_ratio code_threshold list_ratio_threshold", 0, 1, whole=False)
        self._check_range("max_context_chars_before max_context_chars_after", 0)
        self._check_range("related_block_max_gap latex_max_context_chars", 0)
        if self.split_level is not None:
            self._check_range("split_level", 1, 6)
        self._check_flags()
        self._check("strategy_override", self.strategy_override in (None, *STRATEGY_NAMES), f"one of {STRATEGY_NAMES}")
        if self.tokenizer is not None:
            self._check("tokenizer", isinstance(self.tokenizer, str) and self.tokenizer != "", "a tokenizer's name")
            self._check("length_function", self.length_function is None, "None when a tokenizer is named")
        self._check("length_function", self.length_function is None or callable(self.length_function), "callable")
        for name, kind in (("table_grouping_config", TableGroupingConfig), ("adaptive_config", AdaptiveSizeConfig)):
            if isinstance(getattr(self, name), Mapping):
                object.__setattr__(self, name, kind.from_dict(getattr(self, name)))
            self._check(name, isinstance(getattr(self, name), kind | None), f"a {kind.__name__} or None")

    def _derive(self, inherited: Mapping[str, object]) -> None:
        defaults = {
            "min_chunk_size": _DerivedSize(min(512, self.max_chunk_size // 8)),
            "overlap_size": _DerivedSize(min(200, self.max_chunk_size // 5)),
            "group_related_tables": self.table_grouping_config is not None,
            "use_adaptive_sizing": self.adaptive_config is not None,
        }
        derived = {
            name: value
            for name, value in defaults.items()
            if getattr(self, name) is _DERIVED or getattr(self, name) is inherited.get(name)
        }
        for name, value in (*derived.items(), ("_derived", derived)):
            object.__setattr__(self, name, value)

    @classmethod
    def default(cls) -> Self:
        """The same as `ChunkConfig()`."""
        return cls()

    @classmethod
    def for_code_heavy(cls) -> Self:
        """Chunks of up to 8192, for long code blocks."""
        return cls(8192, 1024, 100, code_threshold=0.2)

    @classmethod
    def for_structured(cls) -> Self:
        """Two headings are enough to count as structure."""
        return cls(structure_threshold=2)

    @classmethod
    def minimal(cls) -> Self:
        """Chunks of up to 1024."""
        return cls(1024, 256, 50)

    @classmethod
    def for_changelogs(cls) -> Self:
        """Chunks of up to 6144, with lower thresholds for the list strategy."""
        return cls(6144, 256, 100, list_ratio_threshold=0.35, list_count_threshold=4)

    @classmethod
    def with_adaptive_sizing(cls) -> Self:
        """Each document's limit follows from its complexity."""
        return cls(use_adaptive_sizing=True, adaptive_config=AdaptiveSizeConfig())


ChunkerConfig = ChunkConfig
"""Another name for `ChunkConfig`."""
