"""Blocks and an outline to cuts. This package knows ranges, not syntax."""
