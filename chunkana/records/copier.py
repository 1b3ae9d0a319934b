"""For frameworks whose documents are pydantic models. Only their adapters import this."""

from typing import Any, Generic, TypeVar

from pydantic import BaseModel

Model = TypeVar("Model", bound=BaseModel)
_restore = BaseModel.__setstate__


class Copier(Generic[Model]):
    """Makes variants of a valid model as unpickling does. Validating each would cost as much as the chunking."""

    def __init__(self, model: Model) -> None:
        self._type, self._fields = type(model), dict(model)
        self._state = BaseModel.__getstate__(model) | {"__pydantic_fields_set__": set(self._fields)}

    def __call__(self, fields: dict[str, Any]) -> Model:
        copy, state = object.__new__(self._type), self._state.copy()
        state["__dict__"] = self._fields | fields
        _restore(copy, state)
        return copy
