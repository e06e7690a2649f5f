"""Telling which pin is meant, and opening its ADC."""

from .._numbers import is_integer
from .._viper import const
from .hardware import machine

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

_ADC_PINS = (26, 27, 28, 40, 41, 42, 43, 44, 45, 46, 47)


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


def pin_of_adc(source: object) -> "int | None":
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


def key_of(pin: int, channel: "int | None" = None) -> str:
    """Return the name of a pin, or of a Mux's channel on it, in the saved calibrations."""
    return str(pin) if channel is None else f"{pin}:{channel}"
