"""Outline: keep the position's direction, and give it its final length.

A stick does not return to quite the same rest, nor reach quite the same end. So with
t = (radius - deadzone) / (1 - margin - deadzone), kept within 0..1:

    length = anti_deadzone + (1 - anti_deadzone) * (t + curve * (t³ - t)),  or 0 if t = 0

For a square, t may pass 1, and each axis is limited instead. In the margin, a direction within
half a degree of an axis eases onto it, so that a full push reads exactly full.

Sizes are kept apart from their signs. The largest products are 65535 × FULL and 2 × FULL², both
below 2^31.
"""

from ..support.numbers import FULL
from ..support.viper import micropython, object, ptr32
from .frame import POSITION, SHAPED, Y

DEADZONE = 1  # radii, where FULL is the calibrated end
LIVE_ZONE = 2  # from the deadzone's edge to the margin's
CURVE = 3  # percent
LEAST = 4  # Q15
LONGEST = 5  # FULL for a circle; for a square, enough to reach the corners
X_SIGN = 6
Y_SIGN = 7
OUTLINE_WORDS = 8

_ON_AXIS = 256  # half a degree, at full
WHOLE = 10000  # percentages are rounded to hundredths


@micropython.viper
def outline(frame: ptr32, state: ptr32) -> object:
    x = frame[POSITION]
    y = frame[Y + POSITION]
    squared = x * x + y * y
    if squared <= state[DEADZONE] * state[DEADZONE]:
        frame[SHAPED] = 0
        return None
    x_sign = -1 if x < 0 else 1
    y_sign = -1 if y < 0 else 1
    x *= x_sign
    y *= y_sign

    # A guess within 7%, then two Newton steps. Rounding up keeps the result in the circle.
    radius = x + (y * 3 >> 3) if x > y else y + (x * 3 >> 3)
    radius = (radius + squared // radius) >> 1
    radius = (radius + squared // radius) >> 1
    if radius * radius < squared:
        radius += 1

    length = (radius - state[DEADZONE]) * FULL // state[LIVE_ZONE]
    if length < FULL:
        if state[CURVE]:
            cube = (length * length >> 15) * length >> 15
            length -= (length - cube) * state[CURVE] // 100
        length += (FULL - length) * state[LEAST] >> 15
        x = x * length // radius
        y = y * length // radius
    else:
        # Pressed into the margin beside an axis, it eases onto that axis and is exactly full.
        ease = length - FULL if length - FULL < _ON_AXIS else _ON_AXIS
        if length > state[LONGEST]:
            length = state[LONGEST]
        minor = min(x, y)
        major = (x + y - minor) * length // radius
        if minor < ease + ease:
            minor = (minor - ease) << 1 if minor > ease else 0
        minor = minor * length // radius
        if minor < _ON_AXIS or major > FULL:
            major = FULL
        if minor > FULL:
            minor = FULL
        x, y = major if x >= y else minor, minor if x >= y else major
    frame[SHAPED] = (y * y_sign * state[Y_SIGN] << 16) | (x * x_sign * state[X_SIGN] & 0xFFFF)
