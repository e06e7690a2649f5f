"""The board's `machine` and its clock. No other module imports `machine`."""

import time
from collections.abc import Callable
from typing import Any


def machine() -> Any:
    try:
        module = __import__("machine")
    except ImportError:
        module = None
    if not hasattr(module, "Pin"):
        raise RuntimeError("pins and timers need a board, or pytest's pico fixture")
    return module


def has_clock() -> bool:
    """A computer has none, but for the pico fixture's."""
    return hasattr(time, "ticks_us")


def clock() -> Callable[[], Any]:
    """Return `ticks_us`, or where there is none, a clock that stays at 0."""
    return time.ticks_us if has_clock() else lambda: 0
