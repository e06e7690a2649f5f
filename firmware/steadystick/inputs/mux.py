"""An analog multiplexer, such as the 4051 or the 4067."""

import time
from typing import Any

from ..support.numbers import integer
from ..support.strict import Strict
from ..support.viper import micropython
from .hardware import machine
from .pins import open_adc, pin_number, pin_of_adc

_PINS_IN_A_REGISTER = 30


class Mux(Strict):
    """Its common pin goes to `pin`. `select` is its select pins, S0 first, which may be shared.

    `mux[n]` is a source for a `Stick`, an `Axis` or a `Knob`.
    """

    _shown = ("pin", "select")

    def __init__(self, pin: Any, select: tuple[Any, ...], *, settle_us: int = 10) -> None:
        self._adc, self.pin = open_adc(pin_of_adc(pin) or pin)
        self.settle_us = integer("settle_us", settle_us, 0, 1000)
        given = select if isinstance(select, (tuple, list)) else ()
        numbers = [pin_number(each) for each in given]
        self.select = [each for each in numbers if each is not None and each != self.pin]
        if not 1 <= len(set(self.select)) == len(numbers) <= 4:
            raise ValueError(
                f"select must be 1..4 different GPIOs, none of them {self.pin}, got {repr(select)}"
            )
        board = machine()
        self._pins = [board.Pin(number, board.Pin.OUT) for number in self.select]
        self._disable_irq, self._enable_irq = board.disable_irq, board.enable_irq
        self._is_made = True

    def __len__(self) -> int:
        return 1 << len(self.select)

    def __getitem__(self, channel: int) -> "MuxInput":
        return MuxInput(self, integer("a Mux's channel", channel, 0, len(self) - 1))

    def __iter__(self) -> Any:
        return (self[channel] for channel in range(len(self)))

    @micropython.native  # bytecode would let a soft timer in, to select another channel
    def read(self, channel: int) -> int:
        """Select, settle and read, with interrupts off. An interrupt may call this."""
        interrupts = self._disable_irq()
        try:
            for pin in self._pins:
                pin.value(channel & 1)
                channel >>= 1
            time.sleep_us(self.settle_us)
            return self._adc.read_u16()
        finally:
            self._enable_irq(interrupts)


class MuxInput:
    """One channel, with what registers.py needs to select it."""

    def __init__(self, mux: Mux, channel: int) -> None:
        self._mux, self._channel = mux, channel
        self.key, self.settle_us = f"{mux.pin}:{channel}", mux.settle_us
        self.adc_pin = mux.pin if max(mux.select) < _PINS_IN_A_REGISTER else None
        self.select_mask = sum(1 << pin for pin in mux.select)
        self.select_high = sum(1 << pin for bit, pin in enumerate(mux.select) if channel >> bit & 1)

    def read_u16(self) -> int:
        return self._mux.read(self._channel)

    def __repr__(self) -> str:
        return f"<channel {self._channel} of the Mux on GP{self._mux.pin}>"
