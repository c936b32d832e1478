"""Words and sentences, with no model."""
