"""Gate: stretch the position along its own direction, so that the rim lands on the outline.

A stick's gate is seldom the circle or the square that a program wants. So:

    position *= the outline's reach / the gate's reach,  both in the position's direction

Directions are counted anticlockwise from +x, 32 of them, evenly along the sides of a square.
Between two of them the gain is interpolated, which makes the rim there a straight line.

A direction is Q10. Gains are Q14 and below 3, so the largest product is below 2^31.
"""

from ..stages.frame import POSITION, Y
from ..support.numbers import FULL
from ..support.steps import Step, records, step_of
from ..support.viper import micropython, object, ptr32

_GAINS = 1  # one for each direction, and the first again

_SIDE = 8  # directions
# In thousandths, as a reach is. Each is over by the most that interpolation takes off.
_CIRCLE = 1007
_SQUARE = 1002


@micropython.viper
def _stretch(frame: ptr32, state: ptr32) -> object:
    x = frame[POSITION]
    y = frame[Y + POSITION]
    x_size = abs(x)
    y_size = abs(y)
    if x_size > y_size:
        major = x_size
        direction = (y << 12) // x + (0 if x > 0 else 2 * _SIDE << 10)
    elif y:
        major = y_size
        direction = (_SIDE << 10 if y > 0 else 3 * _SIDE << 10) - (x << 12) // y
    else:
        return None
    before = _GAINS + ((direction >> 10) & (4 * _SIDE - 1))
    gain = state[before] + ((state[before + 1] - state[before]) * (direction & 1023) >> 10)
    if major * gain > FULL << 14:  # past the rim: stop at the square's edge
        gain = ((FULL << 14) - 1) // major + 1
    x_size = x_size * gain >> 14
    y_size = y_size * gain >> 14
    x_size -= x_size >> 15  # rounding the gain up may have taken it one past FULL
    y_size -= y_size >> 15
    frame[POSITION] = x_size if x > 0 else 0 - x_size
    frame[Y + POSITION] = y_size if y > 0 else 0 - y_size


def gate_step(gate: tuple[int, ...], is_square: bool) -> Step:
    outline = [_CIRCLE << 14] * _SIDE
    if is_square:  # whose side is 4 directions long each way from an axis
        from ..support.roots import square_root

        for along in range(5):
            outline[along] = outline[-along] = square_root(16 + along * along << 24) * _SQUARE
    shared = records(1, _GAINS + len(gate) + 1)
    state = shared[0]
    for place in range(len(gate) + 1):
        state[_GAINS + place] = outline[place % _SIDE] // gate[place % len(gate)]
    return step_of(_stretch, shared)
