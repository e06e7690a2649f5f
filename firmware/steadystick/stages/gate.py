"""Gate: stretch the position along its own direction, so that the rim lands on the outline.

A stick's gate is seldom the circle or the square that a program wants. So:

    position *= the outline's reach / the gate's reach,  both in the position's direction

Directions are counted anticlockwise from +x, 32 of them, evenly along the sides of a square.
Between two of them the gain is interpolated, which makes the rim there a straight line.
"""

from .._numbers import square_root
from .._viper import const, micropython, object, ptr32
from ..calibration.values import GATE_DIRECTIONS, gate_direction
from .core import Stage

# The frame's words, as core.py has them.
_POSITION = const(10)
_Y = const(19)
_FULL = const(32767)
_ZERO = const(32768)

_GAINS = const(1)  # one for each direction, and the first again


@micropython.viper
def _stretch(frame: ptr32, state: ptr32) -> object:
    # Gains are Q14 and below 3, so the largest product is below 2^31. A direction is Q10.
    x = frame[_POSITION] - _ZERO
    y = frame[_Y + _POSITION] - _ZERO
    x_size = x if x > 0 else 0 - x
    y_size = y if y > 0 else 0 - y
    if x_size > y_size:
        major = x_size
        direction = (y << 12) // x + (32 << 10 if x > 0 else 16 << 10)
    elif y:
        major = y_size
        direction = (8 << 10 if y > 0 else 24 << 10) - (x << 12) // y
    else:
        return None
    before = _GAINS + ((direction >> 10) & 31)
    gain = state[before] + ((state[before + 1] - state[before]) * (direction & 1023) >> 10)
    if major * gain > _FULL << 14:  # past the rim: stop at the square's edge
        gain = ((_FULL << 14) - 1) // major + 1
    x_size = x_size * gain >> 14
    y_size = y_size * gain >> 14
    x_size -= x_size >> 15  # rounding the gain up may have taken it one past FULL
    y_size -= y_size >> 15
    frame[_POSITION] = _ZERO + x_size if x > 0 else _ZERO - x_size
    frame[_Y + _POSITION] = _ZERO + y_size if y > 0 else _ZERO - y_size


class Gate(Stage):
    made_from = ("gate", "shape")

    def __init__(self, gate: "tuple[int, ...]", shape: str) -> None:
        super().__init__(_stretch, 1, _GAINS + GATE_DIRECTIONS + 1)
        state = self.records[0]
        for place, reach in enumerate(gate):  # in thousandths
            x, y = gate_direction(place)
            if shape == "square":  # out to the square, whose side is 4 steps from the centre
                state[_GAINS + place] = square_root((x * x + y * y) << 24) * 1002 // reach
            else:  # 0.7% over, which is the most that interpolation takes off
                state[_GAINS + place] = (1007 << 14) // reach
        state[_GAINS + GATE_DIRECTIONS] = state[_GAINS]
