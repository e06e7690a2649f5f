"""The chip and its timers. No other module imports `machine`."""

import gc
import io
import os
import sys
import time

from .._viper import const, micropython

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from machine import Timer

# Each chip's ADC, the offset of GPIO_OUT_XOR in its SIO block, its TIMERAWL, and GP0's pad.
_CHIPS = {
    "RP2040": (0x4004C000, 0x1C, 0x40054028, 0x4001C004),
    "RP2350": (0x400A0000, 0x28, 0x400B0028, 0x40038004),
}
_CTRL_C = io.BytesIO(b"\x03")
_os: "Any" = os


def machine() -> "Any":
    try:
        module = __import__("machine")
    except ImportError:
        module = None
    if not hasattr(module, "Pin"):
        raise RuntimeError(
            "pins and timers need a board: on a computer, use pytest's pico fixture, "
            "or pass objects with read_u16() and call update()"
        )
    return module


def chip() -> "tuple[int, int, int, int] | None":
    """Return this chip's row of _CHIPS, if its registers are ones that we know."""
    for name, row in _CHIPS.items():
        if sys.platform == "rp2" and name in getattr(sys.implementation, "_machine", ""):
            return row
    return None


def pad(pin: int) -> int:
    """Return the address of the register that has a pin's pulls, or 0 if it is not known."""
    row = chip()
    if sys.implementation.name != "micropython" and hasattr(machine(), "mem32"):
        row = row or _CHIPS["RP2040"]  # the pico fixture
    return row[3] + 4 * pin if row else 0


def clock() -> "Callable[[], Any]":
    """Return `ticks_us`, or where there is none, a clock that stays at 0."""
    return getattr(time, "ticks_us", int)


def tidy_heap() -> None:
    """Collect garbage, or else what is loaded next lands among it, and fragments the heap."""
    if chip():
        gc.collect()


def microsecond_counter() -> int:
    row = chip()
    return row[2] if row else 0


def run_timer(timer: "Timer", rate_hz: int, callback: "Callable[[Any], None]", hard: bool) -> bool:
    """Start `timer`, and return whether it is a hard one."""
    if hard:
        try:
            timer.init(freq=rate_hz, callback=callback, hard=True)
            return True
        except TypeError:  # before MicroPython 1.26, every timer is soft
            pass
    timer.init(freq=rate_hz, callback=callback)
    return False


@micropython.native
def is_stack_full(error: BaseException) -> bool:
    """Tell whether `error` came of a timer finding the program deep in their shared stack."""
    return (
        isinstance(error, RuntimeError) and bool(error.args) and "recursion" in str(error.args[0])
    )


@micropython.native
def pass_on_ctrl_c() -> bool:
    """Hand a Ctrl-C that a callback caught to the program. An interrupt may call this.

    MicroPython has no call for it, so the key is typed again, on a terminal of our own.
    No bytecode may run between this and the callback's end, or that would take it instead.
    """
    if not hasattr(_os, "dupterm_notify"):
        return False
    _CTRL_C.seek(0)
    terminal = _os.dupterm(_CTRL_C)
    _os.dupterm_notify(None)
    _os.dupterm(terminal)
    return True
