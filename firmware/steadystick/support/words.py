"""The arrays that viper code works on. Code that runs in a sample keeps to these rules:

- It makes no float and allocates nothing. In bytecode, an integer beyond ±2^30 allocates, and so
  does assigning four values at once, adding a member to an object, or calling a closure that has
  over five captured names and arguments.
- Coefficients are derived with integers, because the Pico's floats are single precision.
- Viper wraps silently at 32 bits, and only on the board. host_tests/checked.py makes that an error.
- Write `0 - a`, since up to MicroPython 1.28, viper's `-a` also negates `a`.
- `abs`, `min` and `max` take only plain names, and the build writes them out.
- Steps take addresses, which convert faster than arrays. Whoever hands one out keeps its array.
- Never index a pointer with one of the first three locals, which 1.26 and 1.27 can corrupt.
- Never chain an assignment through a word past the 32nd, since mpy-cross 1.25 loses the value.
"""

from typing import Any

from .viper import array, ptr32

NEXT = 0  # a record's first word: the bytes from here to the next axis's record, or 0 in the last
WRAP = 0x3FFFFFFF  # times and counts wrap here, as MicroPython's ticks do
WORD_BYTES = 4


def words(count: int) -> ptr32:
    """Return `count` 32-bit words, all zero. Whoever passes on its address must keep it alive."""
    zeros: Any = array("i", bytearray(WORD_BYTES * count))
    return zeros
