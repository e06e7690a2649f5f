"""A program's own calls of `update()`, which may come at any time.

The clock says how many periods each call covers. Times are in µs, and wrap at 2^30.
"""

from typing import Any

from ._viper import address, micropython, object, ptr32, uint
from ._words import WRAP
from .control import (
    CALL_PERIOD_US,
    CALLS_OWED,
    EACH_READ,
    IS_PACED,
    LAST_CALL,
    MAY_SKIP,
    THE_PROGRAM,
    Control,
)
from .sample.frame import PROGRAM, TICK
from .timer import IS_RUNNING, soon

_BY_THE_TIMER = 2  # in IS_PACED: the program has called start() too, so a call is one period


def _take_over(control: Any) -> None:
    """Let the program's own calls of `update()` sample it, unless it has called `start()`."""
    control._raise_error()
    if control._sampler != THE_PROGRAM:
        control._halt(THE_PROGRAM)
    control._counts[IS_PACED] = _BY_THE_TIMER if control.running else 1


def pace(control: Any) -> None:
    """Give a control its `update()`."""
    pipeline = control._pipeline
    if pipeline:
        from .sample.catch_up import build

        build(pipeline, control._settings)
        judge = type(pipeline).look  # which is too slow for an interrupt that calls update()
        pipeline.look = lambda: soon(judge, pipeline)
    parts = (address(control._counts), control._sample, control._ticks_us, _take_over, control)

    @micropython.viper
    def update() -> object:
        counts_at, sample, ticks_us, take_over, control = parts
        counts = ptr32(uint(counts_at))
        may_skip = counts[MAY_SKIP] & counts[IS_PACED]  # the first call is never early
        if counts[IS_PACED] != 1 and counts[IS_PACED] * counts[IS_RUNNING] != _BY_THE_TIMER:
            take_over(control)
        periods = 1
        if counts[IS_PACED] == 1:
            now = int(ticks_us())
            period = counts[CALL_PERIOD_US]
            # With no clock, or one that has not moved, each call is one period.
            owed = counts[CALLS_OWED] + (((now - counts[LAST_CALL]) & WRAP) or period)
            counts[LAST_CALL] = now
            if owed < period:
                if may_skip:
                    counts[CALLS_OWED] = owed
                    return None
                owed = period + (period >> 1)
            if owed >= period + period:
                periods = owed // period
            counts[CALLS_OWED] = owed - periods * period
        try:  # if it is not paced, a timer runs it, perhaps through a subclass's update()
            sample(periods, PROGRAM if counts[IS_PACED] == 1 else TICK)
            periods = 0
        finally:
            if periods:
                control._rest()

    control._paced = update
    if type(control).update is Control.update:  # so no method need come between
        control.update = update


def sample_at_each_read(control: Any) -> None:
    """With no timer, a read is paced as a call of `update()` is."""

    def sample() -> None:
        control._counts[IS_PACED] = 1
        try:
            control._paced()
        finally:
            control._counts[IS_PACED] = 0

    control._expect_gaps()
    control._halt(EACH_READ)
    if control._ticks_us is not int:  # which stands in where there is no clock
        control._sample_afresh = sample
