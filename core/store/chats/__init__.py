"""Chats in the store, with their messages and notes."""
