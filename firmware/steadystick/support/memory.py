"""Giving back the memory of code that has done its work."""

import gc
import sys


def forget(*bundles: str) -> None:
    """Unload these passing bundles of the build's, which only a board has.

    None of their functions works after this, so import one only inside a function.
    """
    if sys.implementation.name == "micropython":
        for name in bundles:
            if "steadystick." + name in sys.modules:
                # Emptying it means that a stale pointer to one part cannot keep all the rest.
                sys.modules.pop("steadystick." + name).__dict__.clear()
                delattr(sys.modules["steadystick"], name)
        gc.collect()  # or the next objects split the heap, and a large buffer no longer fits
