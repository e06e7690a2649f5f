"""The arrays that viper code works on. docs/architecture.md has its rules, and their reasons."""

from collections.abc import Callable
from typing import Any

from .viper import address, array, ptr32

NEXT = 0  # a record's first word: the bytes from here to the next axis's record, or 0 in the last
WRAP = 0x3FFFFFFF  # times and counts wrap here, as MicroPython's ticks do
_WORD_BYTES = 4


def words(count: int) -> ptr32:
    """Return `count` 32-bit words, all zero. Whoever passes on its address must keep it alive."""
    zeros: Any = array("i", bytearray(_WORD_BYTES * count))
    return zeros


def records(axes: int, size: int, spare: int = 0) -> list[ptr32]:
    """Return a record of `size` words for each of one or two axes, and then `spare` words."""
    first: Any = words(axes * size + spare)
    if axes == 1:
        return [first]
    first[NEXT] = _WORD_BYTES * size
    return [first, memoryview(first)[size:]]  # type: ignore[list-item]


def step_of(function: Callable[..., Any], each_axis: list[ptr32]) -> tuple[Any, Any, Any]:
    """Pair a viper function with its records. It takes an address sooner than an array."""
    return function, address(each_axis[0]), each_axis[0]
