"""Range: a position in the program's own units, through a little backlash.

    with a centre:  value = middle + round(position × the distance from the middle to that end)
    without one:    value = first + floor(position × the number of values)

Near the boundary between two values, the least noise would flicker between them. So the position
that is used follows a move exactly, and turns back only for more than noise could do: twice the
hold's band. Each end, and the rest, is always reached.

This runs when the program reads, and not in a sample. So the published output stays at full
scale for whatever else follows it, and an output that is put at rest needs no converting.

Positions are Q16 here, and multiply a number of values a byte at a time, so that each product fits.
"""

from collections.abc import Callable

from .._numbers import FARTHEST, FULL, integer
from .._types import Options, Travel
from .._viper import micropython, ptr32, uint
from .._words import NEXT, records
from ..sample.frame import BAND, HELD, STRETCH, Y
from ..sample.outline import WHOLE

_FURTHEST = 1  # the position at which this move has been furthest
_HEADING = 2  # 1, -1, or 0 for neither
_HAS_BEEN_READ = 3
_REST_VALUE = 4
_STEPS_UP = 5  # from the rest to each end
_STEPS_DOWN = 6
_SIGN = 7  # -1 if the range is reversed
_IS_CENTERED = 8
_BACKLASH_GAIN = 9  # Q8: for each count of the band
_LEAST_BACKLASH = 10
_ZERO_END = 11  # in counts
_FINE_TRAVEL = 12  # in counts, if there are more values than positions; otherwise 0
_RANGE_WORDS = 13

_END = 65535
_MOST_BACKLASH_GAIN = 1 << 17
_USUAL_BACKLASH = 128  # with no noise, unless that is over a quarter of a step


def ends(name: str, value: tuple[int, int]) -> tuple[int, int]:
    """Return the values at the two ends of a travel, which may be in either order."""
    if not (isinstance(value, (tuple, list)) and len(value) == 2 and value[0] != value[1]):
        raise ValueError(f"{name} must be two different integers, as (0, 180), got {repr(value)}")
    first, last = (integer("each end of " + name, end, -FARTHEST, FARTHEST) for end in value)
    return first, last


def _converter(x_record: ptr32) -> Callable[[uint, int, int], int]:
    @micropython.viper
    def in_range(frame_at: uint, is_y: int, output: int) -> int:
        frame = ptr32(frame_at)
        state = ptr32(x_record)
        if is_y and not state[NEXT]:
            return 0
        if is_y:
            state = ptr32(uint(state) + state[NEXT])
        size = output if output > 0 else 0 - output
        if size == FULL:
            size = _END
        elif size and state[_FINE_TRAVEL]:  # a source may have a 16th bit, which scaling lost
            distance = frame[HELD] - state[_ZERO_END]
            scaled = (distance if distance > 0 else 0 - distance) * FULL
            lost = (scaled + (state[_FINE_TRAVEL] >> 1)) % state[_FINE_TRAVEL]
            size += size + 2 * lost // state[_FINE_TRAVEL]
        else:
            size += size + (size >> 14)
        position = size if output > 0 else 0 - size

        band = frame[BAND] if frame[BAND] > frame[Y + BAND] else frame[Y + BAND]
        backlash = (band * state[_BACKLASH_GAIN] >> 8) * frame[STRETCH] >> 4
        moved = position - state[_FURTHEST]
        heading = 1 if moved > 0 else -1
        if not state[_HAS_BEEN_READ]:
            state[_HAS_BEEN_READ] = 1
        elif moved * heading > state[_LEAST_BACKLASH] + backlash:
            state[_HEADING] = heading
        elif moved and (size == _END or not size):  # reaching it by so little starts no move
            state[_HEADING] = 0
        elif heading != state[_HEADING]:
            position -= moved
        state[_FURTHEST] = position

        size = position if position > 0 else 0 - position
        steps = state[_STEPS_UP] if position > 0 else state[_STEPS_DOWN]
        if size < _END:
            scale = steps if state[_IS_CENTERED] else steps + 1
            fine = size * (scale & 0xFF) + (state[_IS_CENTERED] << 15)
            steps = size * (scale >> 16) + ((size * (scale >> 8 & 0xFF) + (fine >> 8)) >> 8)
        return state[_REST_VALUE] + (steps if position > 0 else 0 - steps) * state[_SIGN]

    return in_range


def build(settings: Options, travels: list[Travel]) -> Callable[[uint, int, int], int]:
    """Return a function of the frame, an axis's number and its output, which gives the value."""
    (first, last), centered = settings["range"], bool(settings["centered"])
    rest = (first + last + 1) // 2 if centered else first
    sides = [side for low, zero, high in travels for side in (zero - low, high - zero) if side]
    live_zone = WHOLE - round(100 * settings["margin"]) - round(100 * settings["deadzone"])
    live_counts = max(min(sides) * live_zone // WHOLE, 1)
    steepest_percent = 100 + 2 * settings["curve"]
    gain = (2 * _END << 8) * steepest_percent // (100 * live_counts)
    each_axis = records(len(travels), _RANGE_WORDS)
    for state in each_axis:
        state[_REST_VALUE] = rest
        state[_STEPS_UP], state[_STEPS_DOWN] = abs(last - rest), abs(rest - first)
        state[_SIGN], state[_IS_CENTERED] = 1 if first < last else -1, centered
        state[_BACKLASH_GAIN] = min(gain, _MOST_BACKLASH_GAIN)
        state[_LEAST_BACKLASH] = min(_END // 4 // (state[_STEPS_UP] + 1), _USUAL_BACKLASH) or 1
    if not centered and abs(last - first) > FULL:
        low, zero_end, high = travels[0]
        each_axis[0][_ZERO_END], each_axis[0][_FINE_TRAVEL] = zero_end, high - low
    return _converter(each_axis[0])
