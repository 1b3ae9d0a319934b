"""Equal parents, which `ParentDocumentRetriever` splits in separate calls.

Equal documents get equal ids in separate calls, and a store refuses an id twice in one batch. But the retriever writes
each parent's id into its chunks, so those of twins are no longer equal records, and need ids of their own.
"""

from typing import Any
from weakref import ref

from langchain_core.documents import Document


class _Split:
    """A document and its first chunk, neither of which this keeps alive."""

    def __init__(self, document: Document, chunk: ref[Document], metadata: dict[str, Any]) -> None:
        self.document = ref(document)
        self.chunk = chunk
        self.keys = tuple(metadata)
        self.twins = 0


class Twins:
    def __init__(self) -> None:
        self._splits: dict[str | None, _Split] = {}  # by the first chunk's id, for as long as that chunk lives

    def __reduce__(self) -> tuple[Any, ...]:
        return Twins, ()

    def number(self, document: Document, chunk: Document) -> int:
        """0, or how many equal documents came before whose chunks were given other keys and are still held."""
        splits, chunk_id = self._splits, chunk.id
        known = splits.get(chunk_id)
        twin, earlier = (known.document(), known.chunk()) if known else (None, None)
        if known and earlier and twin and twin is not document and tuple(earlier.metadata) != known.keys:
            known.twins += 1
            return known.twins
        splits[chunk_id] = _Split(document, ref(chunk, lambda _: splits.pop(chunk_id, None)), chunk.metadata)
        return 0
