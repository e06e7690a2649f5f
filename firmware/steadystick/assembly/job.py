"""Making a control's job."""

from collections.abc import Callable

from ..inputs.hardware import clock, has_clock
from ..samplers.job import (
    JOB_WORDS,
    LOOK_US,
    NAP_US,
    NOBODY_YET,
    PERIOD_US,
    SAMPLED_AT,
    SAMPLER,
    UNHURRIED_LOOK_US,
    USUAL_LOOK_US,
    Job,
    behind_a_door,
    new_before_read,
)
from ..support.types import Sample
from ..support.viper import address
from ..support.words import words


def new_job(rate_hz: int, nap_us: int, sample: Sample, look: Callable[[], int] | None) -> Job:
    job, state = Job(), words(JOB_WORDS)
    job.words, job.words_at, job.ticks_us = state, address(state), clock()
    job.hard, job.may_be_hard = False, True
    if not has_clock():
        job.has_clock = False
    state[SAMPLER], state[SAMPLED_AT] = NOBODY_YET, job.ticks_us()
    state[PERIOD_US] = period_us = 1_000_000 // rate_hz
    state[NAP_US] = max(nap_us // period_us, 1) * period_us
    state[LOOK_US] = state[UNHURRIED_LOOK_US] = USUAL_LOOK_US
    job.sample, job.look = behind_a_door(job, sample), look
    job.before_read = new_before_read(job)
    return job
