"""A *job*: all that a sampler knows of a control, and the one door that every sample goes through.

Times are in µs, and wrap at 2^30.
"""

from collections.abc import Callable
from typing import Any

from ..support.types import Sample, Say
from ..support.viper import micropython, object, ptr32, uint
from ..support.words import WRAP
from .interrupts import (
    TOO_DEEP_TO_LOOK,
    hand_back_ctrl_c,
    has_arrived,
    is_heap_locked,
    later,
    stack_use,
)

# Who samples. control.py draws these. Each is one bit, so that a set of them is a number.
NOBODY_YET = 1
EACH_READ = 2
EACH_UPDATE = 4
READS_TIMER = 8
STARTED_TIMER = 16
STOPPED = 32
A_TIMER = READS_TIMER | STARTED_TIMER
ANYONE = 63

# Who calls for a sample. Those after TICK look less often.
PROGRAM = 0  # by update() or a read, so nobody knows when the next sample will come
TICK = 1
BUSY_TICK = 2  # which has no time to spare
NAPPING_TICK = 3  # at the end of a nap

# What a sample or a look may ask for, in what it returns.
A_NAP = 1
A_LOOK = 2
A_READER = 4  # it has something to print

# A job's words.
SAMPLER = 0
ASKS = 1  # what was last asked for
HAS_ERROR = 2  # that the program has not been told of
HAS_CHORES = 3
PERIOD_US = 4
NAP_US = 5  # a whole number of periods, and only one if it never naps
STRIDE_US = 6  # from the last tick's sample to the next: a period, or a nap
OWED_US = 7  # the time since its last sample was due, plus half a tick or period, for rounding
SAMPLED_AT = 8
LOOK_US = 9  # from one look to the next
UNHURRIED_LOOK_US = 10  # the same, while it naps or its timer is busy
_SINCE_LOOK_US = 11
LATE = 12
MISSED = 13
_IS_SAMPLING = 14
WANTED_TIMER = 15  # the sampler that its next chores are to start, or 0
JOB_WORDS = 16

_FRESH_US = 20_000  # a first sample covers this, so that even a debounce is done
USUAL_LOOK_US = 100_000
SPARE_US = 400_000  # of each second: a rate is chosen to take this, safely under trial.py's half
PATIENCE_US = 100_000  # a timer that is later than this has died
_LONGEST_US = 1 << 28


def behind_a_door(job: "Job", sample: Sample) -> Sample:
    """A caller that finds a sample under way leaves at once."""
    parts = (job.words_at, sample, job, BaseException)
    error: Any = None  # viper cannot catch an error into a local

    @micropython.viper  # so that no soft callback can come between testing the door and closing it
    def enter(periods: object, caller: object) -> object:
        nonlocal error
        words_at, sample, job, any_error = parts
        words = ptr32(uint(words_at))
        if words[_IS_SAMPLING] or words[SAMPLER] == STOPPED:
            return None
        words[_IS_SAMPLING] = 1
        try:
            words[ASKS] = int(sample(periods, caller))
            gap_us = int(periods) * words[PERIOD_US]
            since_us = words[_SINCE_LOOK_US] + gap_us
            words[_SINCE_LOOK_US] = since_us = min(since_us, _LONGEST_US)
            look_us = words[LOOK_US] if int(caller) <= TICK else words[UNHURRIED_LOOK_US]
            is_last_chance = since_us + gap_us > look_us  # to look on time
            if is_last_chance or words[ASKS] & A_LOOK or words[HAS_CHORES]:
                job.find_time(caller)
        except any_error as error:
            words[_IS_SAMPLING] = 0
            return job.fail(error, caller)
        words[_IS_SAMPLING] = 0
        if words[SAMPLER] == STOPPED:  # by an interrupt, so undo what this sample published
            job.rest()

    return enter


