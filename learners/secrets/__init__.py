"""The part of the secret guard that is trained."""
