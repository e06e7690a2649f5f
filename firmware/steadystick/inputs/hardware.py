"""The board's `machine`, its clock and its disk. No other module imports `machine`."""

import sys
import time
from collections.abc import Callable
from typing import Any

SAVED_PATH = "/steadystick.json" if sys.platform == "rp2" else "steadystick.json"


def machine() -> Any:
    try:
        module = __import__("machine")
    except ImportError:
        module = None
    if not hasattr(module, "Pin"):
        raise RuntimeError(
            "pins and timers need a board, or pytest's pico fixture: "
            "without one, give objects that have read_u16(), and call update()"
        )
    return module


def has_clock() -> bool:
    """A computer has none, but for the pico fixture's."""
    return hasattr(time, "ticks_us")


def clock() -> Callable[[], Any]:
    """Return `ticks_us`, or where there is none, a clock that stays at 0."""
    return time.ticks_us if has_clock() else lambda: 0
