"""Text to blocks. This is the only package that knows Markdown."""