def new_before_read(job: "Job") -> Callable[[], object]:
    """Return what each read calls first, so that the output is fresh and any news is told."""
    parts = (job.words_at, job.ticks_us)

    @micropython.viper
    def before_read() -> object:
        words_at, ticks_us = parts
        words = ptr32(uint(words_at))
        is_stale = words[SAMPLER] & (NOBODY_YET | EACH_READ) != 0
        if words[SAMPLER] & A_TIMER:  # MicroPython drops one if the stack or its queue is full
            is_stale = (int(ticks_us()) - words[SAMPLED_AT]) & WRAP > words[NAP_US] + PATIENCE_US
        if is_stale or words[HAS_ERROR] or words[ASKS] & A_READER:
            job.attend(is_stale)

    return before_read


class Job:
    """assembly/job.py fills in the first group. Most of the second is from the control's maker."""

    words: ptr32
    words_at: uint
    ticks_us: Callable[[], int]
    has_clock = True
    sample: Sample  # behind its door
    look: Callable[[], int] | None
    before_read: Callable[[], object]

    rest: Callable[[], None]  # puts the output at rest, until the next sample
    fail: Callable[[BaseException, int], None]  # takes an error from a sample or a look
    attend: Callable[[bool], None]  # for a read, if the output is stale or there is news
    chores: Callable[[], None]  # does them now, so no hard interrupt may call it
    warn: Say
    expect_gaps: Callable[[], None] | None = None  # loads what samples need, if they are uneven
    sample_now: Callable[[bool], object] | None = None  # once the program's calls need it
    keys: list[Any]  # of its pins, or its other sources
    is_on_pins: bool  # so it uses no bus, which a hard timer could take in the middle of its use
    is_rate_given: bool
    needs_trial: bool  # since the program chose how much a timer has to do
    may_be_hard: bool  # a sample is quick, and allocates nothing
    hard: bool  # which timer it is for

    @micropython.viper  # so that no soft callback can come between the test and the store
    def hand_over(self, only_from: int, to: int) -> bool:
        """Change its sampler, if that is one of `only_from`, and tell whether it is now `to`."""
        words = ptr32(uint(self.words_at))
        words[SAMPLER] = to if words[SAMPLER] & only_from else words[SAMPLER]
        return words[SAMPLER] == to

    def sample_afresh(self) -> None:
        """Take a sample for the program, when none has been taken lately."""
        self.words[SAMPLED_AT] = self.ticks_us()
        self.sample(_FRESH_US // self.words[PERIOD_US] + 1, PROGRAM)

    def find_time(self, caller: int) -> None:
        """A look is too slow for a tick or an interrupt, so there it waits for a soft callback."""
        has_chores = self.words[HAS_CHORES]
        if not (has_chores or self.look):
            self.words[_SINCE_LOOK_US] = 0
        elif has_chores or caller != PROGRAM or is_heap_locked():
            later(Job.in_a_callback, self)
        else:
            self._look_with_heap_locked(PROGRAM)

    def in_a_callback(self) -> None:
        """It leaves only by a return, since a jump out of the `try` would lose a Ctrl-C."""
        try:
            has_arrived()
            return self.chores() if self.words[HAS_CHORES] else self._look_with_heap_locked(TICK)
        except KeyboardInterrupt:
            return hand_back_ctrl_c()

    def _look_with_heap_locked(self, caller: int) -> None:
        micropython.heap_lock()  # or on a full heap, each call would start a collection
        try:
            self._look(caller)
        finally:
            micropython.heap_unlock()

    def _look(self, caller: int) -> None:
        if not self.look or stack_use() > TOO_DEEP_TO_LOOK:  # the next sample asks again
            return
        self.words[_SINCE_LOOK_US] = 0
        try:
            self.words[ASKS] |= self.look()
        except BaseException as error:
            self.fail(error, caller)

    def ask_for_chores(self) -> None:
        """Do them now, or if this is a hard interrupt, once that has returned."""
        self.words[HAS_CHORES] = 1  # so that each sample asks again, until they are done
        if is_heap_locked():
            later(Job.in_a_callback, self)
        else:
            self.chores()
