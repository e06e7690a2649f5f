"""The shape that every filter shares.

A filter is a viper function, `step(state, sample)`, and the array that it works on.
A step is given only samples in range, and writes its result to word 0 as well as returning it.
"""

from .._numbers import is_integer
from .._viper import address, const, micropython, object, ptr32

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, Protocol

    class Smoother(Protocol):
        def update(self, sample: int) -> int: ...
        def reset(self, value: int) -> None: ...


LIMIT = const(65535)


def within(value: int, limit: int) -> int:
    return limit if value > limit else -limit if value < -limit else value


def clamped(sample: int) -> int:
    if not is_integer(sample):
        raise TypeError(f"a sample must be an integer, got {repr(sample)}")
    return within(int(sample), LIMIT)


def is_smoother(candidate: object) -> bool:
    return hasattr(candidate, "update") and hasattr(candidate, "reset")


class Filter:
    def __init__(
        self, step: "Callable[[Any, int], int]", state: ptr32, initial: "int | None"
    ) -> None:
        self._state = state
        # One tuple, since unpacking is several times quicker than looking up each part.
        self._started: tuple[Any, ...] = (step, self._argument(), -LIMIT, LIMIT)
        self._parts: tuple[Any, ...] = (Filter._first_step, self, -LIMIT, LIMIT)
        if initial is not None:
            self.reset(initial)

    @micropython.viper
    def update(self, sample: object) -> object:
        """Take one sample, clamped to -65535..65535, and return the smoothed value."""
        # `sample` stays an object here: as a viper int it would wrap before it was clamped.
        step, state, lowest, highest = self._parts
        if sample > highest or sample < lowest:
            int(sample)  # refuses a float
            sample = highest if sample > highest else lowest
        return step(state, sample)

    @property
    def value(self) -> int:
        """The last smoothed value."""
        return self._state[0]

    def reset(self, value: int) -> None:
        """Forget the past, as if `value` had always been the input."""
        value = clamped(value)
        self._fill(value)
        self._state[0] = value
        self._parts = self._started

    def _first_step(self, sample: int) -> int:
        Filter.reset(self, sample)
        return Filter.update(self, sample)

    def _argument(self) -> object:
        return address(self._state)

    def _fill(self, value: int) -> None:
        raise NotImplementedError


@micropython.viper
def _call(update: object, sample: object) -> object:
    return update(sample)


def stage(smoother: "Smoother") -> "tuple[Any, ...]":
    """Return `(step, state)`, the quickest way to run a started filter on samples in range."""
    overridden = "update" in getattr(smoother, "__dict__", ())
    if isinstance(smoother, Filter) and type(smoother).update is Filter.update and not overridden:
        return smoother._started[:2]
    return _call, smoother.update
