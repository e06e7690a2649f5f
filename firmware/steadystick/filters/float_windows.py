"""The averages and the median, in floats. Each starts from its latest samples, newest first.

Each has a ring, in which a sample goes one slot below the last, and replaces the oldest.
"""

from ..support.viper import micropython
from .floats import finite


class FloatSlidingAverage:
    """A running sum of floats would drift, so this one never takes a sample out of a sum.

    The window is this lap's samples, and the end of the last lap's. Until a slot is filled again,
    it holds the sum of the last lap's samples that are below it. Sums are of offsets from a base.
    """

    _slot: int
    _this_lap: float

    def __init__(self, latest: list[float]) -> None:
        self._ring, self._size = latest, len(latest)
        self._start_lap()

    @micropython.native
    def update(self, sample: float) -> float:
        sample = finite(sample)
        ring, slot, base = self._ring, self._slot, self._base
        last_lap, ring[slot] = ring[slot], sample
        if not slot:
            return self._start_lap()
        self._slot = slot - 1
        self._this_lap = this_lap = self._this_lap + (sample - base)
        self.value = value = base + (this_lap + last_lap) / self._size
        return value

    @micropython.native
    def _start_lap(self) -> float:
        ring, total = self._ring, 0.0
        self._base = base = ring[0]  # the newest, so it stays in the window for the whole lap
        for slot in range(self._size):
            ring[slot], total = total, total + (ring[slot] - base)
        self._slot, self._this_lap = self._size - 1, 0.0
        self.value = base + total / self._size
        return self.value

    def reset(self, value: float) -> None:
        self._ring = [value] * self._size
        self._start_lap()


class FloatWeightedAverage:
    def __init__(self, latest: list[float], weights: list[int]) -> None:
        self._ring, self._newest, self.value = latest, 0, latest[0]
        self._weights, self._total = weights, sum(weights)
        self._heaviest = weights.index(max(weights))

    @micropython.native
    def update(self, sample: float) -> float:
        sample, ring = finite(sample), self._ring
        self._newest = (self._newest - 1) % len(ring)
        slot = self._newest - len(ring)  # below 0, so that counting up goes round the ring
        ring[slot] = sample
        base, offsets = ring[slot + self._heaviest], 0.0
        for weight in self._weights:
            offsets += weight * (ring[slot] - base)
            slot += 1
        self.value = base + offsets / self._total
        return self.value

    def reset(self, value: float) -> None:
        self._ring, self.value = [value] * len(self._ring), value


class FloatMedian:
    """It keeps the same samples in rising order, too."""

    def __init__(self, latest: list[float]) -> None:
        self._ring, self._newest, self._rising = latest, 0, sorted(latest)
        self.value = self._rising[len(latest) // 2]

    def update(self, sample: float) -> float:
        sample, ring, rising = finite(sample), self._ring, self._rising
        self._newest = slot = (self._newest - 1) % len(ring)
        rising.pop(_place(rising, ring[slot]))
        rising.insert(_place(rising, sample), sample)
        ring[slot] = sample
        self.value = rising[len(ring) // 2]
        return self.value

    def reset(self, value: float) -> None:
        self._ring = [value] * len(self._ring)
        self._rising, self.value = self._ring[:], value


def _place(rising: list[float], sample: float) -> int:
    """Return the first place in `rising` that is not below `sample`. MicroPython has no bisect."""
    low, high = 0, len(rising)
    while low < high:
        middle = (low + high) >> 1
        if rising[middle] < sample:
            low = middle + 1
        else:
            high = middle
    return low
