"""Axis snap: a direction near an axis becomes exactly that axis, and the rest stretch to fit.

A hand cannot push quite straight. With slope = minor / major, and the length kept:

    slope' = max(slope - snap, 0) / (1 - snap)
"""

from .._numbers import square_root
from .._viper import const, micropython, object, ptr32
from .core import Stage

# The frame's words, as core.py has them.
_POSITION = const(10)
_Y = const(19)
_FULL = const(32767)
_ZERO = const(32768)

# Slopes and gains are Q14, and below 2, so no product passes 2^30.
_ONE = const(1 << 14)
_SNAP = const(1)
_SLOPE_GAIN = const(2)  # Q12, and below 7
_GAINS = const(3)  # that keep the length, at each 32nd of slope, and one spare
_WORDS = const(37)


@micropython.viper
def _snap(frame: ptr32, state: ptr32) -> object:
    x = frame[_POSITION] - _ZERO
    y = frame[_Y + _POSITION] - _ZERO
    x_size = x if x > 0 else 0 - x
    y_size = y if y > 0 else 0 - y
    major = x_size if x_size > y_size else y_size
    if not major:
        return None
    slope = ((x_size + y_size - major) << 14) // major
    before = _GAINS + (slope >> 9)
    gain = state[before] + ((state[before + 1] - state[before]) * (slope & 511) >> 9)
    major = major * gain >> 14
    if major > _FULL:
        major = _FULL
    slope -= state[_SNAP]
    slope = slope * state[_SLOPE_GAIN] >> 12 if slope > 0 else 0
    minor = major * slope >> 14 if slope < _ONE else major
    x_size, y_size = major if x_size > y_size else minor, minor if x_size > y_size else major
    frame[_POSITION] = _ZERO + x_size if x > 0 else _ZERO - x_size
    frame[_Y + _POSITION] = _ZERO + y_size if y > 0 else _ZERO - y_size


def _tangent(centidegrees: int) -> int:
    angle = centidegrees * 11438 // 4000  # in radians: 40 degrees is 11438 in Q14
    square = angle * angle >> 14
    return angle * (15 * _ONE - square) // (15 * _ONE - 6 * square) + 1  # Padé, good to 0.01%


class AxisSnap(Stage):
    made_from = ("axis_snap", "shape")

    def __init__(self, centidegrees: int, shape: str) -> None:
        super().__init__(_snap, 1, _WORDS)
        state = self.records[0]
        snap = state[_SNAP] = _tangent(centidegrees)
        state[_SLOPE_GAIN] = (_ONE << 12) // (_ONE - snap) + 1
        for place in range(_WORDS - _GAINS):
            slope = min(place << 9, _ONE)
            snapped = max(slope - snap, 0) * _ONE // (_ONE - snap)
            squared = ((_ONE**2 + slope**2) << 28) // (_ONE**2 + snapped**2)
            state[_GAINS + place] = square_root(squared) if shape == "circle" else _ONE
