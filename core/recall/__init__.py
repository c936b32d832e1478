"""Finding memories and passages."""
