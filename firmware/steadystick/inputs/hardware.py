"""Pins, timers and the clock. No other module imports `machine`."""

import io
import os
import sys
import time

from .._numbers import is_integer
from .._viper import micropython

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

    from machine import Pin, Timer

_ADC_PINS = (26, 27, 28, 40, 41, 42, 43, 44, 45, 46, 47)
# Each chip's ADC, the offset of GPIO_OUT_XOR in its SIO block, and its TIMERAWL.
_CHIPS = (("RP2040", 0x4004C000, 0x1C, 0x40054028), ("RP2350", 0x400A0000, 0x28, 0x400B0028))
_CTRL_C = io.BytesIO(b"\x03")
_os: "Any" = os
_time: "Any" = time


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


def pin_number(pin: "Any") -> "int | None":
    """Return the GPIO number of a number or a Pin, or None for anything else."""
    if is_integer(pin):
        return int(pin)
    if hasattr(pin, "init"):
        try:
            for number in range(48):
                if machine().Pin(number) == pin:
                    return number
        except ValueError:  # this chip has no more pins
            pass
    return None


def _no_adc(pin: object) -> ValueError:
    return ValueError(
        f"a source must be GPIO 26, 27 or 28 (40..47 on an RP2350B), the pins that have an ADC, "
        f"or an object with read_u16(), got {repr(pin)}"
    )


def adc_pin_number(pin: "Any") -> int:
    """Return the GPIO number of `pin`, a number or a Pin, if it has an ADC."""
    number = pin_number(pin)
    if number is None or number not in _ADC_PINS:
        raise _no_adc(pin)
    return number


def open_adc(number: int) -> "Any":
    try:
        return machine().ADC(machine().Pin(number))  # ADC(number) could leave the pull-down on
    except ValueError:
        pass
    raise _no_adc(number)


def chip() -> "tuple[str, int, int, int] | None":
    """Return this chip's row of _CHIPS, if its registers are ones that we know."""
    for row in _CHIPS:
        if sys.platform == "rp2" and row[0] in getattr(sys.implementation, "_machine", ""):
            return row
    return None


def microsecond_counter() -> int:
    row = chip()
    return row[3] if row else 0


def open_switch(pin: "Any") -> "Pin":
    """Open a switch to ground. A stand-in needs only a `value()` method."""
    if is_integer(pin):
        pin = machine().Pin(pin)
    if not callable(getattr(pin, "value", None)):
        raise ValueError(f"button must be a GPIO number or have a value() method, got {repr(pin)}")
    if hasattr(pin, "PULL_UP"):
        pin.init(pin.IN, pin.PULL_UP)
    return pin


def new_timer() -> "Timer":
    return machine().Timer(-1)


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


def beats(count: int) -> "Iterator[int]":
    """Yield the time in ms, once a ms for `count` ms. Slow work gets fewer beats, not more time.

    On CPython, stand-in sources need no waiting.
    """
    on_board = hasattr(time, "sleep_us")
    began = _time.ticks_us() if on_board else _time.monotonic()
    for beat in range(count):
        if on_board:
            elapsed_us = _time.ticks_diff(_time.ticks_us(), began)
            _time.sleep_us(max(1000 * beat - elapsed_us, 0))
        else:
            elapsed_us = int(1e6 * (_time.monotonic() - began))
        if elapsed_us >= 1000 * count:
            return
        yield max(beat, elapsed_us // 1000)


def pause_ms(duration_ms: int) -> None:
    """Wait, on a board. Stand-in sources on CPython have no need of it."""
    if hasattr(time, "sleep_us"):
        time.sleep_us(1000 * duration_ms)
