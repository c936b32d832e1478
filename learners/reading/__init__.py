"""Reads a conversation with the fine-tuned models."""
