"""Steps: the viper functions that a sample runs, each with the words that it works on."""

from collections import namedtuple
from collections.abc import Callable
from typing import Any

from .types import Records
from .viper import address
from .words import NEXT, WORD_BYTES, words

# A sample calls `function(frame, argument)`. `kept` is whatever the argument points to.
Step = namedtuple("Step", ("function", "argument", "kept"))


def records(axes: int, size: int, spare: int = 0) -> Records:
    """Return a record of `size` words for each of one or two axes, and then `spare` words."""
    first = words(axes * size + spare)
    if axes == 1:
        return (first,)
    first[NEXT] = WORD_BYTES * size
    return first, memoryview(first)[size:]  # type: ignore[return-value]


def step_of(function: Callable[..., Any], each_axis: Records) -> Step:
    """Pair a viper function with its records. It takes an address sooner than an array."""
    return Step(function, address(each_axis[0]), each_axis[0])
