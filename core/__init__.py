"""The product: the store, the rules of memory, the turn and the model providers."""
