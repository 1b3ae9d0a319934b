from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence, Set
from functools import partial
from typing import Any, Literal, Self

from langchain_core.documents import Document
from langchain_text_splitters import TextSplitter

from chunkana import ChunkConfig
from chunkana.records import (
    DEFAULT_FRONT_MATTER_KEYS,
    DEFAULT_KEYS,
    HuggingFaceCounter,
    Ids,
    Record,
    RecordMaker,
    Records,
    adapter_config,
    document_identity,
    is_own_record,
    rebase,
)

Source = tuple[str, Mapping[str, Any], str | None]  # text, metadata, id


class ChunkanaTextSplitter(TextSplitter):
    """Splits Markdown at its structure, within a hard limit. docs/langchain.md has the options and recipes.

    `chunk_overlap` is metadata (`previous_content`, `next_content`) unless `embed_overlap` is set.
    Any other keyword is a `ChunkConfig` field.
    """

    def __init__(
        self,
        chunk_size: int | None = None,
        chunk_overlap: int | None = None,
        length_function: Callable[[str], int] | None = None,
        *,
        tokenizer: str | None = None,
        config: ChunkConfig | None = None,
        add_context: bool = False,
        clean_text: bool = False,
        embed_overlap: bool = False,
        max_parent_size: int | None = None,
        metadata_keys: Sequence[str] | None = None,
        front_matter_keys: Sequence[str] = DEFAULT_FRONT_MATTER_KEYS,
        add_start_index: bool = False,
        **options: Any,
    ) -> None:
        self.config = adapter_config(
            config,
            chunk_size=chunk_size,
            chunk_overlap=chunk_overlap,
            length_function=length_function,
            tokenizer=tokenizer,
            **options,
        )
        super().__init__(self.config.max_chunk_size, self.config.overlap_size)
        if add_start_index and metadata_keys is not None:
            metadata_keys = [*metadata_keys, "start_index"]
        self._maker = RecordMaker(
            self.config,
            add_context=add_context,
            clean_text=clean_text,
            embed_overlap=embed_overlap,
            max_parent_size=max_parent_size,
            metadata_keys=metadata_keys,
            front_matter_keys=front_matter_keys,
        )

    def split_text(self, text: str) -> list[str]:
        return [record.context + record.text for found, _ in self._split([(text, {}, None)]) for record in found.leaves]

    def create_documents(self, texts: list[str], metadatas: list[dict[Any, Any]] | None = None) -> list[Document]:
        return self._leaves(
            (text, metadata, None) for text, metadata in zip(texts, metadatas or [{}] * len(texts), strict=True)
        )

    def split_documents(self, documents: Iterable[Document]) -> list[Document]:
        return self._leaves(_sources(documents))

    def split_with_parents(self, documents: Iterable[Document]) -> tuple[list[Document], list[Document]]:
        """The chunks of `split_documents`, and a document for every `parent_id` among them.

        A parent is a whole section within `max_parent_size`. A chunk that has none is its own parent.
        """
        chunks, parents = [], []
        for found, inherited in self._split(_sources(documents), with_sections=True):
            chunks += [self._document(leaf, inherited) for leaf in found.leaves]
            orphans = [leaf for leaf in found.leaves if leaf.metadata["parent_id"] == leaf.id]
            parents += [self._document(record, inherited) for record in (*found.sections, *orphans)]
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
        return [self._document(leaf, inherited) for found, inherited in self._split(sources) for leaf in found.leaves]

    def _split(
        self, sources: Iterable[Source], with_sections: bool = False
    ) -> Iterator[tuple[Records, Mapping[str, Any]]]:
        ids = Ids()
        for text, metadata, document_id in sources:
            inherited = {**self._maker.front_matter(text), **metadata}
            new_id = ids.for_document(document_identity(text, metadata, document_id))
            found = self._maker.records(text, new_id, title=inherited.get("title"), with_sections=with_sections)
            if is_own_record(metadata, document_id):  # a parent, as ParentDocumentRetriever passes it
                rebase(found, text, metadata)
                inherited = {
                    key: value for key, value in inherited.items() if key not in (*DEFAULT_KEYS, *self._maker.keys)
                }
            yield found, inherited

    def _document(self, record: Record, inherited: Mapping[str, Any]) -> Document:
        return Document(
            record.context + record.text, id=record.id, metadata=self._maker.flat_metadata(record, inherited)
        )


def _sources(documents: Iterable[Document]) -> Iterator[Source]:
    return ((document.page_content, document.metadata, document.id) for document in documents)


def _count_with_transformers(tokenizer: Any, text: str) -> int:
    return len(tokenizer.tokenize(text)) + int(tokenizer.num_special_tokens_to_add())
