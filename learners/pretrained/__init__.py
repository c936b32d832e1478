"""The models that Heedful ships."""
