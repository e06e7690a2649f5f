"""Rotate: turn the position anticlockwise, for a stick that is mounted askew or sideways.

    x' = x cos θ - y sin θ        y' = x sin θ + y cos θ

That takes a square's corners outside the square, and its sides inside. So the result is scaled
along its own direction: for a square, until its larger axis is as large as it was, and for a
circle, only as far as it takes to stay within FULL.

The sine and cosine are Q15. The largest product is √2 × FULL × 2^15, which is below 2^31.
"""

from ..stages.frame import POSITION, Y
from ..support.numbers import FULL
from ..support.steps import Step, records, step_of
from ..support.viper import micropython, object, ptr32

_COSINE = 1
_SINE = 2
_IS_SQUARE = 3
_ROTATE_WORDS = 4

_HALF = 1 << 14
_RIGHT_ANGLE = 9000  # in hundredths of a degree
_HALF_PI = 1647099  # Q20


@micropython.viper
def _rotate(frame: ptr32, state: ptr32) -> object:
    x = frame[POSITION]
    y = frame[Y + POSITION]
    new_x = (x * state[_COSINE] - y * state[_SINE] + _HALF) >> 15
    new_y = (x * state[_SINE] + y * state[_COSINE] + _HALF) >> 15
    x_size = abs(new_x)
    y_size = abs(new_y)
    major = max(x_size, y_size)
    wanted = min(major, FULL)
    if state[_IS_SQUARE]:
        x = abs(x)
        y = abs(y)
        wanted = max(x, y)
    if major != wanted and major:
        x_size = x_size * wanted // major
        y_size = y_size * wanted // major
    frame[POSITION] = x_size if new_x > 0 else 0 - x_size
    frame[Y + POSITION] = y_size if new_y > 0 else 0 - y_size


def _sine(centidegrees: int) -> int:
    """Return it by Taylor's series. With no floats, every interpreter gives the same."""
    half_turns, rest = divmod(centidegrees, 2 * _RIGHT_ANGLE)
    angle = min(rest, 2 * _RIGHT_ANGLE - rest) * _HALF_PI // _RIGHT_ANGLE
    square, total = angle * angle >> 20, angle
    for power in (9, 7, 5, 3):
        total = angle - (total * square >> 20) // (power * (power - 1))
    size = (total + 16) >> 5
    return -size if half_turns % 2 else size


def rotate_step(degrees: float, is_square: bool) -> Step:
    centidegrees = round(100 * degrees)
    shared = records(1, _ROTATE_WORDS)
    state = shared[0]
    state[_COSINE], state[_SINE] = _sine(centidegrees + _RIGHT_ANGLE), _sine(centidegrees)
    state[_IS_SQUARE] = is_square
    return step_of(_rotate, shared)
