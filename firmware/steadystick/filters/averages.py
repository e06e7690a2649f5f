"""Averages of the latest samples, rounded to nearest with halves going up.

Sums are in whole counts, so they are exact and cannot drift. The largest is 32767 × 65535.5,
which is below 2^31.
"""

from collections.abc import Iterable

from ..support.numbers import integer
from ..support.types import Smoother
from ..support.viper import micropython, ptr32
from .base import VALUE, Filter
from .window import NEWEST, RING, SIZE, TOTAL, fill, latest, ring

_MOST_SAMPLES = 4096
_MOST_WEIGHT = 32767


@micropython.viper
def _sliding(state: ptr32, sample: int) -> int:
    size = state[SIZE]
    slot = state[NEWEST] - 1 if state[NEWEST] > RING else RING + size - 1
    state[NEWEST] = slot
    state[TOTAL] = state[TOTAL] - state[slot] + sample
    state[slot] = sample
    state[VALUE] = (state[TOTAL] + (size >> 1)) // size
    return state[VALUE]


@micropython.viper
def _weighted(state: ptr32, sample: int) -> int:
    weights = RING + state[SIZE]  # they follow the ring, and TOTAL is their sum
    slot = state[NEWEST] - 1 if state[NEWEST] > RING else weights - 1
    state[NEWEST] = slot
    state[slot] = sample
    total = state[TOTAL] >> 1
    for weight in range(weights, weights + state[SIZE]):
        total += state[weight] * state[slot]
        slot = slot + 1 if slot + 1 < weights else RING
    state[VALUE] = total // state[TOTAL]
    return state[VALUE]


class SlidingAverage(Filter):
    """The mean of the last `size` samples, at a cost that does not depend on `size`."""

    def __init__(self, size: int, initial: float | None = None) -> None:
        super().__init__(ring(integer("size", size, 1, _MOST_SAMPLES)), _sliding, initial)

    def _fill(self, value: int) -> None:
        fill(self._state, self._state[SIZE], value)
        self._state[TOTAL] = self._state[SIZE] * value

    def _new_twin(self) -> Smoother:
        from .float_windows import FloatSlidingAverage

        return FloatSlidingAverage(latest(self._state))


class WeightedAverage(Filter):
    """The mean of the latest samples under non-negative integer `weights`, newest first."""

    def __init__(self, weights: Iterable[int], initial: float | None = None) -> None:
        checked = [integer("each of weights", weight, 0, _MOST_WEIGHT) for weight in weights]
        size = integer("the length of weights", len(checked), 1, _MOST_SAMPLES)
        state = ring(size, size)
        state[TOTAL] = integer("the sum of weights", sum(checked), 1, _MOST_WEIGHT)
        for slot, weight in enumerate(checked, RING + size):
            state[slot] = weight
        super().__init__(state, _weighted, initial)

    def _fill(self, value: int) -> None:
        fill(self._state, self._state[SIZE], value)

    def _new_twin(self) -> Smoother:
        from .float_windows import FloatWeightedAverage

        state = self._state
        return FloatWeightedAverage(latest(state), list(state[RING + state[SIZE] :]))
