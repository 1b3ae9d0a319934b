"""Cuts to chunks: lines, metadata, overlap and the section tree."""
