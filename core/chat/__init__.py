"""Chats, their messages and the turn."""
