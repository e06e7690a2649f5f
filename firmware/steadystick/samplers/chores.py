"""A job's *chores*: whatever must allocate, to follow a change of its sampler.

A board forgets this file and roster.py, once a read has started the timer of its only control.
"""

from ..support.numbers import yes_or_no
from .job import (
    ANYONE,
    EACH_READ,
    EACH_UPDATE,
    HAS_CHORES,
    LATE,
    MISSED,
    NOBODY_YET,
    READS_TIMER,
    SAMPLED_AT,
    SAMPLER,
    STARTED_TIMER,
    STOPPED,
    WANTED_TIMER,
    Job,
)
from .roster import enrol, is_newly_starved, share_out
from .timer import Timers

_NO_TIMER_FREE = 12  # ENOMEM


def do_chores(job: Job) -> None:
    words = job.words
    wanted, words[WANTED_TIMER], words[HAS_CHORES] = words[WANTED_TIMER], 0, 0
    if wanted == STARTED_TIMER:
        job.hard = yes_or_no("hard", job.hard)
        _start_timer(job, ANYONE - STOPPED, STARTED_TIMER)
    elif wanted == READS_TIMER:
        _start_for_reads(job)
    if words[SAMPLER] & (EACH_READ | EACH_UPDATE) and not job.sample_now:
        from .calls import paced

        if job.expect_gaps:
            job.expect_gaps()
        job.sample_now = paced(job)
    if job.hard and not job.may_be_hard:
        job.hard = False
        job.warn("a source or a filter allocates memory, so it runs from a soft timer")
    if is_newly_starved():
        job.warn(
            "sampling needs over 75% of the processor, so some is shed: "
            "give the controls a lower rate_hz, or a lower oversample"
        )
    if job in Timers.jobs:
        share_out()


def _start_timer(job: Job, only_from: int, sampler: int) -> None:
    """It is a ValueError if a sample is too slow, and an OSError if no timer is free."""
    if job.needs_trial:
        from .trial import check_rate

        check_rate(job)
    job.hard = job.hard and job.may_be_hard
    job.words[LATE] = job.words[MISSED] = 0
    job.words[SAMPLED_AT] = job.ticks_us()
    if job.hand_over(only_from, sampler):
        enrol(job)
        share_out()


def _start_for_reads(job: Job) -> None:
    try:
        if job.words[SAMPLER] == NOBODY_YET:
            job.hard = job.is_on_pins
            _start_timer(job, NOBODY_YET, READS_TIMER)
        elif job in Timers.jobs:  # so its timer has died
            share_out()
    except (OSError, RuntimeError, ValueError) as error:
        if isinstance(error, OSError) and error.errno != _NO_TIMER_FREE:  # the source's own
            raise
        job.hand_over(NOBODY_YET | READS_TIMER, EACH_READ)
