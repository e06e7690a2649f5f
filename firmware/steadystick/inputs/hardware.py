"""The chip. No other module imports `machine`."""

import gc
import sys
import time
from collections.abc import Callable
from typing import Any

from ..messages import NO_BOARD
from ..support.numbers import message

# Each chip's ADC, the offset of GPIO_OUT_XOR in its SIO block, its TIMERAWL, and GP0's pad.
_CHIPS = (
    ("RP2040", (0x4004C000, 0x1C, 0x40054028, 0x4001C004)),
    ("RP2350", (0x400A0000, 0x28, 0x400B0028, 0x40038004)),
)


def machine() -> Any:
    try:
        module = __import__("machine")
    except ImportError:
        module = None
    if not hasattr(module, "Pin"):
        raise RuntimeError(message(NO_BOARD))
    return module


def chip() -> tuple[int, int, int, int] | None:
    """Return this chip's addresses, if its registers are ones that we know."""
    for name, row in _CHIPS:
        if sys.platform == "rp2" and name in getattr(sys.implementation, "_machine", ""):
            return row
    return None


def pad_address(pin: int) -> int:
    """Return where a GPIO's pulls are set, or 0 if that is not known."""
    addresses = chip()
    if not addresses and sys.implementation.name != "micropython" and hasattr(machine(), "mem32"):
        addresses = _CHIPS[0][1]  # the pico fixture has an RP2040's pads
    return addresses[3] + 4 * pin if addresses else 0


def tidy_heap() -> None:
    """Collect garbage, or the next objects split the heap, and a large buffer no longer fits."""
    if chip():
        gc.collect()


def has_clock() -> bool:
    """A computer has none, but for the pico fixture's."""
    return hasattr(time, "ticks_us")


def clock() -> Callable[[], Any]:
    return time.ticks_us if has_clock() else lambda: 0
