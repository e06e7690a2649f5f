"""Where each chip that we know has the registers that we use."""

import sys

from .hardware import machine

_PAD_BYTES = 4


class Chip:
    def __init__(self, adc: int, gpio_xor_offset: int, counter: int, first_pad: int) -> None:
        self.adc = adc
        self.gpio_xor_offset = gpio_xor_offset  # of GPIO_OUT_XOR, in the SIO block
        self.counter = counter  # TIMERAWL
        self.first_pad = first_pad  # GP0's


_RP2040 = Chip(adc=0x4004C000, gpio_xor_offset=0x1C, counter=0x40054028, first_pad=0x4001C004)
_RP2350 = Chip(adc=0x400A0000, gpio_xor_offset=0x28, counter=0x400B0028, first_pad=0x40038004)


def this_chip() -> Chip | None:
    name = getattr(sys.implementation, "_machine", "") if sys.platform == "rp2" else ""
    return _RP2040 if "RP2040" in name else _RP2350 if "RP2350" in name else None


def pad_address(pin: int) -> int:
    """Return where a GPIO's pulls are set, or 0 if that is not known."""
    chip = this_chip()
    if not chip and sys.implementation.name != "micropython" and hasattr(machine(), "mem32"):
        chip = _RP2040  # whose pads the pico fixture has
    return chip.first_pad + _PAD_BYTES * pin if chip else 0
