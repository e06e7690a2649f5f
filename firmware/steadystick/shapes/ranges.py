"""Range: a position in the program's own units, through a little backlash.

    with a centre:  value = middle + round(position × the distance from the middle to that end)
    without one:    value = first + floor(position × the number of values)

Near the boundary between two values, the least noise would flicker between them. So the position
that is used follows a move exactly, and turns back only when the control has turned back by more
than noise could. That backlash is twice the hold's band. Each end, and the rest, is always reached.

This runs when the program reads, and not in a sample. So the published output stays at full
scale for whatever else follows it, and an output that is put at rest needs no converting.

A range in floats is first worked out in integers, at full scale, so it is just as steady.

Positions are Q16 here. One is multiplied by the number of values a byte at a time, so that each
product fits in a word.
"""

from typing import Any

from ..settings import Settings
from ..stages.frame import BAND, HELD, STRETCH, Y
from ..stages.outline import WHOLE
from ..support.numbers import FARTHEST, FULL, number
from ..support.steps import records
from ..support.types import Ends, InRange, Range, Travel
from ..support.viper import micropython, object, ptr32, uint
from ..support.words import NEXT

# An axis's record.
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


_END = 65535  # the Q16 position at an end
_MOST_BACKLASH_GAIN = 1 << 17
_USUAL_BACKLASH = 128  # with no noise, unless that is over a quarter of a step


def _is_pair(value: object) -> bool:
    return isinstance(value, (tuple, list)) and len(value) == 2


def _axis_ends(value: Any) -> Ends:
    """Return two integers, or two floats if either end is one."""
    if _is_pair(value):
        for end in value:
            number("each end of range", end, -FARTHEST, FARTHEST, 1)
        kind = float if any(isinstance(end, float) for end in value) else int
        if kind(value[0]) != kind(value[1]):
            return kind(value[0]), kind(value[1])
    raise ValueError(
        "range must be two different numbers, as (0, 180), or such a pair for each axis, "
        f"got {repr(value)}"
    )


def checked_range(value: Any, axes: int) -> Range:
    """Return the values at the two ends of a travel, in either order, or a pair for each axis."""
    if not (_is_pair(value) and all(map(_is_pair, value))):
        return _axis_ends(value)
    if axes == 1:
        raise ValueError(f"range must be one pair for one axis, got {repr(value)}")
    return _axis_ends(value[0]), _axis_ends(value[1])


def _in_integers(x_record: ptr32) -> InRange:
    @micropython.viper
    def in_range(frame_at: uint, is_y: int, output: int) -> int:
        frame = ptr32(frame_at)
        state = ptr32(x_record)
        if is_y and not state[NEXT]:
            return 0
        if is_y:
            state = ptr32(uint(state) + state[NEXT])

        # Widen the output to a Q16 position.
        size = abs(output)
        if size == FULL:
            size = _END
        elif size and state[_FINE_TRAVEL]:  # a source may have a 16th bit, which scaling lost
            distance = frame[HELD] - state[_ZERO_END]
            scaled = abs(distance) * FULL
            lost = (scaled + (state[_FINE_TRAVEL] >> 1)) % state[_FINE_TRAVEL]
            size += size + 2 * lost // state[_FINE_TRAVEL]
        else:
            size += size + (size >> 14)
        position = size if output > 0 else 0 - size

        # Take up the backlash: a small move against the heading leaves the position as it was.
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

        # Turn the position into a number of steps from the rest's value.
        size = abs(position)
        steps = state[_STEPS_UP] if position > 0 else state[_STEPS_DOWN]
        if size < _END:
            scale = steps if state[_IS_CENTERED] else steps + 1
            fine = size * (scale & 0xFF) + (state[_IS_CENTERED] << 15)
            steps = size * (scale >> 16) + ((size * (scale >> 8 & 0xFF) + (fine >> 8)) >> 8)
        return state[_REST_VALUE] + (steps if position > 0 else 0 - steps) * state[_SIGN]

    return in_range


def _in_floats(in_range: InRange, pairs: list[Any], centered: bool) -> InRange:
    """Wrap `in_range`, to scale each axis whose ends are floats from full scale to those ends."""
    scales: list[Any] = [None, None]
    for axis, (first, last) in enumerate(pairs):
        if isinstance(first, float):
            rest = (first + last) / 2 if centered else first
            scales[axis] = (first, rest, last, (last - rest) / FULL)

    @micropython.viper
    def in_floats(frame_at: object, is_y: object, output: object) -> object:
        x_scale, y_scale = scales  # here, since capturing both would make each call allocate
        value = in_range(frame_at, is_y, output)
        scale = y_scale if is_y else x_scale
        if not scale:
            return value
        first, rest, last, gain = scale
        if int(value) == FULL:
            return last
        return first if int(value) == -FULL else rest + gain * value

    return in_floats


def converter(settings: Settings, travels: list[Travel]) -> InRange:
    """Return a function of the frame, an axis's number and its output, which gives the value."""
    given: Any = settings.range
    centered = bool(settings.centered)
    pairs = list(given) if _is_pair(given[0]) else [given] * len(travels)
    full_scale = (-FULL, FULL) if centered else (0, FULL)
    whole_pairs = [full_scale if isinstance(pair[0], float) else pair for pair in pairs]
    # Find the most that one count of the reading can move the position, which sizes the backlash.
    sides = [side for low, zero, high in travels for side in (zero - low, high - zero) if side]
    live_zone = WHOLE - round(100 * settings.margin) - round(100 * settings.deadzone)
    live_counts = max(min(sides) * live_zone // WHOLE, 1)
    steepest_percent = 100 + 2 * settings.curve
    gain = (2 * _END << 8) * steepest_percent // (100 * live_counts)
    each_axis = records(len(travels), _RANGE_WORDS)
    for state, (first, last) in zip(each_axis, whole_pairs):
        rest = (first + last + 1) // 2 if centered else first
        state[_REST_VALUE] = rest
        state[_STEPS_UP], state[_STEPS_DOWN] = abs(last - rest), abs(rest - first)
        state[_SIGN], state[_IS_CENTERED] = 1 if first < last else -1, centered
        state[_BACKLASH_GAIN] = min(gain, _MOST_BACKLASH_GAIN)
        state[_LEAST_BACKLASH] = min(_END // 4 // (state[_STEPS_UP] + 1), _USUAL_BACKLASH) or 1
        if not centered and abs(last - first) > FULL:
            low, zero_end, high = travels[0]
            state[_ZERO_END], state[_FINE_TRAVEL] = zero_end, high - low
    in_range = _in_integers(each_axis[0])
    has_floats = any(isinstance(pair[0], float) for pair in pairs)
    return _in_floats(in_range, pairs, centered) if has_floats else in_range
