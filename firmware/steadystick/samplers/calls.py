"""The program's own calls, which may come at any time.

The clock says how many periods each call covers. Times are in µs, and wrap at 2^30.
"""

from collections.abc import Callable

from ..support.viper import micropython, object, ptr32, uint
from ..support.words import WRAP
from .job import OWED_US, PERIOD_US, PROGRAM, SAMPLED_AT, Job


def paced(job: Job) -> Callable[[bool], object]:
    """Return a function that takes a sample. If it `may_skip`, an early call does nothing."""
    parts = (job.words_at, job.ticks_us, job.sample)

    @micropython.viper
    def sample_now(may_skip: bool) -> object:
        words_at, ticks_us, sample = parts
        words = ptr32(uint(words_at))
        now = int(ticks_us())
        period_us = words[PERIOD_US]
        # With no clock, or one that has not moved, each call is one period.
        owed_us = words[OWED_US] + (((now - words[SAMPLED_AT]) & WRAP) or period_us)
        words[SAMPLED_AT] = now
        if owed_us < period_us:
            if may_skip:
                words[OWED_US] = owed_us
                return None
            owed_us = period_us + (period_us >> 1)
        periods = owed_us // period_us if owed_us >= 2 * period_us else 1
        words[OWED_US] = owed_us - periods * period_us
        sample(periods, PROGRAM)

    return sample_now
