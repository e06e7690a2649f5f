"""A timer, whose ticks sample any number of jobs, each at its own rate.

    a job that moves    │ │ │ │ │ │ │ │ │ │ │ │ │    a sample at each tick
    one that naps       │       │       │       │    one for each nap, and the other ticks are idle

Work runs up a debt of 4/3 of its time, and passing time pays that off. A tick that finds too much
debt does nothing, so ticks take at most three quarters of the processor, whatever happens.

Times are in µs, and wrap at 2^30, so sums stay below 2^31.
"""

from collections.abc import Callable
from typing import Any

from ..support.viper import micropython, object, ptr32, uint
from ..support.words import WRAP
from .interrupts import TOO_DEEP_TO_TICK
from .job import (
    A_NAP,
    A_TIMER,
    ASKS,
    BUSY_TICK,
    HAS_CHORES,
    LATE,
    MISSED,
    NAP_US,
    NAPPING_TICK,
    OWED_US,
    PERIOD_US,
    SAMPLED_AT,
    SAMPLER,
    STRIDE_US,
    TICK,
    Job,
)

# A timer's words.
TICK_US = 0  # from one tick to the next
WORKED_AT = 1  # when the last tick that did any work was due
IDLE_US = 2  # from then until the next sample is due
_DEBT = 3
_DEBT_AT = 4
_IS_SHEDDING = 5  # a tick has been skipped for debt, since the last that worked
STARVED_SAMPLES = 6  # which shedding made late by a whole nap, or by a period if it has none
TIMER_WORDS = 7

_MOST_DEBT_US = 2000
MOST_STARVED_SAMPLES = 40
_LONGEST_US = 1 << 28


def new_tick(plan: list[Any]) -> Callable[[Any], object]:
    """Return the timer's callback. The last item of its `plan` can be replaced in one store."""

    @micropython.viper  # bytecode would take a pending Ctrl-C away from the program
    def tick(_timer: object) -> object:
        times_at, ticks_us, stack_use, link = plan
        times = ptr32(uint(times_at))
        now = int(ticks_us())
        elapsed_us = (now - times[WORKED_AT]) & WRAP
        if elapsed_us < times[IDLE_US] or int(stack_use()) > TOO_DEEP_TO_TICK:
            return None

        debt = times[_DEBT] - ((now - times[_DEBT_AT]) & WRAP)
        times[_DEBT] = debt = max(debt, 0)
        times[_DEBT_AT] = now
        if debt > _MOST_DEBT_US:
            times[_IS_SHEDDING] = 1
            return None

        late_us = elapsed_us % times[TICK_US]
        times[WORKED_AT] = (now - late_us) & WRAP
        times[IDLE_US] = _LONGEST_US
        while link:
            words_at, sample, link = link
            words = ptr32(uint(words_at))
            if not words[SAMPLER] & A_TIMER:  # an interrupt has stopped it
                continue
            owed_us = words[OWED_US] + elapsed_us - late_us
            stride_us = words[STRIDE_US]
            if owed_us >= stride_us:
                periods = owed_us // words[PERIOD_US]
                gap_us = periods * words[PERIOD_US]
                owed_us -= gap_us
                if 2 * (late_us + gap_us - stride_us) > stride_us:
                    words[LATE] += 1
                    words[MISSED] += gap_us // stride_us - 1
                if times[_IS_SHEDDING] and gap_us - stride_us >= words[NAP_US]:
                    times[STARVED_SAMPLES] += 1
                    if times[STARVED_SAMPLES] == MOST_STARVED_SAMPLES:
                        words[HAS_CHORES] = 1  # one of which is to warn
                words[SAMPLED_AT] = now
                has_napped = stride_us > words[PERIOD_US]
                sample(periods, NAPPING_TICK if has_napped else BUSY_TICK if debt else TICK)
                stride_us = words[NAP_US] if words[ASKS] & A_NAP else words[PERIOD_US]
                words[STRIDE_US] = stride_us
            words[OWED_US] = owed_us
            if stride_us - owed_us < times[IDLE_US]:
                times[IDLE_US] = stride_us - owed_us
        times[_IS_SHEDDING] = 0

        spent_us = (int(ticks_us()) - now) & WRAP
        times[_DEBT] = debt + spent_us + (spent_us * 11 >> 5)  # about 4/3, with no division

    return tick


class Timer:
    """A hard one, which roster.py fills in. soft_timer.py has the other kind."""

    hardware: Any
    times: ptr32
    jobs: list[Job]
    plan: list[Any]
    tick: Callable[[Any], object]

    def start(self) -> None:
        """Before MicroPython 1.26, this is a TypeError."""
        period = self.times[TICK_US]
        self.hardware.init(period=period, tick_hz=1_000_000, callback=self.tick, hard=True)


class Timers:
    """One hard timer and one soft one serve every control. roster.py shares the jobs out."""

    jobs: list[Job] = []  # noqa: RUF012  # which keeps a started control alive, too
    board: object = None  # the `machine` that they belong to, since pytest makes many
    controls_made = 0
    hard: Timer | None
    soft: Timer | None
    can_be_hard: bool
    has_warned: bool
