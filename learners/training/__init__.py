"""Builds the shipped weights from the starter examples."""
