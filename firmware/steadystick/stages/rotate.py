"""Rotate: turn the position anticlockwise, for a stick that is mounted askew or sideways.

    x' = x cos θ - y sin θ        y' = x sin θ + y cos θ

That takes a square's corners outside the square, and its sides inside. So the result is scaled
along its own direction: for a square, until its larger axis is as large as it was, and for a
circle, only as far as it takes to stay within FULL.
"""

from .._viper import const, micropython, object, ptr32
from .core import Stage

# The frame's words, as core.py has them.
_POSITION = const(10)
_Y = const(19)
_FULL = const(32767)
_ZERO = const(32768)

_COSINE = const(1)  # Q15, biased
_SINE = const(2)
_IS_SQUARE = const(3)
_WORDS = const(4)

_ONE = const(1 << 15)
_TURN_CENTIDEGREES = const(36000)


@micropython.viper
def _rotate(frame: ptr32, state: ptr32) -> object:
    # The largest product is √2 × FULL × 2^15, which is below 2^31.
    x = frame[_POSITION] - _ZERO
    y = frame[_Y + _POSITION] - _ZERO
    cosine = state[_COSINE] - _ONE
    sine = state[_SINE] - _ONE
    new_x = (x * cosine - y * sine + (_ONE >> 1)) >> 15
    new_y = (x * sine + y * cosine + (_ONE >> 1)) >> 15
    if not state[_IS_SQUARE] and -_FULL <= new_x <= _FULL and -_FULL <= new_y <= _FULL:
        frame[_POSITION] = _ZERO + new_x
        frame[_Y + _POSITION] = _ZERO + new_y
        return None

    x_size = new_x if new_x > 0 else 0 - new_x
    y_size = new_y if new_y > 0 else 0 - new_y
    major = x_size if x_size > y_size else y_size
    wanted = _FULL
    if state[_IS_SQUARE]:
        x = x if x > 0 else 0 - x
        y = y if y > 0 else 0 - y
        wanted = x if x > y else y
    if major != wanted and major:
        x_size = x_size * wanted // major
        y_size = y_size * wanted // major
    frame[_POSITION] = _ZERO + x_size if new_x > 0 else _ZERO - x_size
    frame[_Y + _POSITION] = _ZERO + y_size if new_y > 0 else _ZERO - y_size


def _sine(centidegrees: int) -> int:
    """Return it in Q15, by Taylor's series. With no floats, every interpreter gives the same."""
    two_pi = 6746518852  # Q30, as is all below
    term = angle = centidegrees % _TURN_CENTIDEGREES * two_pi // _TURN_CENTIDEGREES
    total = 0
    for power in range(3, 31, 2):
        total += term
        term = -(term * angle * angle >> 60) // (power * (power - 1))
    return (total + (1 << 14)) >> 15


class Rotate(Stage):
    made_from = ("rotate", "shape", "invert_x", "invert_y")

    def __init__(self, centidegrees: int, shape: str, invert_x: bool, invert_y: bool) -> None:
        super().__init__(_rotate, 1, _WORDS)
        if invert_x != invert_y:  # a later stage mirrors it, which reverses a turn
            centidegrees = -centidegrees
        state = self.records[0]
        state[_COSINE] = _sine(centidegrees + _TURN_CENTIDEGREES // 4) + _ONE
        state[_SINE] = _sine(centidegrees) + _ONE
        state[_IS_SQUARE] = shape == "square"
