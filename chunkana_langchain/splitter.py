from collections.abc import Callable, Collection, Iterable, Iterator, Set
from functools import partial
from typing import Any, Literal, Self

from langchain_core.documents import Document
from langchain_text_splitters import TextSplitter

from chunkana.records import NO_ID, Record, RecordMaker, Source
from chunkana.records.copier import Copier
from chunkana.tools import HuggingFaceCounter
from chunkana_langchain.twins import Twins

_new_document = Copier(Document(""))


class ChunkanaTextSplitter(TextSplitter):
    """Splits Markdown at its structure, within a hard limit.

    It takes the options in docs/adapters.md, such as `tokenizer`, `clean_text` and `id_keys`, and any `ChunkConfig`
    field. `chunk_overlap` is metadata (`previous_content`, `next_content`) unless `embed_overlap` is set.
    """

    def __init__(
        self,
        chunk_size: int | None = None,
        chunk_overlap: int | None = None,
        length_function: Callable[[str], int] | None = None,
        keep_separator: bool | Literal["start", "end"] = False,
        add_start_index: bool = False,
        strip_whitespace: bool = True,
        **options: Any,
    ) -> None:
        self._maker = RecordMaker(
            chunk_size=chunk_size,
            chunk_overlap=chunk_overlap,
            length_function=length_function,
            add_start_index=add_start_index,
            **options,
        )
        self._twins = Twins()
        self.config = config = self._maker.options.config
        super().__init__(
            config.max_chunk_size,
            config.overlap_size,
            length_function or len,
            keep_separator,
            add_start_index,
            strip_whitespace,
        )

    def split_text(self, text: str) -> list[str]:
        """Each chunk's context and text."""
        return [leaf.context + leaf.text for found in self._maker.split([Source(text)]) for leaf in found.leaves]

    def create_documents(self, texts: list[str], metadatas: list[dict[Any, Any]] | None = None) -> list[Document]:
        """The chunks of texts, each with its text's metadata, Chunkana's keys and an id."""
        pairs = zip(texts, metadatas or [{}] * len(texts), strict=True)
        return self._leaves(Source(text, metadata or {}) for text, metadata in pairs)

    def split_documents(self, documents: Iterable[Document]) -> list[Document]:
        """As `create_documents`. Consecutive pages of one source are cut as one text."""
        chunks = self._leaves(_sources(documents))
        if chunks and isinstance(documents, list) and len(documents) == 1:
            (document,) = documents
            if twin := self._twins.number(document, chunks[0]):
                return self._leaves([Source(document.page_content, document.metadata, document.id, traits=twin)])
        return chunks

    def split_with_parents(self, documents: Iterable[Document]) -> tuple[list[Document], list[Document]]:
        """The chunks of `split_documents`, and a document for every `parent_id` among them.

        A parent is a section, or a window of one, within `max_parent_size`. A chunk that has none is its own parent.
        """
        chunks: list[Document] = []
        parents: list[Document] = []
        for found in self._maker.split(_sources(documents), with_parents=True):
            chunks += map(_document, found.leaves)
            parents += map(_document, found.parents)
            parents += [_document(leaf) for leaf in found.leaves if leaf.parent_id == NO_ID]
        return chunks, parents

    @classmethod
    def from_tiktoken_encoder(
        cls,
        encoding_name: str = "gpt2",
        model_name: str | None = None,
        allowed_special: Literal["all"] | Set[str] | None = None,
        disallowed_special: Literal["all"] | Collection[str] = (),
        **kwargs: Any,
    ) -> Self:
        """Unlike the base class, by default it counts `<|endoftext|>` as text and gives a splitter that pickles."""
        if allowed_special or disallowed_special:
            return super().from_tiktoken_encoder(
                encoding_name, model_name, allowed_special, disallowed_special, **kwargs
            )
        return cls(tokenizer=model_name or encoding_name, **kwargs)

    @classmethod
    def from_huggingface_tokenizer(cls, tokenizer: Any, **kwargs: Any) -> Self:
        """Takes a tokenizer of `transformers` or of `tokenizers`, and allows for its special tokens."""
        backend = getattr(tokenizer, "backend_tokenizer", tokenizer)
        if hasattr(backend, "to_str"):
            return cls(length_function=HuggingFaceCounter(backend.to_str()), **kwargs)
        if not hasattr(tokenizer, "num_special_tokens_to_add"):
            raise ValueError(f"expected a Hugging Face tokenizer, not {type(tokenizer).__name__}; a name is tokenizer=")
        return cls(length_function=partial(_count_with_transformers, tokenizer), **kwargs)

    def _leaves(self, sources: Iterable[Source]) -> list[Document]:
        return [_document(leaf) for found in self._maker.split(sources) for leaf in found.leaves]


def _document(record: Record) -> Document:
    return _new_document({"id": record.id, "metadata": record.metadata, "page_content": record.context + record.text})


def _sources(documents: Iterable[Document]) -> Iterator[Source]:
    return (Source(document.page_content, document.metadata, document.id) for document in documents)


def _count_with_transformers(tokenizer: Any, text: str) -> int:
    return len(tokenizer.tokenize(text)) + int(tokenizer.num_special_tokens_to_add())
