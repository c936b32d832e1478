"""What a memory's words mean: its dates, its style, and how it meets other memories."""
