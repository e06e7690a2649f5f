"""Outline: keep the direction of VALUE, give it its final length, and publish it.

length = least + (1 - least) * curve((radius - deadzone) / (1 - margin - deadzone))
"""

from .._viper import const, micropython, object, ptr32, uint, words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..sampling.pipeline import Stage
    from ..sampling.settings import Settings

_FULL = const(32767)
_ZERO = const(32768)
_Y = const(16)
_OUTPUT = const(0)
_VALUE = const(6)
_VETO = const(7)
_RESTING = const(8)
_MUTE = const(2)

_DEADZONE = const(0)  # radii, where FULL is the calibrated end
_LIVE_ZONE = const(1)  # from the deadzone's edge to the margin's
_CURVE = const(2)
_LEAST = const(3)
_LONGEST = const(4)  # FULL for a circle; for a square, enough to reach the corners
_FLIP_X = const(5)
_FLIP_Y = const(6)
_REST_SQUARE = const(7)
_WORDS = const(8)

_ON_AXIS = const(256)  # half a degree, at full
_NARROWEST_REST = const(983)  # 3%: with no deadzone, a stick could never be seen at rest


@micropython.viper
def _outline(frame_at: uint, state_at: uint) -> object:
    # Sizes are kept apart from their signs. The largest products are 65535 * FULL and
    # 2 * FULL^2, both below 2^31.
    state = ptr32(state_at)
    frame = ptr32(frame_at)
    x = frame[_VALUE] - _ZERO
    y = frame[_Y + _VALUE] - _ZERO
    square = x * x + y * y
    if frame[_VETO]:
        if frame[_VETO] & _MUTE:
            frame[_RESTING] = 1 if square <= state[_REST_SQUARE] else 0
            frame[_OUTPUT] = 0
        return None
    if square <= state[_DEADZONE] * state[_DEADZONE]:
        frame[_OUTPUT] = 0
        return None
    x_sign = x >> 31  # -1 or 0, and (n ^ sign) - sign takes it off or puts it on
    y_sign = y >> 31
    x = (x ^ x_sign) - x_sign
    y = (y ^ y_sign) - y_sign

    # A guess within 7%, then two Newton steps. Rounding up keeps the result in the circle.
    radius = x + (y * 3 >> 3) if x > y else y + (x * 3 >> 3)
    radius = (radius + square // radius) >> 1
    radius = (radius + square // radius) >> 1
    if radius * radius < square:
        radius += 1

    length = (radius - state[_DEADZONE]) * _FULL // state[_LIVE_ZONE]
    if length < _FULL:
        if state[_CURVE]:
            cube = (length * length >> 15) * length >> 15
            length -= (length - cube) * state[_CURVE] // 100
        length += (_FULL - length) * state[_LEAST] >> 15
        x = x * length // radius
        y = y * length // radius
    else:
        # Pressed into the margin beside an axis, it eases onto that axis and is exactly full.
        ease = length - _FULL if length - _FULL < _ON_AXIS else _ON_AXIS
        if length > state[_LONGEST]:
            length = state[_LONGEST]
        minor = x if x < y else y
        major = (x + y - minor) * length // radius
        if minor < ease + ease:
            minor = (minor - ease) << 1 if minor > ease else 0
        minor = minor * length // radius
        if minor < _ON_AXIS or major > _FULL:
            major = _FULL
        if minor > _FULL:
            minor = _FULL
        x, y = major if x >= y else minor, minor if x >= y else major

    x_sign ^= 0 - state[_FLIP_X]
    y_sign ^= 0 - state[_FLIP_Y]
    frame[_OUTPUT] = ((x ^ x_sign) - x_sign) << 16 | ((y ^ y_sign) - y_sign) & 0xFFFF


def build(settings: "Settings", _frame: ptr32) -> "Stage":
    state = words(_WORDS)
    state[_DEADZONE] = settings.inner * _FULL // 10000
    state[_LIVE_ZONE] = settings.outer * _FULL // 10000 - state[_DEADZONE]
    state[_CURVE] = settings.curve
    state[_LEAST] = (settings.least << 15) // 10000
    state[_LONGEST] = _FULL if settings.shape == "circle" else 65535
    state[_FLIP_X] = 1 if settings.invert_x else 0
    state[_FLIP_Y] = 1 if settings.invert_y else 0
    state[_REST_SQUARE] = max(state[_DEADZONE], _NARROWEST_REST) ** 2
    return _outline, state
