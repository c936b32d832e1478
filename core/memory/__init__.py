"""Memories: one writer, one reader, and the views of them."""
