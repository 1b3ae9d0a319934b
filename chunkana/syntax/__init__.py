"""All that Chunkana knows about Markdown. The rest of the package sees only ranges and plain text."""
