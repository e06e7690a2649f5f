"""Telling which pin a number, a Pin or an ADC means, and opening it."""

import sys
from typing import Any

from ..support.numbers import is_integer
from .hardware import machine

_MOST_PINS = 48
_RADIO_PIN = 29
FIRST_ADC_PIN, FIRST_RP2350B_ADC_PIN = 26, 40


def pin_number(pin: Any) -> int | None:
    """Return the GPIO number of a number or a Pin, or None for anything else."""
    if is_integer(pin):
        return int(pin)
    if hasattr(pin, "init"):
        try:
            for number in range(_MOST_PINS):
                if machine().Pin(number) == pin:
                    return number
        except ValueError:  # this chip has no more pins
            pass
    return None


def pin_of_adc(source: object) -> int | None:
    """Return the GPIO that one of `machine`'s own ADC objects reads, or None for anything else."""
    text = repr(source) if type(source).__name__ == "ADC" else ""
    if not text.startswith("<ADC channel="):  # it has no other way to tell
        return None
    channel = int(text.split("=")[1][:-1])
    try:
        machine().Pin(FIRST_RP2350B_ADC_PIN)
    except ValueError:
        return FIRST_ADC_PIN + channel if channel < 4 else None
    return FIRST_RP2350B_ADC_PIN + channel if channel < 8 else None


def _has_a_radio() -> bool:
    """A W's radio has pins of its own, and takes its clock from GP29."""
    is_named_w = " W " in getattr(sys.implementation, "_machine", "")
    return is_named_w or hasattr(getattr(machine().Pin, "board", None), "WL_GPIO0")


def open_adc(source: object) -> tuple[Any, int]:
    """Return the ADC of a number or a Pin, and its GPIO."""
    pin = pin_number(source)
    if pin == _RADIO_PIN and _has_a_radio():
        raise ValueError(
            "GP29 is not free on this board, whose radio uses it: use GP26, GP27 or GP28"
        )
    try:
        if pin is not None:
            return machine().ADC(machine().Pin(pin)), pin  # ADC(pin) could leave the pull-down on
    except ValueError:
        pass
    raise ValueError(
        "a source must be a pin that has an ADC, which is GPIO 26, 27 or 28 (or 29 where it is "
        f"free, or 40..47 on an RP2350B), a function, or an object with read_u16(), "
        f"got {repr(source)}"
    )


def open_switch(source: Any, pull_up: bool = True) -> Any:
    """Return what has the `value()` of a number, a Pin or any such object. A pin gets its pull."""
    pin = machine().Pin(source) if is_integer(source) else source
    if not callable(getattr(pin, "value", None)):
        raise ValueError(f"button must be a GPIO number or have a value() method, got {repr(pin)}")
    if hasattr(pin, "PULL_UP"):
        pin.init(pin.IN, pin.PULL_UP if pull_up else pin.PULL_DOWN)
    return pin
