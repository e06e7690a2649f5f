"""Steps: the viper functions that a sample runs, each with the words that it works on."""

from collections.abc import Callable
from typing import Any

from .types import Link
from .viper import address, ptr32
from .words import NEXT, WORD_BYTES, words


class Step:
    """A sample calls `function(frame, argument)`. `kept` is whatever the argument points to."""

    def __init__(self, function: Callable[..., Any], argument: object, kept: Any = None) -> None:
        self.function, self.argument, self.kept = function, argument, kept


def records(axes: int, size: int, spare: int = 0) -> list[ptr32]:
    """Return a record of `size` words for each of one or two axes, and then `spare` words."""
    first = words(axes * size + spare)
    if axes == 1:
        return [first]
    first[NEXT] = WORD_BYTES * size
    return [first, memoryview(first)[size:]]  # type: ignore[list-item]


def step_of(function: Callable[..., Any], each_axis: list[ptr32]) -> Step:
    """Pair a viper function with its records. It takes an address sooner than an array."""
    return Step(function, address(each_axis[0]), each_axis[0])


def chained(steps: list[Step]) -> Link:
    """Return nested tuples of (function, argument, the rest), which viper walks quickly."""
    link: Link = None
    for step in reversed(steps):
        link = (step.function, step.argument, link)
    return link
