"""Reading a text stream a piece at a time."""

from typing import Any

from chunkana._read.files import read_checked
from chunkana.config import StreamingConfig


class Windows:
    def __init__(self, stream: Any, name: str, config: StreamingConfig) -> None:
        self._stream = stream
        self._name = name
        self.buffer_size = config.buffer_size
        self.max_memory_mb: object = config.max_memory_mb  # as the user spelt it
        self.max_bytes = int(config.max_memory_mb * 2**20)
        self.has_ended = False
        self._held = ""

    def read(self, wanted: int) -> str:
        """A buffer's worth, or up to `wanted` characters if the memory limit allows."""
        more = self._read(max(self.buffer_size, min(wanted, self.max_bytes // 4)))
        text, self._held = self._held + more, ""
        self.has_ended = not more
        if more.endswith("\r"):  # a CRLF must not be torn
            text, self._held = text[:-1], "\r"
        return text

    def _read(self, size: int) -> str:
        return read_checked(self._stream.read, size, self._name, getattr(self._stream, "encoding", None))
