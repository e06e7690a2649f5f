"""Telling which pin is meant, by anything but its plain number."""

import sys
from typing import Any

from ..messages import NO_ADC
from ..support.numbers import is_integer, message
from .channel import RADIO_PIN, open_adc
from .hardware import machine

_MOST_PINS = 48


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


def _pin_of_adc(source: object) -> int | None:
    """Return the GPIO that one of `machine`'s own ADC objects reads, or None for anything else."""
    text = repr(source) if type(source).__name__ == "ADC" else ""
    if not text.startswith("<ADC channel="):  # it has no other way to tell
        return None
    channel = int(text[13:-1])
    try:
        machine().Pin(40)
    except ValueError:
        return 26 + channel if channel < 3 else None
    return 40 + channel if channel < 8 else None  # an RP2350B


def _has_a_radio() -> bool:
    """A W's radio has pins of its own, and takes its clock from GP29."""
    is_named_w = " W " in getattr(sys.implementation, "_machine", "")
    return is_named_w or hasattr(getattr(machine().Pin, "board", None), "WL_GPIO0")


def identify(source: Any) -> tuple[Any, ...]:
    """Return what a `Channel` needs: what to read, its key, its ADC pin, and how to select it."""
    if not hasattr(source, "read_u16"):
        pin = pin_number(source)
        if pin is None:
            raise ValueError(message(NO_ADC, source))
        if pin == RADIO_PIN and _has_a_radio():
            raise ValueError(
                "GP29 is not free on this board, whose radio uses it: use GP26, GP27 or GP28"
            )
        return open_adc(pin), str(pin), pin, None
    pin = _pin_of_adc(source)
    if pin:
        open_adc(pin)  # which turns its pull-down off
        return source, str(pin), pin, None
    return (source,) + getattr(source, "mux_wiring", (None, None, None))
