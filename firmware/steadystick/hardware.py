"""Pins, timers and the clock. No other module imports `machine`."""

import sys
import time

from ._checks import is_integer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from machine import Pin, Timer

_ADC_PINS = (26, 27, 28, 40, 41, 42, 43, 44, 45, 46, 47)
_ADC_REGISTERS = (("RP2040", 0x4004C000), ("RP2350", 0x400A0000))


def _machine() -> "Any":
    try:
        import machine
    except ImportError:
        machine = None  # type: ignore[assignment]
    if not hasattr(machine, "Pin"):
        raise RuntimeError(
            "pins and timers need a board: on a computer, "
            "pass objects with read_u16() and call update()"
        )
    return machine


def _no_adc(pin: object) -> ValueError:
    return ValueError(
        f"a source must be GPIO 26, 27 or 28 (40..47 on an RP2350B), the pins that have an ADC, "
        f"or an object with read_u16(), got {repr(pin)}"
    )


def adc_pin_number(pin: "Any") -> int:
    """Return the GPIO number of `pin`, a number or a Pin, if it has an ADC."""
    if is_integer(pin):
        if pin in _ADC_PINS:
            return int(pin)
    elif hasattr(pin, "init"):
        for number in _ADC_PINS:
            try:
                if _machine().Pin(number) == pin:
                    return number
            except ValueError:  # this chip has no more pins
                break
    raise _no_adc(pin)


def open_adc(number: int) -> "Any":
    machine = _machine()
    try:
        return machine.ADC(machine.Pin(number))  # ADC(number) could leave the pull-down on
    except ValueError:
        pass
    raise _no_adc(number)


def adc_registers() -> int:
    """Return the address of this chip's ADC, or 0 if it is not one that we know."""
    for chip, address in _ADC_REGISTERS:
        if sys.platform == "rp2" and chip in getattr(sys.implementation, "_machine", ""):
            return address
    return 0


def open_switch(pin: "Any") -> "Pin":
    """Open a switch to ground. A stand-in needs only a `value()` method."""
    if is_integer(pin):
        pin = _machine().Pin(pin)
    if not callable(getattr(pin, "value", None)):
        raise ValueError(f"button must be a GPIO number or have a value() method, got {repr(pin)}")
    if hasattr(pin, "PULL_UP"):
        pin.init(pin.IN, pin.PULL_UP)
    return pin


def new_timer() -> "Timer":
    return _machine().Timer(-1)


def run_timer(timer: "Timer", rate_hz: int, callback: "Callable[[Any], None]", hard: bool) -> None:
    if hard:
        try:
            timer.init(freq=rate_hz, callback=callback, hard=True)
            return
        except TypeError:  # before MicroPython 1.26, every timer is soft
            pass
    timer.init(freq=rate_hz, callback=callback)


def pause_ms(duration_ms: int) -> None:
    """Wait, on a board. Stand-in sources on CPython have no need of it."""
    if hasattr(time, "sleep_us"):
        time.sleep_us(1000 * duration_ms)
