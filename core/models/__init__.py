"""Chat models: talking to them and setting them up."""
