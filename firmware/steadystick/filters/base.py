"""The shape that every filter shares.

A filter is an array, and a viper closure that is its `update`. A closure is called 2 µs sooner
than a method that must look up its state. It works in integers, so each begins with the same guard,
which hands the first sample, and any that is not a small integer, to `Filter._admit`. From the
first float or large integer on, the filter's twin in floats.py takes its place.

Viper refuses to cast a float, wraps a large integer, and cannot return an integer from a function
that may return a float. Indexing a range, `integers`, is the quickest cure for all three: it raises
for a sample that is unsafe to cast, and it turns the biased output into an object.
"""

from .._numbers import checked_rate, is_integer
from .._viper import address, const, ptr32, shortcut

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, Protocol

    from .._viper import uint

    Update = Callable[[Any], Any]

    class Smoother(Protocol):
        def update(self, sample: Any) -> Any: ...
        def reset(self, value: Any) -> None: ...


_LIMIT = const(65535)


def within(value: int, limit: int) -> int:
    return limit if value > limit else -limit if value < -limit else value


def is_small(sample: "Any") -> bool:
    return is_integer(sample) and -_LIMIT <= sample <= _LIMIT


def is_smoother(candidate: object) -> bool:
    return hasattr(candidate, "update") and hasattr(candidate, "reset")


class Filter:
    # The state keeps the last output with a bias, so that 0 means "not started" or "in floats".
    _output_word = 0
    _output_bias = 65536
    _twin_name = ""  # of its class in floats.py

    def __init__(
        self,
        state: ptr32,
        make_update: "Callable[[uint, Update, range, type[Exception]], Update]",
        initial: "float | None",
    ) -> None:
        self._state = state
        self._twin: Any = None
        integers = range(-self._output_bias, self._output_bias)
        self._in_integers = make_update(address(state), self._admit, integers, Exception)
        self._use(self._in_integers)
        if initial is not None:
            self.reset(initial)

    def _use(self, update: "Update") -> None:
        self._update = update
        shortcut(self, Filter, update)

    def update(self, sample: float) -> "Any":
        """Take one sample, and return the smoothed value."""
        return self._update(sample)

    @property
    def value(self) -> "Any":
        """The last smoothed value."""
        if self._twin:
            return self._twin.value
        output = self._state[self._output_word]
        return output - self._output_bias if output else 0

    def reset(self, value: float) -> None:
        """Forget the past, as if `value` had always been the input."""
        if self._twin or not is_small(value):
            self._in_floats(value).reset(value)
        else:
            self._start(int(value))

    def _start(self, value: int) -> None:
        self._fill(value)
        self._state[self._output_word] = value + self._output_bias

    def _admit(self, sample: "Any") -> "Any":
        if not (self._twin or self._state[self._output_word]) and is_small(sample):
            self._start(int(sample))
        if self._twin or not is_small(sample):
            return self._in_floats(sample).update(sample)
        return self._in_integers(int(sample))

    def _in_floats(self, *values: "Any") -> "Any":
        """Return its twin. None is made unless all `values` are finite; the first is a sample."""
        if not self._twin:
            from .floats import twin_of

            self._twin = twin_of(self, values)
            self._state[self._output_word] = 0
            self._use(self._twin.update)
        return self._twin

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
