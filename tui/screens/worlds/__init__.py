"""The Worlds screen."""
