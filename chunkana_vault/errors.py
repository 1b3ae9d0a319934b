from chunkana import ChunkanaError


class VaultError(ChunkanaError):
    """The vault, a path in it or the embedding model can't be used."""


class IndexMismatchError(VaultError):
    """The index has another format, or is that of another model or vault."""

    def __init__(self, difference: str) -> None:
        super().__init__(f"{difference}; rebuild it with index(full=True), or `chunkana-vault index DIR --full`")
