"""The tables and every query. Other packages get frozen dataclasses."""
