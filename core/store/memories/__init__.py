"""Memories in the store: one reader, one writer."""
