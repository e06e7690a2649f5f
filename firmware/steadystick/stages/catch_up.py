"""Catching up: extra passes through the filter, when one would leave it behind.

A filter counts time in samples, and the default one believes a jump only when a second reading
agrees. After a gap, neither can wait for the next sample. So the filter gets a pass for each period
of the gap, and the last eight are on fresh readings. The default one needs only those, and at a low
rate it gets them even with no gap.

A tick has less time. It makes four extra passes at most, or one if it is busy, and reads afresh
only at a low rate.
A control loads this only if its samples may come at any time.
"""

from collections.abc import Callable
from typing import Any

from ..filters.tracker import READING
from ..inputs.hardware import clock
from ..samplers.job import BUSY_TICK, PROGRAM
from ..support.viper import address, micropython, object, ptr32, uint
from ..support.words import WRAP
from .frame import FINE_GAP_US, GAP_US, RAW, SLOW_US, USUAL_GAP_US, Y
from .pipeline import Pipeline
from .sums import COUNT, QUICK_BENDS, add_bends

FRESH_READINGS = 8
_PASSES_IN_A_TICK = 4
_MOST_PASSES = 4096  # the longest average
_BUDGET_US = 1000  # and a quarter of the gap, so that a slow source makes the next gap no longer


def catching_up(pipeline: Pipeline, is_source_slow: bool) -> Callable[..., object]:
    """Return the function that runs all passes but the last, and leaves that one's reading."""
    reader, smoother = pipeline.reader, pipeline.smoother
    steps = (reader.function, reader.argument, smoother.function, smoother.argument)
    is_adaptive, quick = not pipeline.reset_filters, pipeline.sums.kept[0][0]
    more: Any = (is_adaptive, is_source_slow, clock(), address(quick))

    @micropython.viper
    def catch_up(frame_at: object, caller: int) -> object:
        read, reader, smooth, smoother = steps
        is_adaptive, is_source_slow, ticks_us, quick_at = more
        frame = ptr32(uint(frame_at))
        is_low_rate = frame[USUAL_GAP_US] >= SLOW_US
        periods = frame[GAP_US] // frame[USUAL_GAP_US]
        left = periods - 1 if periods < _MOST_PASSES else _MOST_PASSES
        if is_adaptive and (is_low_rate or left > FRESH_READINGS):
            left = FRESH_READINGS
        if caller != PROGRAM:
            most = 1 if caller == BUSY_TICK else _PASSES_IN_A_TICK
            left = min(left, most)
        is_clear_of_bursts = frame[READING] == frame[RAW] and frame[Y + READING] == frame[Y + RAW]
        may_read = (caller == PROGRAM or is_low_rate) and is_clear_of_bursts
        if is_source_slow:
            may_read = False
        # Between sparse samples, only a run of fresh readings can show the noise.
        is_sparse = frame[GAP_US] > FINE_GAP_US

        began_us = int(ticks_us())
        while left and (int(ticks_us()) - began_us) & WRAP < _BUDGET_US + (frame[GAP_US] >> 2):
            smooth(frame_at, smoother)
            if may_read and left <= FRESH_READINGS:
                if is_sparse and ptr32(uint(quick_at))[COUNT] < QUICK_BENDS:
                    add_bends(frame_at, quick_at, 0)
                x = frame[READING]
                y = frame[Y + READING]
                read(frame_at, reader)
                # Some sources repeat a reading until they have a new one, which is no evidence.
                is_repeat = x == frame[READING] and y == frame[Y + READING]
                if is_repeat and is_adaptive and not is_sparse:
                    break
            left -= 1

    return catch_up
