"""What Heedful learns from the user's corrections and choices."""
