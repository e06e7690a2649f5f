"""Telling which pin is meant, by anything but its plain number."""

from typing import Any

from .._numbers import is_integer
from .channel import open_adc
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


def identify(source: Any) -> tuple[Any, ...]:
    """Return what a `Channel` needs: what to read, its key, its ADC pin, and how to select it."""
    if not hasattr(source, "read_u16"):
        pin = pin_number(source)
        return open_adc(source if pin is None else pin), str(pin), pin, None
    pin = _pin_of_adc(source)
    if pin:
        open_adc(pin)  # which turns its pull-down off
        return source, str(pin), pin, None
    return (source,) + getattr(source, "mux_wiring", (None, None, None))
