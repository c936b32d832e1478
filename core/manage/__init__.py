"""Browsing and changing memory outside a chat."""
