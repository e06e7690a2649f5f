"""A running median."""

from .._numbers import integer
from .._viper import const, micropython, object, ptr32, uint, words
from .base import Filter

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from .base import Update

_OUTPUT = const(0)
_SIZE = const(1)
_OLDEST = const(2)  # a place in the ring
_SORTED = const(3)  # `size` samples in rising order, and after them the ring

_BIAS = const(65536)  # keeps stored samples non-negative; nothing here passes 2^17
_LIMIT = const(65535)


def _median(
    state_at: uint, admit: "Update", integers: range, any_error: "type[Exception]"
) -> "Update":
    @micropython.viper
    def update(sample: object) -> object:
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
        ring = _SORTED + size
        oldest = state[_OLDEST]
        leaving = state[ring + oldest]
        state[ring + oldest] = entering
        state[_OLDEST] = oldest + 1 if oldest + 1 < size else 0

        # The leaving sample opens a gap, which slides to where the new one belongs.
        gap = _SORTED
        while state[gap] != leaving:
            gap += 1
        while gap > _SORTED and state[gap - 1] > entering:
            state[gap] = state[gap - 1]
            gap -= 1
        while gap + 1 < ring and state[gap + 1] < entering:
            state[gap] = state[gap + 1]
            gap += 1
        state[gap] = entering

        state[_OUTPUT] = state[_SORTED + (size >> 1)]
        return integers[state[_OUTPUT]]

    return update


class Median(Filter):
    """The middle of the last `size` samples. It removes spikes up to `size // 2` samples long."""

    _twin_name = "FloatMedian"

    def __init__(self, size: int = 3, initial: "float | None" = None) -> None:
        size = integer("size", size, 1, 255)
        if size % 2 == 0:
            raise ValueError(f"size must be an odd integer in 1..255, got {size}")
        state = words(_SORTED + 2 * size)
        state[_SIZE] = size
        super().__init__(state, _median, initial)

    def _fill(self, value: int) -> None:
        state = self._state
        for slot in range(_SORTED, len(state)):
            state[slot] = value + _BIAS
