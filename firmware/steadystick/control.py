"""A control's life: who samples it, and starting, stopping and failing.

               ┌────────────┐  a read   ┌─────────────┐  no timer is free,  ┌───────────┐
    it is made │ NOBODY_YET │ ────────> │ READS_TIMER │ ──────────────────> │ EACH_READ │
               └────────────┘ <──────── └─────────────┘  or it is too slow  └───────────┘
                          an error, or a new control on its pins

    From any state:      start()                stop()             update()
                            v                      v                  v   (but not once started)
                    ┌───────────────┐ an error ┌─────────┐     ┌─────────────┐
                    │ STARTED_TIMER │ ───────> │ STOPPED │     │ EACH_UPDATE │
                    └───────────────┘          └─────────┘     └─────────────┘

The state is one word, which only `Job.hand_over` changes, and an interrupt may do that at any
moment. Whatever must allocate to follow the change is a *chore*, and follows from the state.
"""

import os
from collections.abc import Callable
from typing import TYPE_CHECKING

from .inputs.hardware import has_clock
from .inputs.switch import EDGES, IS_SAMPLED
from .samplers.interrupts import hand_back_ctrl_c, is_stack_full
from .samplers.job import (
    A_TIMER,
    ANYONE,
    EACH_READ,
    EACH_UPDATE,
    HAS_CHORES,
    HAS_ERROR,
    LATE,
    MISSED,
    NOBODY_YET,
    OWED_US,
    PERIOD_US,
    PROGRAM,
    READS_TIMER,
    SAMPLED_AT,
    SAMPLER,
    STARTED_TIMER,
    STOPPED,
    Job,
)
from .samplers.roster import roster
from .support.viper import micropython, object, ptr32

if TYPE_CHECKING:
    from .inputs.switch import Switch

_NO_TIMER_FREE = 12  # ENOMEM
_FRESH_US = 20_000  # a first sample covers this, so that even a debounce is done


@micropython.viper
def _is_pressed(control: object) -> bool:
    """Whether the button is down."""
    control._job.before_read()
    if not control._switch:
        return False
    state = ptr32(control._switch.state)
    return state[EDGES] & state[IS_SAMPLED] != 0


