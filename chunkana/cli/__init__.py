"""The `chunkana` command."""

from chunkana.cli.arguments import main

__all__ = ["main"]
