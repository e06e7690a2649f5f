"""`AdaptiveSpring`. Its arithmetic is in tracker.py, which a control uses directly."""

from .._numbers import STEADINESSES, integer, noise_q4
from .._viper import const, micropython, object, ptr32, uint, words
from . import tracker
from .base import TimedFilter

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from .base import Update

# The signal's words, as tracker.py has them.
_READING = const(1)
_LEVEL = const(2)
_NOISE = const(3)

_BIAS = const(65536)
_LIMIT = const(65535)


def _adaptive(
    state_at: uint, admit: "Update", integers: range, any_error: "type[Exception]"
) -> "Update":
    # A closure over five names would allocate at each call.
    parts: tuple[Any, ...] = (tracker.track, admit, integers, any_error)

    @micropython.viper
    def update(sample: object) -> object:
        track, admit, integers, any_error = parts
        state = ptr32(uint(state_at))
        try:
            integers[sample]  # raises for a float, or an integer that a cast would wrap
        except any_error:
            return admit(sample)
        value = int(sample)
        if not (-_LIMIT <= value <= _LIMIT and state[_LEVEL]):
            return admit(sample)
        state[_READING] = value + _BIAS
        track(state_at, state_at)
        return integers[state[_LEVEL]]

    return update


class AdaptiveSpring(TimedFilter):
    """Steady at rest and without lag in motion, given the input's RMS `noise` in counts.

    `steadiness` is a percentage: above 100 it is calmer, and below 100 quicker. At 100 it lands
    exactly on a constant within 1.5 s plus 450 samples.
    """

    _output_word = _LEVEL
    _twin_name = "FloatAdaptiveSpring"

    def __init__(
        self,
        noise: float,
        rate_hz: "int | None" = None,
        initial: "float | None" = None,
        *,
        steadiness: int = 100,
    ) -> None:
        self._state = state = words(tracker.WORDS)
        self.noise = noise
        self._start_rate(rate_hz)
        self._steadiness = integer("steadiness", steadiness, *STEADINESSES)
        self._retime()
        super().__init__(state, _adaptive, initial)

    @property
    def noise(self) -> float:
        """The noise that it was told. Setting it to an integer allocates nothing."""
        return self._noise

    @noise.setter
    def noise(self, noise: float) -> None:
        self._state[_NOISE] = noise_q4(noise)
        self._noise = noise

    def _retime(self) -> None:
        tracker.prepare(self._state, self.rate_hz, self._steadiness, _BIAS)

    def _fill(self, value: int) -> None:
        tracker.settle(self._state, value)
