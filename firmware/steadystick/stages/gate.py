"""Gate: stretch VALUE along its own direction, so that the measured rim lands on the outline.

Directions are counted anticlockwise from +x, 32 of them, evenly along the sides of a square.
Between two of them the gain is interpolated, which makes the rim there a straight line.
"""

from .._numbers import square_root
from .._viper import const, micropython, object, ptr32, uint, words
from ..calibration.values import GATE_DIRECTIONS, gate_direction

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..sampling.pipeline import Stage
    from ..sampling.settings import Settings

_FULL = const(32767)
_ZERO = const(32768)
_Y = const(16)
_VALUE = const(6)


@micropython.viper
def _stretch(frame_at: uint, gains_at: uint) -> object:
    # Gains are Q14 and below 3, so the largest product is below 2^31. A direction is Q10.
    frame = ptr32(frame_at)
    x = frame[_VALUE] - _ZERO
    y = frame[_Y + _VALUE] - _ZERO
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
    gains = ptr32(gains_at + (direction >> 8 & 31 << 2))
    gain = gains[0] + ((gains[1] - gains[0]) * (direction & 1023) >> 10)
    if major * gain > _FULL << 14:  # past the rim: stop at the square's edge
        gain = ((_FULL << 14) - 1) // major + 1
    x_size = x_size * gain >> 14
    y_size = y_size * gain >> 14
    x_size -= x_size >> 15  # rounding the gain up may have taken it one past FULL
    y_size -= y_size >> 15
    frame[_VALUE] = _ZERO + x_size if x > 0 else _ZERO - x_size
    frame[_Y + _VALUE] = _ZERO + y_size if y > 0 else _ZERO - y_size


def build(settings: "Settings", _frame: ptr32) -> "Stage":
    gains = words(GATE_DIRECTIONS + 1)
    for place, reach in enumerate(settings.gate or ()):
        x, y = gate_direction(place)
        if settings.shape == "square":  # out to the square, whose side is 4 steps from the centre
            gains[place] = square_root((x * x + y * y) << 24) * 1002 // reach
        else:  # 0.7% over, which is the most that interpolation takes off
            gains[place] = (1007 << 14) // reach
    gains[GATE_DIRECTIONS] = gains[0]
    return _stretch, gains
