"""A running median. After the ring come the same samples, in rising order."""

from ..support.numbers import integer
from ..support.types import Smoother
from ..support.viper import micropython, ptr32
from .base import VALUE, Filter
from .window import NEWEST, RING, SIZE, fill, latest, ring


@micropython.viper
def _median(state: ptr32, sample: int) -> int:
    lowest = RING + state[SIZE]
    highest = lowest + state[SIZE] - 1
    slot = state[NEWEST] - 1 if state[NEWEST] > RING else lowest - 1
    state[NEWEST] = slot
    leaving = state[slot]
    state[slot] = sample

    # The leaving sample opens a gap, which slides to where the new one belongs.
    gap = lowest
    while state[gap] != leaving:
        gap += 1
    while gap > lowest and state[gap - 1] > sample:
        state[gap] = state[gap - 1]
        gap -= 1
    while gap < highest and state[gap + 1] < sample:
        state[gap] = state[gap + 1]
        gap += 1
    state[gap] = sample
    state[VALUE] = state[(lowest + highest) >> 1]
    return state[VALUE]


class Median(Filter):
    """The middle of the last `size` samples. It removes spikes up to `size // 2` samples long."""

    def __init__(self, size: int = 3, initial: float | None = None) -> None:
        size = integer("size", size, 1, 255)
        if size % 2 == 0:
            raise ValueError(f"size must be an odd integer in 1..255, got {size}")
        super().__init__(ring(size, size), _median, initial)

    def _fill(self, value: int) -> None:
        fill(self._state, 2 * self._state[SIZE], value)

    def _new_twin(self) -> Smoother:
        from .float_windows import FloatMedian

        return FloatMedian(latest(self._state))
