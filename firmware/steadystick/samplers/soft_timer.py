"""A timer whose ticks are soft callbacks, so that they may allocate, and wait for a bus.

A periodic one would fill the program's queue of callbacks during any long call. So each tick asks
for only the next.
"""

from ..inputs.hardware import clock
from ..support.viper import micropython, object, ptr32
from ..support.words import WRAP
from .timer import IDLE_US, TICK_US, WORKED_AT, Timer


class SoftTimer(Timer):
    def __init__(self) -> None:
        self._ticks_us = clock()
        self._callback = self._tick_once  # since taking a method allocates

    @micropython.viper  # bytecode would take a pending Ctrl-C away from the program
    def start(self) -> object:
        times = ptr32(self.times)
        if not self.jobs:
            return None
        elapsed_us = (int(self._ticks_us()) - times[WORKED_AT]) & WRAP
        tick_us = times[TICK_US]
        due_us = times[IDLE_US] if times[IDLE_US] > elapsed_us else elapsed_us + 1
        wait_us = (due_us + tick_us - 1) // tick_us * tick_us - elapsed_us
        timer = self.hardware
        timer.init(mode=timer.ONE_SHOT, period=wait_us, tick_hz=1_000_000, callback=self._callback)

    @micropython.viper
    def _tick_once(self, timer: object) -> object:
        try:
            self.tick(timer)
        finally:
            self.start()
