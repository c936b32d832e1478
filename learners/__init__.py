"""The encoder and the small models built on it. No database and no user interface."""
