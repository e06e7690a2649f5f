"""Giving back the memory of code that has done its work."""

import gc
import sys
from typing import Any


def forget(function: Any) -> None:
    """Unload the module that defines `function`. The next import loads it again.

    That frees nothing while any of its functions is held, so only import it inside a function.
    """
    if sys.implementation.name == "micropython":
        package, _, name = function.__globals__["__name__"].rpartition(".")
        delattr(sys.modules[package], name)
        del sys.modules[package + "." + name]


def tidy_heap() -> None:
    """Collect garbage, or the next objects split the heap, and a large buffer no longer fits."""
    if sys.implementation.name == "micropython":
        gc.collect()
