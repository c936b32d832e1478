"""Coding agents: reading their sessions, and giving them memory."""
