"""The shape that every filter shares.

A filter is its formula, as a viper function of an array and a sample. That works in integers
within ±65535. From the first float or larger integer on, its *twin* in floats takes its place.
"""

from collections.abc import Callable
from typing import Any

from ..support.numbers import FASTEST_RATE_HZ, USUAL_RATE_HZ, integer, is_integer
from ..support.strict import Strict
from ..support.types import Smoother, Update
from ..support.viper import address, micropython, object, ptr32, uint

# Each filter's array begins with these.
IN_INTEGERS = 0  # it has started, and has no twin
VALUE = 1
FILTER_WORDS = 2

LARGEST_SAMPLE = 65535


def within(value: int, limit: int) -> int:
    return limit if value > limit else -limit if value < -limit else value


def is_small(sample: Any) -> bool:
    return is_integer(sample) and -LARGEST_SAMPLE <= sample <= LARGEST_SAMPLE


def is_smoother(candidate: Any) -> bool:
    return hasattr(candidate, "update") and hasattr(candidate, "reset")


def _guarded(formula: Callable[..., int], state_at: uint, admit: Update) -> Update:
    """Return an `update`. A closure is called 2 µs sooner than a method that looks up its state."""
    small = range(LARGEST_SAMPLE + 1)

    @micropython.viper
    def update(sample: object) -> object:
        try:
            small[sample]  # the quickest test for a float, or an integer that a cast would wrap
        except:  # noqa: E722  # naming an exception costs every call 2 µs
            return admit(sample)
        if ptr32(uint(state_at))[IN_INTEGERS] and int(sample) >= -LARGEST_SAMPLE:
            return formula(state_at, sample)
        return admit(sample)

    return update


class Filter(Strict):
    """A subclass gives its array and its formula, and has `_fill` and `_new_twin`."""

    _shown: tuple[str, ...] = ("value",)
    _twin: Any = None
    _fill: Callable[[int], None]  # sets the array as if this had always been the input
    _new_twin: Callable[[], Smoother]  # which goes on from where the integers got to

    def __init__(self, state: ptr32, formula: Callable[..., int], initial: float | None) -> None:
        self._state = state
        self._use(_guarded(formula, address(state), self._admit))
        if initial is not None:
            self.reset(initial)
        self._is_made = True

    def _use(self, update: Update) -> None:
        self._update = update
        if type(self).update is Filter.update:  # save a call, unless a subclass has its own
            self.update = update  # type: ignore[method-assign, assignment]

    def update(self, sample: float) -> Any:
        """Take one sample, and return the smoothed value."""
        return self._update(sample)

    @property
    def value(self) -> Any:
        """The last smoothed value."""
        return self._twin.value if self._twin else self._state[VALUE]

    def reset(self, value: float) -> None:
        """Forget the past, as if `value` had always been the input."""
        if self._twin or not is_small(value):
            self._in_floats(value).reset(float(value))
        else:
            self._start(int(value))

    def _start(self, value: int) -> None:
        self._fill(value)
        self._state[VALUE], self._state[IN_INTEGERS] = value, 1

    def _admit(self, sample: Any) -> Any:
        """Take the first sample, or one that is not a small integer."""
        if self._twin:
            return self._twin.update(sample)
        if not is_small(sample):
            return self._in_floats(sample).update(sample)
        if not self._state[IN_INTEGERS]:
            self._start(int(sample))
        return self._update(int(sample))

    def _in_floats(self, *numbers: float) -> Any:
        """Return its twin, after checking the numbers that are for it. The first is a sample."""
        from .floats import finite

        for number in numbers:
            finite(number)
        if not self._twin:
            self._twin = self._new_twin()
            if not self._state[IN_INTEGERS]:
                self._twin.reset(float(numbers[0]))
            self._state[IN_INTEGERS] = 0
            self._use(self._twin.update)
        return self._twin


class TimedFilter(Filter):
    """One that must know how often it is updated. If it is not told, its control tells it."""

    _retime: Callable[[], None]

    def _start_rate(self, rate_hz: int | None) -> None:
        self._is_rate_given = rate_hz is not None
        given = USUAL_RATE_HZ if rate_hz is None else rate_hz
        self._rate_hz = integer("rate_hz", given, 1, FASTEST_RATE_HZ)

    @property
    def rate_hz(self) -> int:
        return self._rate_hz

    def offer_rate(self, rate_hz: int) -> None:
        if not self._is_rate_given:
            self._rate_hz = rate_hz
            self._retime()
