"""Track the centre: follow a rest that wanders, and never learn a hand.

It follows *changes* that are as slow as wander, so a held stick teaches it nothing. A hand could
be that slow too, so everywhere that the rest has been since the last release still reads as rest.
"""

from .._viper import const, micropython, object, ptr32, uint, words
from . import LANE_WORDS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..sampling.pipeline import Stage
    from ..sampling.settings import Settings

_LANE = const(64)
_RAW = const(1)
_NOISE = const(3)
_LANES = const(4)
_VALUE = const(6)
_FAULT = const(11)

# Whole counts. A block sums at most 4000 readings, and products are of two travels, halved.
_CENTER = const(0)
_BELOW = const(1)
_ABOVE = const(2)
_LOW_REST = const(3)  # the span that reads as rest
_HIGH_REST = const(4)
_REST = const(5)
_SUM = const(6)
_LEFT = const(7)
_BLOCK = const(8)
_LAST_MEAN = const(9)
_AWAY = const(10)  # blocks since it was last at rest, if it has left
_SLOWEST = const(11)  # a change in one block beyond this, and noise, is a hand's
_NEAR = const(12)

_BOUND_PERCENT = const(15)


@micropython.viper
def _track(frame_at: uint, state_at: uint) -> object:
    lane = ptr32(frame_at)[_LANES]
    while lane:
        lane -= _LANE
        axis = ptr32(frame_at + lane)
        state = ptr32(state_at + lane)

        # Move VALUE to where it would be about the calibrated centre, keeping the ends.
        value = state[_CENTER]
        beyond = axis[_VALUE] - state[_HIGH_REST]
        if beyond > 0:
            left = value + state[_ABOVE] - state[_HIGH_REST]
            value += beyond * (state[_ABOVE] >> 1) // (left >> 1) if left > 1 else 0
        elif axis[_VALUE] < state[_LOW_REST]:
            left = state[_LOW_REST] - value + state[_BELOW]
            beyond = state[_LOW_REST] - axis[_VALUE]
            value -= beyond * (state[_BELOW] >> 1) // (left >> 1) if left > 1 else 0
        axis[_VALUE] = 0 if value >> 31 else 65535 if value >> 16 else value

        state[_SUM] = state[_SUM] + axis[_RAW]
        state[_LEFT] = state[_LEFT] - 1
        if state[_LEFT]:
            continue
        mean = state[_SUM] // state[_BLOCK]
        change = mean - state[_LAST_MEAN]
        state[_LAST_MEAN] = mean
        state[_SUM] = 0
        state[_LEFT] = state[_BLOCK]
        rest = state[_REST]
        near = state[_NEAR]
        off = mean - rest
        slowest = state[_SLOWEST] + (axis[_NOISE] >> 6)
        if off > near + near or 0 - off > near + near or ptr32(frame_at)[_FAULT]:
            state[_AWAY] += 1 if state[_AWAY] < 64 else 0
        elif change > slowest or 0 - change > slowest:
            state[_AWAY] += 1 if 0 < state[_AWAY] < 64 else 0
        else:
            if state[_AWAY]:  # a release: make up for the wander that it may have missed
                if 0 - near < off < near:
                    state[_LOW_REST] = rest
                    state[_HIGH_REST] = rest
                most = (state[_AWAY] + 1) * state[_SLOWEST]
                most = most if most < near else near
                change = most if off > most else off if off > 0 - most else 0 - most
                state[_AWAY] = 0
            rest += change
            lowest = state[_CENTER] - state[_BELOW] * _BOUND_PERCENT // 100
            highest = state[_CENTER] + state[_ABOVE] * _BOUND_PERCENT // 100
            rest = lowest if rest < lowest else highest if rest > highest else rest
            state[_REST] = rest
            if rest < state[_LOW_REST]:
                state[_LOW_REST] = rest
            if rest > state[_HIGH_REST]:
                state[_HIGH_REST] = rest


def build(settings: "Settings", _frame: ptr32) -> "Stage":
    block = max(settings.rate_hz * 2 // 5, 1)
    state = words(settings.axes * LANE_WORDS)
    for axis, (low, center, high) in enumerate(settings.travels()):
        lane, travel = axis * LANE_WORDS, max(center - low, high - center)
        for word in (_CENTER, _LOW_REST, _HIGH_REST, _REST, _LAST_MEAN):
            state[lane + word] = center
        state[lane + _BELOW], state[lane + _ABOVE] = center - low, high - center
        state[lane + _LEFT] = state[lane + _BLOCK] = block
        state[lane + _SLOWEST] = travel * block // (400 * settings.rate_hz) + 1  # 0.25% a second
        state[lane + _NEAR] = travel // 40
    return _track, state
