"""Blocks to what holds for a whole document: its headings and its counts."""
