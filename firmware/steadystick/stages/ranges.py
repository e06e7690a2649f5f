"""Range: a position in the program's own units, through a little backlash.

    with a centre:  value = middle + round(position × the distance from the middle to that end)
    without one:    value = first + floor(position × the number of values)

Near the boundary between two values, the least noise would flicker between them. So the position
that is used follows a move exactly, and turns back only for more than noise could do: twice the
hold's band. Each end, and the rest, is always reached.

This stage runs when the program reads, and not in a sample. So the published output stays at full
scale for whatever else follows it, and an output that is put at rest needs no converting.
"""

from .._viper import const, micropython, object, ptr32, uint
from .core import Stage

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from collections.abc import Callable

    from .core import Travel

# The frame's words, as core.py has them.
_NEXT = const(0)
_BAND = const(8)
_HELD = const(9)
_Y = const(19)
_STRETCH = const(67)
_FULL = const(32767)

# Positions are Q16 here, so one times a byte fits. Values and positions are stored with the bias.
_FURTHEST = const(1)  # the position at which this move has been furthest
_HEADING = const(2)
_REST_VALUE = const(3)
_STEPS_UP = const(4)  # from the rest to each end
_STEPS_DOWN = const(5)
_IS_REVERSED = const(6)
_IS_CENTERED = const(7)
_BACKLASH_GAIN = const(8)  # Q8: for each count of the band, at most 2^17
_LEAST_BACKLASH = const(9)
_ZERO_END = const(10)  # in counts
_FINE_TRAVEL = const(11)  # in counts, if there are more values than positions; otherwise 0
_WORDS = const(12)

_BIAS = const(1 << 29)
_END = const(65535)
_JUST_MADE = const(0)
_UP = const(1)
_DOWN = const(2)
_NEITHER = const(3)


def _new_in_range(state_at: object) -> "Callable[[uint, int, int], int]":
    @micropython.viper
    def in_range(frame_at: uint, is_y: int, output: int) -> int:
        frame = ptr32(frame_at)
        state = ptr32(uint(state_at))
        if is_y and not state[_NEXT]:
            return 0
        if is_y:
            state = ptr32(uint(state) + state[_NEXT])
        size = output if output > 0 else 0 - output
        if size == _FULL:
            size = _END
        elif size and state[_FINE_TRAVEL]:  # a source may have a 16th bit, which scaling lost
            distance = frame[_HELD] - state[_ZERO_END]
            scaled = (distance if distance > 0 else 0 - distance) * _FULL
            lost = (scaled + (state[_FINE_TRAVEL] >> 1)) % state[_FINE_TRAVEL]
            size += size + 2 * lost // state[_FINE_TRAVEL]
        else:
            size += size + (size >> 14)
        position = size if output > 0 else 0 - size

        band = frame[_BAND] if frame[_BAND] > frame[_Y + _BAND] else frame[_Y + _BAND]
        backlash = state[_LEAST_BACKLASH] + (
            (band * state[_BACKLASH_GAIN] >> 8) * frame[_STRETCH] >> 4
        )
        moved = position + _BIAS - state[_FURTHEST]
        heading = _UP if moved > 0 else _DOWN
        if state[_HEADING] == _JUST_MADE:
            state[_HEADING] = _NEITHER
        elif (moved if moved > 0 else 0 - moved) > backlash:
            state[_HEADING] = heading
        elif moved and (size == _END or not size):  # reaching it by so little starts no move
            state[_HEADING] = _NEITHER
        elif heading != state[_HEADING]:
            position -= moved
        state[_FURTHEST] = position + _BIAS

        size = position if position > 0 else 0 - position
        steps = state[_STEPS_UP] if position > 0 else state[_STEPS_DOWN]
        if size < _END:
            scale = steps if state[_IS_CENTERED] else steps + 1
            fine = size * (scale & 0xFF) + (state[_IS_CENTERED] << 15)
            steps = size * (scale >> 16) + ((size * (scale >> 8 & 0xFF) + (fine >> 8)) >> 8)
        if (1 if position > 0 else 0) == state[_IS_REVERSED]:
            steps = 0 - steps
        return state[_REST_VALUE] - _BIAS + steps

    return in_range


class Range(Stage):
    """Its `step` takes the frame, an axis's number and its output, and returns the value."""

    made_from = ("range", "centered", "travels", "deadzone", "margin", "curve")

    def __init__(
        self,
        ends: "tuple[int, int]",
        centered: bool,
        travels: "list[Travel]",
        deadzone: int,
        margin: int,
        curve: int,
    ) -> None:
        super().__init__(_new_in_range, len(travels), _WORDS)
        self.step = _new_in_range(self.state)
        first, last = ends
        rest = (first + last + 1) // 2 if centered else first
        sides = [side for low, zero, high in travels for side in (zero - low, high - zero) if side]
        live_counts = max(min(sides) * (10000 - margin - deadzone) // 10000, 1)
        steepest_percent = 100 + 2 * curve
        gain = (2 * _END << 8) * steepest_percent // (100 * live_counts)
        for state in self.records:
            state[_REST_VALUE] = rest + _BIAS
            state[_STEPS_UP], state[_STEPS_DOWN] = abs(last - rest), abs(rest - first)
            state[_IS_REVERSED], state[_IS_CENTERED] = last < first, centered
            state[_BACKLASH_GAIN] = min(gain, 1 << 17)
            state[_LEAST_BACKLASH] = min(_END // (4 * (state[_STEPS_UP] + 1)), 128) or 1
        if not centered and abs(last - first) > _FULL:
            low, zero_end, high = travels[0]
            self.records[0][_ZERO_END], self.records[0][_FINE_TRAVEL] = zero_end, high - low

    def reset(self, state: ptr32, axis: ptr32, frame: ptr32) -> None:
        frame[_STRETCH] = 1 << 4  # unless marks say otherwise
