"""Hold and scale: from the level to the position. They share a function, which saves a call.

Hold: a smoothed level still moves by a count or two. So it is followed exactly while it moves, and
frozen once it has stayed within a band for a fifth of a second, or 25 samples if that is longer.
Noise alone leaves the band now and then. So within four bands of where it froze, the output moves
only when the level leaves the band, and not at every sample.

Scale: a stick's rest is not half way between its ends, so each side has its own scale.

    -1 ─────────────────── 0 ═══ 0 ─────────────── 1
    low end             zero low   zero high       high end

All is in whole counts. The largest product is 65535 × FULL, which is below 2^31.
"""

from ..filters.tracker import LEVEL
from ..support.numbers import FULL
from ..support.viper import micropython, object, ptr32, uint
from ..support.words import NEXT
from .frame import ANCHOR, BAND, GAP_US, HELD, OFFSET, POSITION

# An axis's travel. judges/center.py moves the zero and the rest.
LOW_END = 1
ZERO_LOW = 2
ZERO_HIGH = 3
HIGH_END = 4
HOLD_US = 5
SETTLING_US = 6  # left until the level is frozen
_FROZEN_AT = 7  # or _MOVING
REST = 8  # the place in the zero where it was last still
TRAVEL_WORDS = 9

_MOVING = 1 << 20  # far from any level
_MOVING_BANDS = 4
FEWEST_HOLD_SAMPLES = 25


@micropython.viper
def hold_and_scale(axis: ptr32, travel: ptr32) -> object:
    frame = axis
    while True:
        level = axis[LEVEL]
        moved = level - axis[ANCHOR]
        if abs(moved) > axis[BAND]:
            moved = level - travel[_FROZEN_AT]
            if abs(moved) > _MOVING_BANDS * axis[BAND]:
                travel[_FROZEN_AT] = _MOVING
            axis[ANCHOR] = axis[HELD] = level
            travel[SETTLING_US] = travel[HOLD_US]
        elif travel[SETTLING_US] > 0:
            travel[SETTLING_US] = travel[SETTLING_US] - frame[GAP_US]
            if travel[SETTLING_US] <= 0:
                axis[ANCHOR] = axis[HELD] = travel[_FROZEN_AT] = level
            elif travel[_FROZEN_AT] == _MOVING:
                axis[HELD] = level

        axis[OFFSET] = axis[HELD] - travel[REST]
        if axis[HELD] < travel[ZERO_LOW]:
            distance = travel[ZERO_LOW] - axis[HELD]
            side = travel[ZERO_LOW] - travel[LOW_END]
            sign = -1
        else:
            distance = axis[HELD] - travel[ZERO_HIGH]
            side = travel[HIGH_END] - travel[ZERO_HIGH]
            sign = 1
        if distance <= 0 or side <= 0:
            axis[POSITION] = 0
        else:
            size = (distance * FULL + (side >> 1)) // side if distance < side else FULL
            axis[POSITION] = sign * size

        if not axis[NEXT]:
            break
        axis = ptr32(uint(axis) + axis[NEXT])
        travel = ptr32(uint(travel) + travel[NEXT])
