"""Averages over a ring of the latest samples, rounded to nearest with halves going up."""

from .._numbers import integer
from .._viper import const, micropython, object, ptr32, uint, words
from .base import Filter

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from collections.abc import Iterable

    from .base import Update

_OUTPUT = const(0)
_SIZE = const(1)
_NEWEST = const(2)  # the word that holds the latest sample
_TOTAL = const(3)  # sliding: the sum of the ring; weighted: the sum of the weights
_RING = const(4)  # `size` samples, and after them any weights

_BIAS = const(65536)  # keeps stored samples non-negative
_LIMIT = const(65535)
_MAX_SIZE = const(4096)
_MAX_WEIGHT = const(32767)


def _sliding(
    state_at: uint, admit: "Update", integers: range, any_error: "type[Exception]"
) -> "Update":
    @micropython.viper
    def update(sample: object) -> object:
        # Whole counts, so the sum is exact and cannot drift. It stays below 4096 * 2^17 = 2^29.
        state = ptr32(uint(state_at))
        try:
            integers[sample]  # raises for a float, or an integer that a cast would wrap
        except any_error:
            return admit(sample)
        value = int(sample)
        if not (-_LIMIT <= value <= _LIMIT and state[_OUTPUT]):
            return admit(sample)
        entering = value + _BIAS
        size = state[_SIZE]
        slot = state[_NEWEST] - 1
        if slot < _RING:
            slot += size
        state[_NEWEST] = slot
        state[_TOTAL] = state[_TOTAL] - state[slot] + entering
        state[slot] = entering
        state[_OUTPUT] = (state[_TOTAL] + (size >> 1)) // size
        return integers[state[_OUTPUT]]

    return update


def _weighted(
    state_at: uint, admit: "Update", integers: range, any_error: "type[Exception]"
) -> "Update":
    @micropython.viper
    def update(sample: object) -> object:
        # Whole counts. The sum stays within 32767 * 65535.5, which is below 2^31.
        state = ptr32(uint(state_at))
        try:
            integers[sample]  # raises for a float, or an integer that a cast would wrap
        except any_error:
            return admit(sample)
        value = int(sample)
        if not (-_LIMIT <= value <= _LIMIT and state[_OUTPUT]):
            return admit(sample)
        ring_end = _RING + state[_SIZE]
        slot = state[_NEWEST] - 1
        if slot < _RING:
            slot = ring_end - 1
        state[slot] = value + _BIAS
        state[_NEWEST] = slot
        total = state[_TOTAL] >> 1
        for weight_slot in range(ring_end, ring_end + state[_SIZE]):
            total += state[weight_slot] * (state[slot] - _BIAS)
            slot += 1
            if slot == ring_end:
                slot = _RING
        state[_OUTPUT] = total // state[_TOTAL] + _BIAS
        return integers[state[_OUTPUT]]

    return update


@micropython.viper
def _fill_ring(state: ptr32, value: int) -> object:
    state[_NEWEST] = _RING
    ring_end = _RING + state[_SIZE]
    for slot in range(_RING, ring_end):
        state[slot] = value + _BIAS


class SlidingAverage(Filter):
    """The mean of the last `size` samples, at a cost that does not depend on `size`."""

    _twin_name = "FloatSlidingAverage"

    def __init__(self, size: int, initial: "float | None" = None) -> None:
        size = integer("size", size, 1, _MAX_SIZE)
        state = words(_RING + size)
        state[_SIZE] = size
        super().__init__(state, _sliding, initial)

    def _fill(self, value: int) -> None:
        state = self._state
        _fill_ring(state, value)
        state[_TOTAL] = state[_SIZE] * (value + _BIAS)


class WeightedAverage(Filter):
    """The mean of the latest samples under non-negative integer `weights`, newest first."""

    _twin_name = "FloatWeightedAverage"

    def __init__(self, weights: "Iterable[int]", initial: "float | None" = None) -> None:
        checked = [integer("each of weights", weight, 0, _MAX_WEIGHT) for weight in weights]
        size = integer("the length of weights", len(checked), 1, _MAX_SIZE)
        state = words(_RING + 2 * size)
        state[_SIZE] = size
        state[_TOTAL] = integer("the sum of weights", sum(checked), 1, _MAX_WEIGHT)
        for age, weight in enumerate(checked):
            state[_RING + size + age] = weight
        super().__init__(state, _weighted, initial)

    def _fill(self, value: int) -> None:
        _fill_ring(self._state, value)
