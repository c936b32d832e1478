"""The river models that learn from one user."""
