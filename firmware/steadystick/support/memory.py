"""Giving back the memory of code that has done its work."""

import gc
import sys


def forget(*bundles: str) -> None:
    """Unload these bundles of the build's, which only a board has. An import loads one again.

    Each function keeps its module alive, so the files that a default stick keeps import them only
    inside a function.
    """
    if sys.implementation.name == "micropython":
        for name in bundles:
            sys.modules.pop("steadystick." + name, None)
            sys.modules["steadystick"].__dict__.pop(name, None)
        gc.collect()  # or the next objects split the heap, and a large buffer no longer fits
