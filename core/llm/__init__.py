"""Chat models and their servers."""
