"""`Cursor`: a stick as a speed.

    place += speed × position × elapsed time

Scaling a position to whole steps in a loop loses every fraction, and more one way than the other.
So this adds up each sample exactly, keeps the fraction, and rounds towards zero.
"""

from ._numbers import FARTHEST, ends, is_integer, number
from ._viper import const, micropython, object, ptr32, records, uint
from .follower import Follower, checked_control, fixed

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from .control import AnalogControl

# The frame's words, as stages/core.py has them.
_NEXT = const(0)
_OUTPUT = const(38)
_PERIODS = const(40)
_FULL = const(32767)

# An axis's record. A step is made of parts, and a full push moves it `gain` parts in a period.
_PLACE = const(1)  # in steps; this and the next three are biased
_LOWEST = const(2)
_HIGHEST = const(3)
_PARTS = const(4)  # of the next step
_FINE = const(5)  # Q15: of the next part
_TRAVELLED = const(6)  # the sum of its steps, which wraps at 2^30
_REPORTED = const(7)  # that sum at the last moved()
_IS_REVERSED = const(8)
_GAIN = const(9)  # at most FULL
_PARTS_IN_A_STEP = const(10)  # below 2^29
_LONGEST_GAP = const(11)  # in periods; this and the next are in x's record alone
_HAS_BEGUN = const(12)
_WORDS = const(13)

_BIAS = const(1 << 29)
_WRAP = const(0x3FFFFFFF)
_FASTEST = const(1_000_000)
_MOST_PARTS_A_HZ = const(50_000)  # which keeps a step below 2^29 parts
_LONGEST_GAP_MS = const(1500)


@micropython.viper
def _follow(frame: ptr32, state: ptr32) -> object:
    # A gap is at most 15000 periods, so each product is below 2^30, and each sum below 2^31.
    periods = frame[_PERIODS]
    if periods > state[_LONGEST_GAP] or not state[_HAS_BEGUN]:  # nobody saw where it was meanwhile
        periods = 1
    state[_HAS_BEGUN] = 1
    position = ((frame[_OUTPUT] >> 16 & 0xFFFF) ^ 0x8000) - 0x8000
    while True:
        if position:
            size = position if position > 0 else 0 - position
            velocity = (size + (size >> 14)) * state[_GAIN]  # Q15, where FULL is exactly 1
            if (1 if position > 0 else 0) == state[_IS_REVERSED]:
                velocity = 0 - velocity
            fine = state[_FINE] + (velocity & 0x7FFF) * periods
            state[_FINE] = fine & 0x7FFF
            parts = state[_PARTS] - _BIAS + (velocity >> 15) * periods + (fine >> 15)
            size = parts if parts > 0 else 0 - parts
            if size >= state[_PARTS_IN_A_STEP]:
                steps = size // state[_PARTS_IN_A_STEP]
                steps = steps if parts > 0 else 0 - steps
                parts -= steps * state[_PARTS_IN_A_STEP]
                place = state[_PLACE] + steps
                if place < state[_LOWEST]:
                    place = state[_LOWEST]
                elif place > state[_HIGHEST]:
                    place = state[_HIGHEST]
                state[_TRAVELLED] = (state[_TRAVELLED] + (place - state[_PLACE])) & _WRAP
                state[_PLACE] = place
            state[_PARTS] = parts + _BIAS
        if not state[_NEXT]:
            break
        state = ptr32(uint(state) + state[_NEXT])
        position = ((frame[_OUTPUT] & 0xFFFF) ^ 0x8000) - 0x8000


def _coordinate(axis: int) -> "Any":
    def get(cursor: "Cursor") -> int:
        return cursor._record(axis)[_PLACE] - _BIAS

    def put(cursor: "Cursor", place: int) -> None:
        if not is_integer(place):
            raise ValueError(f"{'xy'[axis]} must be an integer, got {repr(place)}")
        state = cursor._record(axis)
        state[_PLACE] = min(max(int(place) + _BIAS, state[_LOWEST]), state[_HIGHEST])

    return property(get, put)


class Cursor(Follower):
    """Moves `speed` steps a second at a full push. `x` and `y` give the places at each end."""

    x = _coordinate(0)
    y = _coordinate(1)
    speed = fixed("speed")

    def __init__(
        self,
        stick: "AnalogControl",
        speed: float = 200,
        x: "tuple[int, int] | None" = None,
        y: "tuple[int, int] | None" = None,
    ) -> None:
        rate_hz, axes = checked_control(stick).rate_hz, len(stick._sources)
        if axes == 1 and y is not None:
            raise ValueError(f"a Cursor on an Axis has only x, got y={repr(y)}")
        millisteps = number("speed", speed, 0, min(_FASTEST, _FULL * rate_hz), 1000)
        # As many parts as the gain has room for. A multiple of the rate makes whole speeds exact.
        parts = min(_FULL * 1000 * rate_hz // max(millisteps, 1), _MOST_PARTS_A_HZ * rate_hz)
        if parts > rate_hz:
            parts -= parts % rate_hz
        self._records = records(axes, _WORDS)
        for state, name, limits in zip(self._records, "xy", (x, y)):
            first, last = (-FARTHEST, FARTHEST) if limits is None else ends(name, limits)
            state[_PLACE] = (first + last + 1) // 2 + _BIAS
            state[_LOWEST], state[_HIGHEST] = min(first, last) + _BIAS, max(first, last) + _BIAS
            state[_PARTS], state[_IS_REVERSED] = _BIAS, last < first
            state[_PARTS_IN_A_STEP], state[_LONGEST_GAP] = parts, _LONGEST_GAP_MS * rate_hz // 1000
            state[_GAIN] = (millisteps * parts + 500 * rate_hz) // (1000 * rate_hz)
        super().__init__(stick, _follow, self._records[0], speed=speed)

    def _record(self, axis: int) -> ptr32:
        if axis >= len(self._records):
            raise AttributeError("a Cursor on an Axis has only x")
        self._before_read()
        return self._records[axis]

    @property
    def position(self) -> "tuple[int, int]":
        return self.x, self.y

    @position.setter
    def position(self, position: "tuple[int, int]") -> None:
        is_pair = isinstance(position, (tuple, list)) and len(position) == 2
        if not (is_pair and all(map(is_integer, position))):
            raise ValueError(f"position must be two integers, got {repr(position)}")
        self.y, self.x = position[1], position[0]  # y first, since an Axis refuses it

    def moved(self) -> "Any":
        """Return the whole steps since the last call: (dx, dy), or on an Axis only dx."""
        self._before_read()
        moves = []
        for state in self._records:
            travelled = state[_TRAVELLED]
            move = (travelled - state[_REPORTED]) & _WRAP
            moves.append(move if move < _BIAS else move - _WRAP - 1)
            state[_REPORTED] = travelled
        return tuple(moves) if len(moves) > 1 else moves[0]
