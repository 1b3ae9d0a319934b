"""A vault as tools for an assistant, over the Model Context Protocol."""

from typing import Any

from chunkana import ChunkanaError
from chunkana.errors import require
from chunkana_vault.vault import Hit, Mode, Vault


def serve(vault: Vault) -> None:
    """Run over standard input and output until the client leaves. The model is loaded once."""
    server = require("mcp.server", "vault").MCPServer(
        "chunkana-vault", instructions="Search and read the user's notes."
    )
    tool_error = require("mcp.server.mcpserver.exceptions", "vault").ToolError
    read_only = {"readOnlyHint": True, "openWorldHint": False}

    def answer(call: Any, *arguments: Any, updates: bool = True, **options: Any) -> Any:
        try:
            if updates:
                vault.index()
            return call(*arguments, **options)
        except (ChunkanaError, ValueError) as error:
            raise tool_error(str(error)) from error

    def search(
        query: str, n_results: int = 5, mode: Mode = "hybrid", folder: str | None = None, tags: list[str] | None = None
    ) -> list[Hit]:
        """Find the sections of notes that best match a query. Quoted words match as a phrase."""
        hits: list[Hit] = answer(vault.search, query, n_results, mode=mode, folder=folder, tags=tags)
        return hits

    def passages(
        query: str, budget: int = 4000, folder: str | None = None, tags: list[str] | None = None
    ) -> list[dict[str, Any]]:
        """The parts of the notes that answer a question, within a budget of characters, with sources and lines."""
        found = answer(vault.passages, query, budget, folder=folder, tags=tags)
        return [{"text": passage.text, **passage.metadata} for passage in found]

    def read_note(source: str) -> str:
        """A whole note, by the `source` that a search gave."""
        return str(answer(vault.read_note, source, updates=False))

    for tool in (search, passages, read_note):
        server.tool(annotations=read_only)(tool)
    server.run("stdio")