class Control:
    """Anything that is sampled. A subclass makes its job, and has `_rest()`."""

    _rest: Callable[[], None]
    _switch: "Switch | None"
    _error: BaseException | None = None  # that stopped it, and has not been raised yet
    _sample_now: Callable[[bool], object] | None = None  # once the program's calls need it
    _is_read = False

    warnings: list[str]

    def __init__(self, job: Job) -> None:
        self._job = job
        # One that only a read has started makes way for this, so that it can be freed.
        for old in roster.jobs[:]:
            for key in job.keys:
                if key in old.keys and old.hand_over(NOBODY_YET, READS_TIMER):
                    old.rest()
                    roster.refresh()
        job.rest, job.fail, job.attend, job.chores = (
            self._rest,
            self._fail,
            self._attend,
            self._chores,
        )

    def update(self) -> None:
        """Take a sample, and catch up with the time since the last.

        It ends the sampling that a read began, and does nothing after `start()`.
        An interrupt may call it.
        """
        job = self._job
        if job.words[SAMPLER] == EACH_UPDATE and self._sample_now:
            self._sample_now(not job.is_rate_given)
            return
        self._raise_error()
        if job.hand_over(EACH_UPDATE, ANYONE - STARTED_TIMER):
            job.words[OWED_US] = job.words[PERIOD_US] // 2
            job.do_chores()
            if self._sample_now:
                self._sample_now(False)
            else:
                job.sample(1, PROGRAM)

    def start(self, *, hard: bool = True) -> None:
        """Sample in the background until `stop()`. With `hard=False`, from a soft timer."""
        self._raise_error()
        try:
            self._job.hand_over(EACH_UPDATE, ANYONE)  # so that a read starts no timer meanwhile
            self._sample_afresh()
            self._start_timer(STARTED_TIMER, ANYONE, hard)
        except BaseException:
            self.stop()
            raise

    def stop(self) -> None:
        """Stop sampling, and leave the output at rest. A `Knob` keeps its value.

        If an error has stopped it already, and has not been raised yet, this raises it.
        """
        self._job.hand_over(STOPPED, ANYONE)
        self._rest()
        self._job.do_chores()
        self._raise_error()

    pressed = property(_is_pressed)

    @property
    def presses(self) -> int:
        """How often the button has gone down, so that a slow loop misses no click."""
        self._job.before_read()
        return (self._switch.state[EDGES] + 1) // 2 if self._switch else 0

    @property
    def running(self) -> bool:
        """Whether it is sampled in the background."""
        return self._job.words[SAMPLER] & A_TIMER != 0

    @property
    def late(self) -> int:
        """Samples since `start()` that were taken more than half a period late."""
        return self._job.words[LATE]

    @property
    def missed(self) -> int:
        """Samples since `start()` that were never taken."""
        return self._job.words[MISSED]

    def _start_timer(self, sampler: int, only_from: int, hard: bool) -> None:
        """It is a ValueError if a sample is too slow, and an OSError if no timer is free."""
        job = self._job
        if job.needs_trial:
            from .samplers.trial import check_rate

            check_rate(job)
        job.hard = hard and job.may_be_hard
        job.words[LATE] = job.words[MISSED] = 0
        job.words[SAMPLED_AT] = job.ticks_us()
        if job.hand_over(sampler, only_from):
            roster.add(job)
            roster.refresh()

    def _sample_afresh(self) -> None:
        job = self._job
        job.words[SAMPLED_AT] = job.ticks_us()
        job.sample(_FRESH_US // job.words[PERIOD_US] + 1, PROGRAM)

    def _attend(self, is_stale: bool) -> None:
        """Do what a read must, before it may take the output."""
        self._raise_error()
        if not is_stale:
            return
        if self._job.words[SAMPLER] == EACH_READ and self._sample_now and has_clock():
            self._sample_now(True)
            return
        self._sample_afresh()
        self._is_read = True
        self._job.do_chores()

    def _chores(self) -> None:
        job = self._job
        job.words[HAS_CHORES] = 0
        if self._is_read:
            self._is_read = False
            self._start_for_reads()
        if job.words[SAMPLER] & (EACH_READ | EACH_UPDATE) and not self._sample_now:
            from .samplers.calls import paced

            self._expect_gaps()
            self._sample_now = paced(job)
        if job.hard and not job.may_be_hard:
            job.hard = False
            self._warn("a source or a filter allocates memory, so it runs from a soft timer")
        if roster.is_newly_starved():
            self._warn(
                "sampling needs over 75% of the processor, so some is shed: "
                "give the controls a lower rate_hz, or a lower oversample"
            )
        if job in roster.jobs:
            roster.refresh()

    def _start_for_reads(self) -> None:
        try:
            if self._job.words[SAMPLER] == NOBODY_YET:
                self._start_timer(READS_TIMER, NOBODY_YET, self._job.is_on_pins)
            else:
                roster.refresh()  # since its timer has died
        except (OSError, RuntimeError, ValueError) as error:
            if isinstance(error, OSError) and error.errno != _NO_TIMER_FREE:  # the source's own
                raise
            self._job.hand_over(EACH_READ, NOBODY_YET | READS_TIMER)

    def _expect_gaps(self) -> None:
        """Load whatever samples need, if they may come at any time."""

    def _fail(self, error: BaseException, caller: int) -> None:
        """Take an error from a sample or a look. Some cost a timer only that one."""
        job = self._job
        if caller == PROGRAM:
            self._rest()
            raise error
        job.words[MISSED] += 1
        if isinstance(error, MemoryError) and job.hard:
            job.may_be_hard = False
            job.do_chores()
        elif isinstance(error, KeyboardInterrupt) and hasattr(os, "dupterm_notify"):
            hand_back_ctrl_c()
            return  # at once, since a jump would take it again
        elif not is_stack_full(error):
            self._error, job.words[HAS_ERROR] = error, 1
            job.hand_over(NOBODY_YET, READS_TIMER)
            job.hand_over(STOPPED, STARTED_TIMER)
            self._rest()

    def _raise_error(self) -> None:
        """Raise the error that ended background sampling, once."""
        error = self._error
        if error:
            self._error, self._job.words[HAS_ERROR] = None, 0
            self._job.do_chores()
            raise error

    def _warn(self, message: str) -> None:
        if message not in self.warnings:
            self.warnings.append(message)
            print("steadystick:", message)
