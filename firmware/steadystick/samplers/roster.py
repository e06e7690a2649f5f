"""Giving each timer its jobs, and a tick that suits them."""

from ..inputs.hardware import clock, machine
from ..support.viper import address, micropython
from ..support.words import WRAP, words
from .interrupts import stack_use
from .job import (
    A_TIMER,
    LOOK_US,
    OWED_US,
    PATIENCE_US,
    PERIOD_US,
    SAMPLER,
    STRIDE_US,
    UNHURRIED_LOOK_US,
    USUAL_LOOK_US,
    Job,
)
from .timer import (
    IDLE_US,
    MOST_STARVED_SAMPLES,
    STARVED_SAMPLES,
    TICK_US,
    TIMER_WORDS,
    WORKED_AT,
    Timer,
    Timers,
    new_tick,
)

_FINEST_TICK_US = 500  # for rates that no one tick divides
_LOOK_US_FOR_EACH_JOB = 20_000
_MESSAGE_BYTES = 128  # so that an error in a hard tick keeps its message


def enrol(job: Job) -> None:
    if Timers.board is not machine():
        Timers.board, Timers.jobs = machine(), []
        Timers.hard = Timers.soft = None
        Timers.can_be_hard, Timers.has_warned = True, False
    if job not in Timers.jobs:
        Timers.jobs.append(job)


def share_out() -> None:
    """Give each timer the jobs that it should have now, and restart any that has died."""
    Timers.jobs = jobs = [job for job in Timers.jobs if job.words[SAMPLER] & A_TIMER]
    if Timers.can_be_hard:
        Timers.hard = Timers.hard or _filled_in(Timer())
        try:
            _run(Timers.hard, [job for job in jobs if job.hard])
            jobs = [job for job in jobs if not job.hard]
        except TypeError:  # before MicroPython 1.26, every timer is soft
            Timers.can_be_hard = False
    if jobs and not Timers.soft:
        from .soft_timer import SoftTimer

        Timers.soft = _filled_in(SoftTimer())
    if Timers.soft:
        _run(Timers.soft, jobs[:])
        Timers.soft.start()  # since a new job may be due before the tick that it has asked for


def is_newly_starved() -> bool:
    """Tell, only once, that a timer has more to do than it can."""
    if not Timers.board or Timers.has_warned:
        return False
    for timer in (Timers.hard, Timers.soft):
        if timer and timer.times[STARVED_SAMPLES] >= MOST_STARVED_SAMPLES:
            Timers.has_warned = True
    return Timers.has_warned


def _filled_in(timer: Timer) -> Timer:
    micropython.alloc_emergency_exception_buf(_MESSAGE_BYTES)
    timer.hardware, timer.times, timer.jobs = machine().Timer(-1), words(TIMER_WORDS), []
    timer.plan = [address(timer.times), clock(), stack_use, None]
    timer.tick = new_tick(timer.plan)
    return timer


def _run(timer: Timer, jobs: list[Job]) -> None:
    """Have it sample these from now on. With no timer free, this is an OSError."""
    times, periods = timer.times, [job.words[PERIOD_US] for job in jobs]
    tick_us = min(periods) if jobs else 0
    if any(period % tick_us for period in periods):
        tick_us = min(tick_us, _FINEST_TICK_US)
    elapsed_us = (clock()() - times[WORKED_AT]) & WRAP
    must_start = tick_us != times[TICK_US] or elapsed_us > times[IDLE_US] + tick_us + PATIENCE_US
    if tick_us != times[TICK_US]:
        timer.hardware.deinit()
        timer.plan[-1], timer.jobs, times[TICK_US], elapsed_us = None, [], 0, 0
    if not jobs:
        return

    link: object = None
    for job in reversed(jobs):
        if job not in timer.jobs:
            job.words[OWED_US] = tick_us // 2 - elapsed_us // tick_us * tick_us
            job.words[STRIDE_US] = job.words[PERIOD_US]
        # Each tick gives one job a look, so none may ask again until all have had a turn.
        job.words[LOOK_US] = look_us = max(USUAL_LOOK_US, len(jobs) * job.words[PERIOD_US])
        job.words[UNHURRIED_LOOK_US] = max(look_us, len(jobs) * _LOOK_US_FOR_EACH_JOB)
        link = (job.words_at, job.sample, link)
    timer.plan[-1], timer.jobs = link, jobs
    times[IDLE_US] = tick_us
    if must_start:
        times[TICK_US] = tick_us
        times[WORKED_AT] = (clock()() - elapsed_us // tick_us * tick_us) & WRAP
        try:
            timer.start()
        except OSError:
            times[TICK_US] = 0  # so that the next call tries again
            raise
