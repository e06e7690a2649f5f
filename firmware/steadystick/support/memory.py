"""Giving back the memory of code that has done its work."""

import gc
import sys

# A module is its type, its dict, and tables of names and constants, as the .mpy format fixes.
_TABLES_AT, _TABLES_BYTES = 8, 8


def forget(*bundles: str) -> None:
    """Unload these passing bundles of the build's, which only a board has.

    None of their functions may run after this, so import one only inside a function.
    """
    if sys.platform != "rp2":
        return
    from uctypes import bytearray_at

    for name in bundles:
        module = sys.modules.pop("steadystick." + name, None)
        if module:
            delattr(sys.modules["steadystick"], name)
            # The collector takes any number that looks like an address for one. Such a number
            # often hits one of a module's functions, so leave those nothing to keep alive.
            module.__dict__.clear()
            bytearray_at(id(module) + _TABLES_AT, _TABLES_BYTES)[:] = bytes(_TABLES_BYTES)
    gc.collect()  # or the next objects split the heap, and a large buffer no longer fits
