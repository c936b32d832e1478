"""Keeps the garbage collector from walking, again and again, what libraries made when they were loaded."""

import gc
import sys

_modules = 0


def settle() -> None:
    """Call it between pieces of work. With numpy and river loaded, one full collection is a pause of 100 ms."""
    global _modules
    if len(sys.modules) > _modules + 10:
        _modules = len(sys.modules)
        gc.freeze()
