from collections.abc import Callable, Sequence
from typing import Any

from langchain_core.callbacks import Callbacks
from langchain_core.documents import BaseDocumentCompressor, Document
from pydantic import ConfigDict

from chunkana import Hit, select_passages


class ChunkanaCompressor(BaseDocumentCompressor):
    """Keeps the parts of ranked hits that answer the query, as one document for each source. See docs/passages.md."""

    model_config = ConfigDict(extra="forbid")

    budget: int = 4000
    """The limit on all the documents' text together."""
    tokenizer: str | None = None
    """A tokenizer's name; without one or a `length_function`, the budget is in characters."""
    length_function: Callable[[str], int] | None = None

    def model_post_init(self, context: Any) -> None:
        self.compress_documents([], "")  # a bad option fails now, not at the first query

    def compress_documents(
        self, documents: Sequence[Document], query: str, callbacks: Callbacks = None
    ) -> Sequence[Document]:
        """`documents` are hits, best first. Each result has `spans`, `lines`, `anchors` and `pages` to cite."""
        hits = [Hit(document.page_content, document.metadata) for document in documents]
        passages = select_passages(
            query, hits, self.budget, tokenizer=self.tokenizer, length_function=self.length_function
        )
        return [Document(passage.text, metadata=passage.metadata) for passage in passages]
