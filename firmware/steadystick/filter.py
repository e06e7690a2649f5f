"""The shape that every filter shares.

A filter is a viper function, `step(state, sample)`, and the array that it works on.
A step is given only samples in range, and writes its result to word 0 as well as returning it.
"""

from ._checks import is_integer
from ._viper import const, micropython, ptr32

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, Protocol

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
    def __init__(
        self, step: "Callable[[ptr32, int], int]", state: ptr32, initial: "int | None"
    ) -> None:
        lowest, highest = -_LIMIT, _LIMIT
        next_step: Callable[[ptr32, int], int]

        def start(value: int) -> None:
            nonlocal next_step
            self._fill(value)
            state[0] = value
            next_step = step

        def first_step(state: ptr32, sample: int) -> int:
            start(clamped(sample))
            return step(state, sample)

        next_step = first_step

        # A closure saves the attribute look-ups, which cost more than the arithmetic.
        # It must close over at most four names, or each call allocates.
        # `sample` stays an object here: as a viper int it would wrap before it was clamped.
        @micropython.viper
        def update(sample):  # type: ignore[no-untyped-def]
            if sample > highest or sample < lowest:
                int(sample)  # refuses a float
                sample = highest if sample > highest else lowest
            return next_step(state, sample)

        self._step = step
        self._state = state
        self._start = start
        self._update: Callable[[int], int] = update
        if type(self).update is Filter.update:
            self.update = update  # type: ignore[method-assign]
        if initial is not None:
            self.reset(initial)

    def update(self, sample: int) -> int:
        """Take one sample, clamped to -65535..65535, and return the smoothed value."""
        return self._update(sample)

    @property
    def value(self) -> int:
        """The last smoothed value."""
        return self._state[0]

    def reset(self, value: int) -> None:
        """Forget the past, as if `value` had always been the input."""
        self._start(clamped(value))

    def _fill(self, value: int) -> None:
        raise NotImplementedError


@micropython.viper
def _call(update, sample):  # type: ignore[no-untyped-def]
    return update(sample)


def stage(smoother: "Smoother") -> "tuple[Callable[[Any, int], int], Any]":
    """Return `(step, state)`, the quickest way to run a started filter on samples in range."""
    if isinstance(smoother, Filter) and smoother.update is smoother._update:
        return smoother._step, smoother._state
    return _call, smoother.update
