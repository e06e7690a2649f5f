"""Sampling on a timer, and keeping count when the timer falls behind."""

import time

from . import hardware
from ._viper import const, micropython, ptr32, words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from machine import Timer

_DUE = const(0)  # the ticks_us() of the next sample
_PERIOD = const(1)
_LATE = const(2)
_MISSED = const(3)
_WORDS = const(4)

_TICKS = const(0x3FFFFFFF)  # ticks and counts wrap here, so sums stay below 2^31


@micropython.viper
def _periods_due(state: ptr32, now: int) -> int:
    period = state[_PERIOD]
    overdue = (now - state[_DUE]) & _TICKS
    if overdue > _TICKS - period:  # early: a soft timer's backlog, which is already accounted for
        return 0
    missed = overdue // period
    state[_MISSED] = (state[_MISSED] + missed) & _TICKS
    if overdue > period >> 1:
        state[_LATE] = (state[_LATE] + 1) & _TICKS
    state[_DUE] = (state[_DUE] + (missed + 1) * period) & _TICKS
    return missed + 1


class Sampler:
    """Calls `update()` once a period, after `bridge(missed)` if any periods went by."""

    def __init__(self, rate_hz: int) -> None:
        self._rate_hz = rate_hz
        self._timer: Timer | None = None
        self._state = words(_WORDS)
        self._state[_PERIOD] = 1_000_000 // rate_hz
        self.error: BaseException | None = None

    def late(self) -> int:
        return self._state[_LATE]

    def missed(self) -> int:
        return self._state[_MISSED]

    def start(
        self, update: "Callable[[], None]", bridge: "Callable[[int], None]", hard: bool
    ) -> None:
        self._halt()
        timer = hardware.new_timer()
        self._check_time_for(update)
        state = self._state
        state[_LATE] = state[_MISSED] = 0
        self.error = None
        self._parts = (state, time.ticks_us, update, bridge)
        self._timer = timer  # a timer that nothing refers to stops at the next collection
        tick = self._tick
        state[_DUE] = (time.ticks_us() + state[_PERIOD]) & _TICKS  # type: ignore[operator]
        hardware.run_timer(timer, self._rate_hz, tick, hard)

    def stop(self) -> None:
        self._halt()
        error, self.error = self.error, None
        if error:
            raise error

    def _halt(self) -> None:
        if self._timer:
            self._timer.deinit()
            self._timer = None

    def _check_time_for(self, update: "Callable[[], None]") -> None:
        # A hard timer that cannot keep up would lock the user out of the board.
        for _ in range(3):
            began = time.ticks_us()
            update()
            cost_us = time.ticks_diff(time.ticks_us(), began)
            if 2 * cost_us <= self._state[_PERIOD]:
                return
        raise ValueError(
            f"rate_hz must be in 1..{500_000 // cost_us} for start(), "
            f"since a sample takes {cost_us} us, got {self._rate_hz}"
        )

    @micropython.native  # bytecode would take a pending Ctrl-C away from the main program
    def _tick(self, _timer: "Timer") -> None:
        if self.error:
            return
        state, ticks_us, update, bridge = self._parts
        try:
            periods = _periods_due(state, ticks_us())  # type: ignore[arg-type]
            if periods > 1:
                bridge(periods - 1)
            if periods:
                update()
        except BaseException as error:  # raised again wherever the program next reads
            self.error = error
