"""The SQLite file: its tables and migrations."""
