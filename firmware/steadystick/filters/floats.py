"""What each filter's twin in floats has. A twin is loaded when a sample is not a small integer.

A Pico's floats have seven digits. So where a small change to a large value could be rounded away,
the twins work with differences, or keep what the rounding lost.
"""

from math import isfinite

from ..support.viper import micropython


@micropython.native  # bytecode would ask the heap for its frame, at each call
def finite(number: float) -> float:
    """Return a sample as a float, or else refuse it."""
    try:
        if isfinite(number):
            return float(number)
    except TypeError:
        raise TypeError(f"a sample must be a number, got {repr(number)}")  # noqa: B904
    raise ValueError(f"a sample must be finite, got {number}")  # it would spoil every later output
