"""The product: the store, the rules of memory, the turn and the model providers."""

import os

# The matrices are small, and spare threads would spin against the chat model. This must come before numpy is loaded.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
