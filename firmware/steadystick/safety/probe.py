"""One ADC pin, which can be read while its pad's own pull-up or pull-down is on."""

import time

from ..filters.tracker import READING
from ..inputs.channel import Channel, reader
from ..inputs.hardware import machine, pad_address
from ..support.viper import micropython, object, ptr32, uint
from ..support.words import words

UP, DOWN = 1, -1
_PULL_UP_BIT, _PULL_DOWN_BIT = 8, 4  # of a pad's register


class Probe:
    """Interrupts are off during each pull, so that nothing else can see it."""

    def __init__(self, channel: Channel, reads: int) -> None:
        self._pad = pad_address(channel.adc_pin)
        self._is_on_a_mux = bool(channel.mux)
        self._reader = reader([Channel(channel.source, reads, 0)])
        self.last = words(READING + 1)  # laid out as a frame is, for the reader
        self._machine = machine()

    def read(self) -> int:
        convert, run, _ = self._reader
        convert(self.last, run)
        return self.last[READING]

    @micropython.viper  # bytecode would keep interrupts off for twice as long
    def read_pulled(self, way: int, pull_us: int, release_us: int, other: object) -> int:
        """Pull for `pull_us`, let go for `release_us` unless that is 0, and then read.

        Any `other` pin is read just before, and keeps that as its `last` reading.
        """
        pad = ptr32(uint(self._pad))
        idle = pad[0]
        convert, run, _ = self._reader
        sleep_us = time.sleep_us
        interrupts = self._machine.disable_irq()
        try:
            if self._is_on_a_mux:  # turn it to this channel
                convert(self.last, run)
            pad[0] = idle | (_PULL_UP_BIT if way == UP else _PULL_DOWN_BIT)
            sleep_us(pull_us)
            if release_us:
                pad[0] = idle
                sleep_us(release_us)
            if other:
                other.read()
            convert(self.last, run)
        finally:
            pad[0] = idle
            self._machine.enable_irq(interrupts)
        return ptr32(self.last)[READING]
