"""Axis snap: a direction near an axis becomes exactly that axis, and the rest stretch to fit.

A hand cannot push quite straight. With slope = minor / major:

    slope' = max(slope - snap, 0) / (1 - snap)
    major' = major × √(1 + slope²) / √(1 + slope'²),  which keeps the length; in a square, major

Slopes and roots are Q14, and below 2, so no product passes 2^30.
"""

from ..stages.frame import POSITION, Y
from ..support.numbers import FULL
from ..support.steps import Step, records, step_of
from ..support.viper import micropython, object, ptr32

_SNAP = 1
_SLOPE_GAIN = 2  # Q12, and below 7
_IS_CIRCLE = 3
_SNAP_WORDS = 4

_ONE = 1 << 14
_RISE, _BEND = 7956, 1170  # √(1 + q) is 1 + q (rise - bend q) to 0.1%, for q in 0..1
_FORTY_DEGREES = 11438  # in radians


@micropython.viper
def _snap(frame: ptr32, state: ptr32) -> object:
    x = frame[POSITION]
    y = frame[Y + POSITION]
    x_size = abs(x)
    y_size = abs(y)
    major = max(x_size, y_size)
    if not major:
        return None
    slope = ((x_size + y_size - major) << 14) // major
    snapped = (slope - state[_SNAP]) * state[_SLOPE_GAIN] >> 12 if slope > state[_SNAP] else 0
    if snapped > _ONE:
        snapped = _ONE
    if state[_IS_CIRCLE]:
        square = slope * slope >> 14
        major *= _ONE + (square * (_RISE - (_BEND * square >> 14)) >> 14)
        square = snapped * snapped >> 14
        major //= _ONE + (square * (_RISE - (_BEND * square >> 14)) >> 14)
        if major > FULL:
            major = FULL
    minor = major * snapped >> 14
    frame[POSITION] = (major if x_size > y_size else minor) * (1 if x > 0 else -1)
    frame[Y + POSITION] = (minor if x_size > y_size else major) * (1 if y > 0 else -1)


def _tangent(degrees: float) -> int:
    angle = round(100 * degrees) * _FORTY_DEGREES // 4000
    square = angle * angle >> 14
    return angle * (15 * _ONE - square) // (15 * _ONE - 6 * square) + 1  # Padé, good to 0.01%


def snap_step(degrees: float, is_square: bool) -> Step:
    shared = records(1, _SNAP_WORDS)
    state = shared[0]
    state[_SNAP] = _tangent(degrees)
    state[_SLOPE_GAIN] = (_ONE << 12) // (_ONE - state[_SNAP]) + 1
    state[_IS_CIRCLE] = not is_square
    return step_of(_snap, shared)
