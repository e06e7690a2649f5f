"""One ADC pin, which can be read while its pad's own pull-up or pull-down is on."""

import time
from typing import TYPE_CHECKING, Any

from ..filters.tracker import READING
from ..support.viper import micropython, object, ptr32, uint

if TYPE_CHECKING:
    from ..support.steps import Step

UP, DOWN = 1, -1
_PULL_UP_BIT, _PULL_DOWN_BIT = 8, 4  # of a pad's register


class Probe:
    """Interrupts are off during each pull, so that nothing else can see it."""

    machine: Any
    pad: int  # the address of its register
    is_on_a_mux: bool
    reader: "Step"
    last: ptr32  # its latest reading, laid out as a frame is

    def read(self) -> int:
        self.reader.function(self.last, self.reader.argument)
        return self.last[READING]

    @micropython.viper  # bytecode would keep interrupts off for twice as long
    def read_pulled(self, way: int, pull_us: int, release_us: int, other: object) -> int:
        """Pull for `pull_us`, let go for `release_us` unless that is 0, and then read.

        Any `other` pin is read just before, and keeps that as its `last` reading.
        """
        pad = ptr32(uint(self.pad))
        idle = pad[0]
        convert, run = self.reader.function, self.reader.argument
        sleep_us = time.sleep_us
        interrupts = self.machine.disable_irq()
        try:
            if self.is_on_a_mux:  # turn it to this channel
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
            self.machine.enable_irq(interrupts)
        return ptr32(self.last)[READING]
