"""The shape that every filter shares.

A filter is an array, and a viper closure that is its `update`. A closure is called 2 µs sooner
than a method that must look up its state. Each begins with the same guard, which hands the first
sample, and any that is out of range, to `Filter._admit`. The guard compares objects, because a
viper integer would wrap before it was clamped.
"""

from .._numbers import checked_rate, is_integer
from .._viper import address, const, ptr32, shortcut

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Protocol

    from .._viper import uint

    Update = Callable[[int], int]

    class Smoother(Protocol):
        def update(self, sample: int) -> int: ...
        def reset(self, value: int) -> None: ...


_LIMIT = const(65535)


def within(value: int, limit: int) -> int:
    return limit if value > limit else -limit if value < -limit else value


def clamped(sample: int) -> int:
    if not is_integer(sample):
        raise TypeError(f"a sample must be an integer, got {repr(sample)}")
    return within(int(sample), _LIMIT)


def is_smoother(candidate: object) -> bool:
    return hasattr(candidate, "update") and hasattr(candidate, "reset")


class Filter:
    # The state keeps the last output with a bias, so that 0 means that it has not started.
    _output_word = 0
    _output_bias = 65536

    def __init__(
        self,
        state: ptr32,
        make_update: "Callable[[uint, Update, int, int], Update]",
        initial: "int | None",
    ) -> None:
        self._state = state
        self._update = make_update(address(state), self._admit, -_LIMIT, _LIMIT)
        shortcut(self, Filter, self._update)
        if initial is not None:
            self.reset(initial)

    def update(self, sample: int) -> int:
        """Take one sample, clamped to -65535..65535, and return the smoothed value."""
        return self._update(sample)

    @property
    def value(self) -> int:
        """The last smoothed value."""
        output = self._state[self._output_word]
        return output - self._output_bias if output else 0

    def reset(self, value: int) -> None:
        """Forget the past, as if `value` had always been the input."""
        value = clamped(value)
        self._fill(value)
        self._state[self._output_word] = value + self._output_bias

    def _admit(self, sample: int) -> int:
        if not self._state[self._output_word]:
            Filter.reset(self, sample)
        return clamped(sample)

    def _fill(self, value: int) -> None:
        raise NotImplementedError


class TimedFilter(Filter):
    """One that must know how often it is updated. If it is not told, its control tells it."""

    def _start_rate(self, rate_hz: "int | None") -> None:
        self._is_rate_given = rate_hz is not None
        self._rate_hz = checked_rate(rate_hz)

    @property
    def rate_hz(self) -> int:
        return self._rate_hz

    def offer_rate(self, rate_hz: int) -> None:
        if not self._is_rate_given:
            self._rate_hz = rate_hz
            self._retime()

    def _retime(self) -> None:
        raise NotImplementedError
