"""Getting text and sizes: files, windows over a stream, and tokenizers."""
