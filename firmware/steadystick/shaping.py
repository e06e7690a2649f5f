"""From smoothed counts to a position: hold still, calibrate, then shape."""

from ._checks import integer, noise_q4, number
from ._viper import const, micropython, ptr32, words

FULL = const(32767)

_X = const(0)  # the results: written here, and read only by indexing the array
_Y = const(1)
_SERIAL = const(2)  # changes with every sample
_BAND = const(3)  # a held axis ignores moves up to this size
_SETTLING = const(4)  # the samples that an axis must spend within the band before it is held
_DEADZONE = const(5)  # radii, where FULL is the calibrated end
_LIVE_ZONE = const(6)  # from the deadzone's edge to the margin's
_CURVE = const(7)
_LONGEST = const(8)  # FULL for a circle; for a square, enough to reach the corners
_AXES_END = const(9)
_FIRST_AXIS = const(10)

# Each axis's words, counted from its first.
_ANCHOR = const(0)
_AWAKE = const(1)  # samples left until it is held
_CENTER = const(2)
_BELOW = const(3)  # the travel on each side; 0 if it has no such side
_ABOVE = const(4)
_INVERTED = const(5)
_AXIS_WORDS = const(6)


@micropython.viper
def shape(state: ptr32, value: int, next_value: int):  # type: ignore[no-untyped-def]
    # Sizes are whole counts, kept apart from their signs. The largest products are
    # 65535 * FULL and 2 * FULL^2, both below 2^31.
    axis = _FIRST_AXIS
    x = 0
    y = 0
    negative = 0  # bit 0 for x, bit 1 for y
    sign_bit = 1
    while axis < state[_AXES_END]:
        if value < 0:
            value = 0
        elif value > 65535:
            value = 65535

        # Hold: follow exactly while the axis moves, and freeze once it has settled.
        anchor = state[axis + _ANCHOR]
        awake = state[axis + _AWAKE]
        if (value - anchor if value > anchor else anchor - value) > state[_BAND]:
            state[axis + _ANCHOR] = value
            state[axis + _AWAKE] = state[_SETTLING]
        elif awake:
            state[axis + _AWAKE] = awake - 1
            if awake == 1:
                state[axis + _ANCHOR] = value
        else:
            value = anchor

        # Calibrate: each side has its own scale.
        size = value - state[axis + _CENTER]
        if size < 0:
            size = 0 - size
            travel = state[axis + _BELOW]
            negative |= sign_bit
        else:
            travel = state[axis + _ABOVE]
        if state[axis + _INVERTED]:
            negative ^= sign_bit
        if size < travel:
            size = (size * FULL + (travel >> 1)) // travel
        else:
            size = FULL if travel else 0
        if sign_bit == 1:
            x = size
        else:
            y = size
        sign_bit = 2
        value = next_value
        axis += _AXIS_WORDS

    square = x * x + y * y
    deadzone = state[_DEADZONE]
    if square <= deadzone * deadzone:
        x = 0
        y = 0
    else:
        # A guess within 7%, then two Newton steps. Rounding up keeps the result in the circle.
        major = x if x > y else y
        radius = major + ((x + y - major) * 3 >> 3)
        radius = (radius + square // radius) >> 1
        radius = (radius + square // radius) >> 1
        if radius * radius < square:
            radius += 1

        length = (radius - deadzone) * FULL // state[_LIVE_ZONE]
        if length >= FULL:
            if length > state[_LONGEST]:
                length = state[_LONGEST]
            if radius - major <= 1:  # within half a degree of an axis: make it exactly full
                radius = major
                if x == major:
                    y = 0
                else:
                    x = 0
        elif state[_CURVE]:
            cube = (length * length >> 15) * length >> 15
            length -= (length - cube) * state[_CURVE] // 100
        x = x * length // radius
        y = y * length // radius
        if x > FULL:
            x = FULL
        if y > FULL:
            y = FULL
    state[_X] = 0 - x if negative & 1 else x
    state[_Y] = 0 - y if negative & 2 else y
    state[_SERIAL] = (state[_SERIAL] + 1) & 0xFF


class Shaper:
    """The settings and memory of `shape`, for one axis or two."""

    def __init__(self, deadzone: float, margin: float, outline: str, curve: int) -> None:
        inner = number("deadzone", deadzone, 0, 99, 100)
        outer = 10000 - number("margin", margin, 0, 99, 100)
        if outer - inner < 100:
            raise ValueError(f"deadzone + margin must be in 0..99, got {deadzone} + {margin}")
        if outline not in ("circle", "square"):
            raise ValueError(f"shape must be 'circle' or 'square', got {repr(outline)}")
        state = self.state = words(_FIRST_AXIS + 2 * _AXIS_WORDS)
        state[_DEADZONE] = inner * FULL // 10000
        state[_LIVE_ZONE] = outer * FULL // 10000 - state[_DEADZONE]
        state[_CURVE] = integer("curve", curve, 0, 100)
        state[_LONGEST] = FULL if outline == "circle" else 65535
        state[_AXES_END] = _FIRST_AXIS

    def hold_against(self, noise: float, rate_hz: int) -> None:
        self.state[_BAND] = noise_q4(noise) * 5 // 64  # 1.25 times the noise
        self.state[_SETTLING] = max(rate_hz // 5, 25)

    def add_axis(
        self, travel: "tuple[int, int, int]", centered: bool, invert: bool, reading: int
    ) -> None:
        low, center, high = travel
        if not centered:
            center = high if invert else low
        state = self.state
        axis = state[_AXES_END]
        state[axis + _ANCHOR] = reading
        state[axis + _AWAKE] = 0 if reading == center else state[_SETTLING]
        state[axis + _CENTER] = center
        state[axis + _BELOW] = center - low
        state[axis + _ABOVE] = high - center
        state[axis + _INVERTED] = 1 if invert else 0
        state[_AXES_END] = axis + _AXIS_WORDS

    def position(self) -> "tuple[int, int]":
        state = self.state
        while True:  # if a sample interrupts the two reads, read again
            serial = state[_SERIAL]
            x, y = state[_X], state[_Y]
            if serial == state[_SERIAL]:
                return x, y
