"""The arrays that viper code works on. docs/architecture.md has its rules, and their reasons."""

from typing import Any

from .viper import array, ptr32

NEXT = 0  # a record's first word: the bytes from here to the next axis's record, or 0 in the last
WRAP = 0x3FFFFFFF  # times and counts wrap here, as MicroPython's ticks do
WORD_BYTES = 4


def words(count: int) -> ptr32:
    """Return `count` 32-bit words, all zero. Whoever passes on its address must keep it alive."""
    zeros: Any = array("i", bytearray(WORD_BYTES * count))
    return zeros
