"""A control's life: who samples it, and starting, stopping and failing."""

import os
from collections.abc import Callable
from typing import Any

from ._numbers import USUAL_RATE_HZ
from ._types import Sample
from ._words import WRAP, words
from .inputs.hardware import clock
from .sample.frame import PROGRAM
from .timer import (
    IS_RUNNING,
    LATE,
    MISSED,
    TIMER_WORDS,
    hand_back_ctrl_c,
    is_heap_locked,
    is_stack_full,
    scheduler,
    schedulers,
    soon,
)

# The words of `_counts` by which pacing.py times the program's own calls of update().
IS_PACED = TIMER_WORDS
LAST_CALL = TIMER_WORDS + 1
CALLS_OWED = TIMER_WORDS + 2  # the time since a sample was due, plus half a period
CALL_PERIOD_US = TIMER_WORDS + 3
MAY_SKIP = TIMER_WORDS + 4  # an early call does nothing
_COUNT_WORDS = TIMER_WORDS + 5

# Who samples.
NOBODY_YET = 0
EACH_READ = 1  # since no timer could be started
_AUTO_TIMER = 2  # which a read started
THE_PROGRAM = 3  # by start(), update() and stop()

_NO_TIMER_FREE = 12  # ENOMEM
_FRESH_US = 20_000  # a first sample covers this, so that even a debounce is done


class Control:
    """Anything that is sampled. There is one way to stop, whether by `stop()` or by an error.

    A subclass gives it `rate_hz`, `_sample(periods, caller)`, and `_rest()`, which puts the output
    at rest until the next sample. An interrupt may call those.
    """

    _rest: Callable[[], None]
    _sample: Sample
    _on_tick: Sample
    _is_hard: bool  # whether a hard timer is allowed, and once it has started, whether one is used
    _is_plain: bool  # it reads pins at the usual rate, so it needs no trial in guests.py
    _pipeline: Any = None  # a Button has none
    _paced: Any = None  # pacing.py's update(), once it is needed

    def __init__(self, keys: list[Any], rate_hz: int | None) -> None:
        # One that only a read has started makes way for a new one, so that it can be freed.
        for each in schedulers.values():
            for old in each.controls:
                for key in keys:
                    if old._sampler == _AUTO_TIMER and key in old._keys:
                        old._halt(NOBODY_YET)
                        old._rest()
        self.warnings: list[str] = []
        self._error: BaseException | None = None  # that stopped it, and has not been raised yet
        self._sampler = NOBODY_YET
        self._keys, self._ticks_us = keys, clock()
        self._counts = counts = words(_COUNT_WORDS)
        counts[CALL_PERIOD_US] = 1_000_000 // (rate_hz or USUAL_RATE_HZ)
        counts[CALLS_OWED], counts[LAST_CALL] = counts[CALL_PERIOD_US] // 2, self._ticks_us()
        counts[MAY_SKIP] = rate_hz is None

    def update(self) -> None:
        """Take a sample, and catch up with the time since the last.

        It ends the sampling that a read began. An interrupt may call it.
        """
        if not self._paced:
            soon(Control._expect_gaps, self)
        if self._paced:
            self._paced()
        elif not self.running:
            self._sample(1, PROGRAM)

    def start(self, *, hard: bool = True) -> None:
        """Sample in the background until `stop()`. With `hard=False`, from a soft timer."""
        self._raise_error()
        self._halt(THE_PROGRAM)
        self._is_hard = bool(hard)
        try:
            self._run(THE_PROGRAM)
        except BaseException:
            self.stop()
            raise

    def stop(self) -> None:
        """Stop sampling, and leave the output at rest. A `Knob` keeps its value.

        If an error has stopped it already, and has not been raised yet, this raises it.
        """
        self._halt(THE_PROGRAM)
        self._rest()
        self._raise_error()

    @property
    def running(self) -> bool:
        """Whether it is sampled in the background."""
        return self._counts[IS_RUNNING] != 0

    @property
    def late(self) -> int:
        """Samples since `start()` that were taken more than half a period late."""
        return self._counts[LATE] & WRAP

    @property
    def missed(self) -> int:
        """Samples since `start()` that were never taken."""
        return self._counts[MISSED]

    def _run(self, sampler: int) -> None:
        """Join a timer. It is a ValueError if a sample is too slow, and else an OSError."""
        counts, self._on_tick = self._counts, self._sample
        if self._is_plain and type(self).update is Control.update:
            if sampler == THE_PROGRAM:
                self._sample_afresh()
        else:
            from .guests import try_out

            try_out(self)
        counts[LATE] = counts[MISSED] = 0
        timer = scheduler(self._is_hard)
        if self._pipeline:
            self._pipeline.hurry = timer.hurry
        timer.run(timer.controls + [self])
        counts[IS_RUNNING], self._sampler = 1, sampler

    def _halt(self, sampler: int) -> None:
        counts, self._sampler = self._counts, sampler
        if counts[IS_RUNNING]:
            counts[LAST_CALL] = self._ticks_us()
        counts[IS_PACED] = counts[IS_RUNNING] = 0
        # An interrupt cannot make a new list, so there it stays listed, and the ticks skip it.
        for each in schedulers.values() if not is_heap_locked() else ():
            if self in each.controls:
                others = each.controls[:]
                others.remove(self)
                each.run(others)

    def _fail(self, error: BaseException | None) -> None:
        """End its sampling, unless this error from a tick costs only that sample."""
        if isinstance(error, KeyboardInterrupt) and hasattr(os, "dupterm_notify"):
            hand_back_ctrl_c(None)
            return
        if not is_stack_full(error):
            self._error, self._counts[IS_RUNNING] = error, 0
            self._rest()

    def _raise_error(self) -> None:
        """Raise the error that ended background sampling, once. Then a read may try again."""
        error = self._error
        if error:
            self._error = None
            self._halt(NOBODY_YET if self._sampler == _AUTO_TIMER else THE_PROGRAM)
            raise error

    def _expect_gaps(self) -> None:
        """Load what samples need if they may come at any time."""
        if not (self._paced or is_heap_locked()):
            from .pacing import pace

            pace(self)

    def _sample_afresh(self) -> None:
        self._counts[LAST_CALL] = self._ticks_us()
        self._sample(_FRESH_US // self._counts[CALL_PERIOD_US] + 1, PROGRAM)

    def _before_read(self) -> None:
        self._raise_error()
        if self._sampler <= EACH_READ:
            self._sample_afresh()
            soon(Control._start_for_reads, self)

    def _start_for_reads(self) -> None:
        if self._sampler == NOBODY_YET and not is_heap_locked():
            try:
                self._halt(NOBODY_YET)  # an interrupt may have left it listed
                scheduler(self._is_hard)  # first, so that no sample is tried in vain
                self._run(_AUTO_TIMER)
            except (OSError, RuntimeError, ValueError) as error:
                if isinstance(error, OSError) and error.errno != _NO_TIMER_FREE:  # the source's own
                    raise
                from .pacing import sample_at_each_read

                sample_at_each_read(self)

    def _warn(self, message: str) -> None:
        if message not in self.warnings:
            self.warnings.append(message)
            print("steadystick:", message)
