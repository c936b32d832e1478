"""The turn, and all else that happens in an open chat."""
