"""Work that is done in the background, or on request, with a model's help."""
