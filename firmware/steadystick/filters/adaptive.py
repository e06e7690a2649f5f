"""`AdaptiveSpring`. Its arithmetic is in tracker.py, which a control uses directly."""

from typing import Any

from ..support.numbers import (
    LARGEST_NOISE,
    LEAST_STEADINESS,
    MOST_STEADINESS,
    USUAL_STEADINESS,
    integer,
    number,
)
from ..support.types import Smoother
from ..support.viper import micropython, ptr32, uint
from ..support.words import words
from .base import FILTER_WORDS, LARGEST_SAMPLE, VALUE, TimedFilter
from .tracker import IS_WARY, LEVEL, READING, SLOW_HZ, TRACKER_WORDS, prepare, settle, track, tune


@micropython.viper
def _adaptive(state: ptr32, sample: int) -> int:
    state[FILTER_WORDS + READING] = sample
    track(uint(state) + 4 * FILTER_WORDS, None)  # type: ignore[arg-type]
    level = state[FILTER_WORDS + LEVEL]
    if not -LARGEST_SAMPLE <= level <= LARGEST_SAMPLE:
        level = LARGEST_SAMPLE if level > 0 else -LARGEST_SAMPLE
    state[VALUE] = level
    return level


class AdaptiveSpring(TimedFilter):
    """Steady at rest and without lag in motion, given the input's RMS `noise` in counts.

    `steadiness` is a percentage: above 100 it is calmer, and below 100 quicker. At 100 it lands
    exactly on a constant within 1.5 s plus 450 samples.
    """

    _shown = ("noise", "rate_hz", "value")

    def __init__(
        self,
        noise: float,
        rate_hz: int | None = None,
        initial: float | None = None,
        *,
        steadiness: int = USUAL_STEADINESS,
    ) -> None:
        state = words(FILTER_WORDS + TRACKER_WORDS)
        self._tracker: Any = memoryview(state)[FILTER_WORDS:]
        self._start_rate(rate_hz)
        self._steadiness = integer("steadiness", steadiness, LEAST_STEADINESS, MOST_STEADINESS)
        self._retime()
        self.noise = noise
        super().__init__(state, _adaptive, initial)

    @property
    def noise(self) -> float:
        """The noise that it was told. Setting it to an integer allocates nothing."""
        return self._noise

    @noise.setter
    def noise(self, noise: float) -> None:
        tune(self._tracker, number("noise", noise, 0, LARGEST_NOISE, 16))
        self._noise = noise
        if self._twin:
            self._twin.noise = noise

    def _retime(self) -> None:
        prepare(self._tracker, self.rate_hz, self._steadiness)
        self._tracker[IS_WARY] = self.rate_hz <= SLOW_HZ
        if self._twin:
            self._twin.rate_hz = self.rate_hz

    def _fill(self, value: int) -> None:
        self._tracker[READING] = value
        settle(self._tracker)

    def _new_twin(self) -> Smoother:
        from .float_adaptive import FloatAdaptiveSpring

        return FloatAdaptiveSpring(self._tracker, self._noise, self.rate_hz, self._steadiness)
