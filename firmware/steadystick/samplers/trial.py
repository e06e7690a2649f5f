"""Whether a timer has time for a job whose rate, or whose filter, the program chose."""

from ..support.words import WRAP
from .job import BUSY_TICK, PERIOD_US, SPARE_US, Job

_FORGIVEN_US = 20  # of a sample's cost, this much is never held against it
_TRIES = 12  # since a tick may interrupt one
_HOPELESS_US = 6000  # over its period, which no run of ticks explains


def check_rate(job: Job) -> None:
    """Take a few samples. It is a ValueError if each takes over half of its period."""
    period_us = job.words[PERIOD_US]
    for _ in range(_TRIES):
        began = job.ticks_us()
        job.sample(1, BUSY_TICK)
        cost_us = (job.ticks_us() - began) & WRAP
        if 2 * (cost_us - _FORGIVEN_US) <= period_us:
            return
        if cost_us > period_us + _HOPELESS_US:
            break
    advice = f"give rate_hz={SPARE_US // cost_us} or less" if cost_us < SPARE_US else "use update()"
    raise ValueError(
        f"rate_hz={1_000_000 // period_us} is too fast for start(), since a sample takes "
        f"{cost_us} us: {advice}, or leave out rate_hz and oversample"
    )
