"""From a user's message to memories, questions and offers."""
