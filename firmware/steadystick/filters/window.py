"""What the averages and the median share: a ring of the latest samples."""

from ..support.viper import micropython, object, ptr32
from ..support.words import words
from .base import FILTER_WORDS

SIZE = FILTER_WORDS
NEWEST = SIZE + 1  # the word that has the latest sample. Older ones follow it, round the ring.
TOTAL = SIZE + 2
RING = SIZE + 3


def ring(size: int, spare: int = 0) -> ptr32:
    """Return a filter's array, with a ring of `size` samples and then `spare` words."""
    state = words(RING + size + spare)
    state[SIZE], state[NEWEST] = size, RING
    return state


@micropython.viper
def fill(state: ptr32, count: int, value: int) -> object:
    for slot in range(RING, RING + count):
        state[slot] = value


def latest(state: ptr32) -> list[float]:
    """Return the ring's samples, newest first."""
    size, newest = state[SIZE], state[NEWEST] - RING
    return [float(state[RING + (newest + age) % size]) for age in range(size)]
