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
moment. Whatever must allocate to follow the change is left to samplers/chores.py.
"""

import os
from collections.abc import Callable, Coroutine
from typing import TYPE_CHECKING, Any

from .inputs.switch import IS_PRESSED, PRESSES
from .samplers.interrupts import hand_back_ctrl_c, is_heap_locked, is_stack_full
from .samplers.job import (
    ANYONE,
    EACH_READ,
    EACH_UPDATE,
    HAS_ERROR,
    MISSED,
    NOBODY_YET,
    OWED_US,
    PERIOD_US,
    PROGRAM,
    READS_TIMER,
    SAMPLER,
    STARTED_TIMER,
    STOPPED,
    WANTED_TIMER,
    Job,
)
from .samplers.timer import Timers
from .support.memory import forget
from .support.viper import object

if TYPE_CHECKING:
    from .inputs.switch import Switch
    from .settings import Settings


_waiting: list[Job] = []  # for their chores, which are done one at a time
_get = None  # of members.py, once that is loaded


class Control:
    """Anything that is sampled. A subclass makes its job, and has `_rest()`."""

    _rest: Callable[[], None]
    _switch: "Switch | None"
    _error: BaseException | None  # that stopped it, and has not been raised yet

    _settings: "Settings | None" = None
    _warnings: list[str]

    # members.py gives these.
    held_ms: int
    """How long the button has been down, or 0."""
    running: bool
    """Whether it is sampled in the background."""
    late: int
    """Samples since `start()` that were taken more than half a period late."""
    missed: int
    """Samples since `start()` that were never taken."""
    warnings: list[str]
    """Each warning that it has printed."""

    def __init__(self, job: Job) -> None:
        self._job, self._error = job, None
        # An older control on these pins leaves its timer, if a read started that, to be freed.
        for old in Timers.jobs[:]:
            for key in job.keys:
                if key in old.keys and old.hand_over(READS_TIMER, NOBODY_YET):
                    old.rest()
                    old.ask_for_chores()
        job.rest, job.fail, job.attend = self._rest, self._fail, self._attend
        job.chores, job.warn = self._chores, self._warn
        Timers.controls_made += 1
        if Timers.controls_made > 1:
            # Load them now. A first read has too little stack for an import with a tick on top.
            self._chores()

    def update(self) -> None:
        """Take a sample, and catch up with the time since the last.

        It ends the sampling that a read began, and does nothing after `start()`.
        An interrupt may call it.
        """
        job = self._job
        if job.words[SAMPLER] == EACH_UPDATE and job.sample_now:
            job.sample_now(not job.is_rate_given)
            return
        self._raise_error()
        if job.hand_over(ANYONE - STARTED_TIMER, EACH_UPDATE):
            job.words[OWED_US] = job.words[PERIOD_US] // 2
            job.ask_for_chores()
            if job.sample_now:
                job.sample_now(False)
            else:
                job.sample(1, PROGRAM)

    def start(self, *, hard: bool = True) -> None:
        """Sample in the background until `stop()`. With `hard=False`, from a soft timer.

        A hard interrupt may not call it.
        """
        self._raise_error()
        try:
            self._job.hand_over(ANYONE, EACH_UPDATE)  # so that a read starts no timer meanwhile
            self._job.hard = hard
            self._job.sample_afresh()
            self._job.words[WANTED_TIMER] = STARTED_TIMER
            self._chores()
            self._raise_error()  # from a trial of its speed
        except BaseException:
            self.stop()
            raise

    def stop(self) -> None:
        """Stop sampling, and put the output at rest, unless it is a `Knob` with no `failsafe`.

        If an error has stopped it already, and has not been raised yet, this raises it.
        """
        self._job.hand_over(ANYONE, STOPPED)
        self._rest()
        self._job.ask_for_chores()
        self._raise_error()

    @property
    def pressed(self) -> bool:
        """Whether the button is down."""
        self._job.before_read()
        return self._switch.state[IS_PRESSED] == 1 if self._switch else False

    @property
    def presses(self) -> int:
        """How often the button has gone down, so that a slow loop misses no click."""
        self._job.before_read()
        return self._switch.state[PRESSES] if self._switch else 0

    def was_pressed(self) -> bool:
        """Whether the button has gone down since the last call."""
        self._job.before_read()
        return self._switch.was_pressed() if self._switch else False

    def wait_for_press(self) -> Coroutine[Any, Any, None]:
        """Await this, until the button next goes down."""
        from .waiting import until_pressed

        return until_pressed(self)

    def __repr__(self) -> str:
        from .members import describe

        return describe(self)

    if not TYPE_CHECKING:  # or a checker would accept any name

        def __getattr__(self, name: str) -> object:
            global _get
            if not _get:  # an import allocates, so only the first read is closed to interrupts
                from .members import get as _get
            return _get(self, name)

        def __setattr__(self, name: str, value: object) -> None:
            if name[0] == "_":
                object.__setattr__(self, name, value)
            else:
                from .members import put

                put(self, name, value)

    def _attend(self, is_stale: bool) -> None:
        """Do what a read must, before it may take the output."""
        self._raise_error()
        job = self._job
        if is_stale and job.words[SAMPLER] == EACH_READ and job.sample_now and job.has_clock:
            job.sample_now(True)
        elif is_stale:
            job.sample_afresh()
            job.words[WANTED_TIMER] = READS_TIMER
            job.ask_for_chores()

    def _chores(self) -> None:
        is_busy = bool(_waiting)
        _waiting.append(self._job)
        if is_busy:  # this callback interrupted the loop below, which will do this job too
            return
        try:
            while _waiting:
                from .samplers.chores import do_chores

                do_chores(_waiting[0])
                if Timers.controls_made == 1 and _waiting[0].words[SAMPLER] == READS_TIMER:
                    forget("_chores")  # since, as a rule, there will be no more
                _waiting.pop(0)
        except BaseException:
            _waiting.clear()
            raise

    def _fail(self, error: BaseException, caller: int) -> None:
        """Take an error from a sample or a look.

        A timer survives an allocation in an interrupt, a Ctrl-C and a full stack, and nothing else.
        """
        job = self._job
        if caller == PROGRAM:
            self._rest()
            raise error
        job.words[MISSED] += 1
        if isinstance(error, MemoryError) and (job.hard or is_heap_locked()):
            job.may_be_hard = False
            job.ask_for_chores()
        elif isinstance(error, KeyboardInterrupt) and hasattr(os, "dupterm_notify"):
            hand_back_ctrl_c()
            return  # at once: bytecode checks for Ctrl-C at each jump, and would take it again
        elif not is_stack_full(error):
            self._error, job.words[HAS_ERROR] = error, 1
            job.hand_over(READS_TIMER, NOBODY_YET)
            job.hand_over(STARTED_TIMER, STOPPED)
            self._rest()

    def _raise_error(self) -> None:
        """Raise the error that ended background sampling, once."""
        error = self._error
        if error:
            self._error, self._job.words[HAS_ERROR] = None, 0
            self._job.ask_for_chores()
            raise error

    def _warn(self, message: str) -> None:
        if message not in self._warnings:
            self._warnings.append(message)
            print("steadystick:", message)
