"""A running median."""

from .._numbers import integer
from .._viper import const, micropython, ptr32, words
from .base import Filter

_VALUE = const(0)
_SIZE = const(1)
_OLDEST = const(2)  # a place in the ring
_SORTED = const(3)  # `size` samples in rising order, and after them the ring

_BIAS = const(65536)  # keeps stored samples non-negative; nothing here passes 2^17


@micropython.viper
def _select(state: ptr32, sample: int) -> int:
    sample += _BIAS
    size = state[_SIZE]
    ring = _SORTED + size
    oldest = state[_OLDEST]
    leaving = state[ring + oldest]
    state[ring + oldest] = sample
    state[_OLDEST] = oldest + 1 if oldest + 1 < size else 0

    # The leaving sample opens a gap, which slides to where the new one belongs.
    gap = _SORTED
    while state[gap] != leaving:
        gap += 1
    while gap > _SORTED and state[gap - 1] > sample:
        state[gap] = state[gap - 1]
        gap -= 1
    while gap + 1 < ring and state[gap + 1] < sample:
        state[gap] = state[gap + 1]
        gap += 1
    state[gap] = sample

    middle = state[_SORTED + (size >> 1)] - _BIAS
    state[_VALUE] = middle
    return middle


class Median(Filter):
    """The middle of the last `size` samples. It removes spikes up to `size // 2` samples long."""

    def __init__(self, size: int = 3, initial: "int | None" = None) -> None:
        size = integer("size", size, 1, 255)
        if size % 2 == 0:
            raise ValueError(f"size must be an odd integer in 1..255, got {size}")
        state = words(_SORTED + 2 * size)
        state[_SIZE] = size
        super().__init__(_select, state, initial)

    def _fill(self, value: int) -> None:
        state = self._state
        for slot in range(_SORTED, len(state)):
            state[slot] = value + _BIAS
