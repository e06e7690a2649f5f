"""`Cursor`: a stick as a speed.

    place += speed × position × elapsed time

Scaling a position to whole steps in a loop loses every fraction, and more one way than the other.
So this adds up each sample exactly, keeps the fraction, and rounds towards zero.

To keep to integers, each step is divided into many *parts*, and a full push moves `gain` parts in
one sample period. The longest gap that is counted is 15000 periods, so each product is below 2^30,
and each sum below 2^31.
"""

from typing import Any

from .analog import AnalogControl
from .stages.follower import FOLLOWER_WORDS, Follower, bring_up_to_date, check_stick
from .stages.frame import GAP_US, OUTPUT, USUAL_GAP_US
from .support.numbers import FARTHEST, FULL, integer, is_integer, number
from .support.steps import records
from .support.viper import micropython, object, ptr32, uint
from .support.words import NEXT, WRAP

# An axis's record.
_PLACE = FOLLOWER_WORDS  # in steps
_LOWEST = FOLLOWER_WORDS + 1
_HIGHEST = FOLLOWER_WORDS + 2
_PARTS = FOLLOWER_WORDS + 3  # how far it has gone towards the next step
_FINE = FOLLOWER_WORDS + 4  # Q15: how far it has gone towards the next part
_TRAVELLED = FOLLOWER_WORDS + 5  # the sum of its steps, which wraps
_REPORTED = FOLLOWER_WORDS + 6  # that sum at the last moved()
_GAIN = (
    FOLLOWER_WORDS + 7
)  # parts in a period at a full push: at most FULL, and negative if reversed
_PARTS_IN_A_STEP = FOLLOWER_WORDS + 8  # below 2^29
_SIGN = FOLLOWER_WORDS + 9  # -1 if the limits are reversed
_HAS_BEGUN = FOLLOWER_WORDS + 10  # a sample has been seen; only x's record uses this
_CURSOR_WORDS = FOLLOWER_WORDS + 11

_HAS_ONLY_X = "a Cursor on an Axis has only x"
_FASTEST = 1_000_000
_MOST_PARTS_A_HZ = 50_000  # which keeps a step below 2^29 parts
_LONGEST_WATCHED_US = 1_500_000


@micropython.viper
def _follow(frame: ptr32, state: ptr32) -> object:
    """Move each axis by its share of this sample."""
    # A very long gap counts as one period, since nobody saw where the stick was meanwhile.
    periods = 1
    if state[_HAS_BEGUN] and frame[USUAL_GAP_US] < frame[GAP_US] <= _LONGEST_WATCHED_US:
        periods = frame[GAP_US] // frame[USUAL_GAP_US]
    state[_HAS_BEGUN] = 1
    position = ((frame[OUTPUT] & 0xFFFF) ^ 0x8000) - 0x8000
    while True:
        if position:
            size = abs(position)
            size += size >> 14  # Q15, where FULL is exactly 1
            velocity = (size if position > 0 else 0 - size) * state[_GAIN]
            fine = state[_FINE] + (velocity & 0x7FFF) * periods
            state[_FINE] = fine & 0x7FFF
            parts = state[_PARTS] + (velocity >> 15) * periods + (fine >> 15)
            size = abs(parts)
            if size >= state[_PARTS_IN_A_STEP]:
                steps = size // state[_PARTS_IN_A_STEP] * (1 if parts > 0 else -1)
                parts -= steps * state[_PARTS_IN_A_STEP]
                place = state[_PLACE] + steps
                if place < state[_LOWEST]:
                    place = state[_LOWEST]
                elif place > state[_HIGHEST]:
                    place = state[_HIGHEST]
                state[_TRAVELLED] = (state[_TRAVELLED] + (place - state[_PLACE])) & WRAP
                state[_PLACE] = place
            state[_PARTS] = parts
        if not state[NEXT]:
            break
        state = ptr32(uint(state) + state[NEXT])
        position = frame[OUTPUT] >> 16


def _coordinate(axis: int) -> Any:
    """Return the property for `x` or `y`."""

    @micropython.viper
    def get(cursor: object) -> int:
        state = ptr32(uint(bring_up_to_date(cursor)))
        if axis and not state[NEXT]:
            raise AttributeError(_HAS_ONLY_X)
        if axis:
            state = ptr32(uint(state) + state[NEXT])
        return state[_PLACE]

    def put(cursor: Any, place: int) -> None:
        if not is_integer(place):
            raise ValueError(f"{'xy'[axis]} must be an integer, got {repr(place)}")
        get(cursor)  # so that the time until now counts at the old place
        state = cursor._records[axis]
        state[_PLACE] = min(max(int(place), state[_LOWEST]), state[_HIGHEST])

    return property(get, put)


def _ends(name: str, limits: Any) -> list[int]:
    if limits is None:
        return [-FARTHEST, FARTHEST]
    if not (isinstance(limits, (tuple, list)) and len(limits) == 2 and limits[0] != limits[1]):
        raise ValueError(f"{name} must be two different integers, as (0, 180), got {repr(limits)}")
    return [integer("each end of " + name, end, -FARTHEST, FARTHEST) for end in limits]


class Cursor(Follower):
    """Moves `speed` steps a second at a full push. `x` and `y` give the places at each end."""

    x = _coordinate(0)
    """Where it is now. You can set it."""
    y = _coordinate(1)
    """Where it is now. You can set it."""
    _shown = ("stick", "speed")

    def __init__(
        self,
        stick: AnalogControl,
        speed: float = 200,
        x: tuple[int, int] | None = None,
        y: tuple[int, int] | None = None,
    ) -> None:
        check_stick(stick)
        if len(stick._pipeline.axes) == 1 and y is not None:
            raise ValueError(f"a Cursor on an Axis has only x, got y={repr(y)}")
        self.stick, self._records = stick, records(len(stick._pipeline.axes), _CURSOR_WORDS)
        for state, name, limits in zip(self._records, "xy", (x, y)):
            first, last = _ends(name, limits)
            state[_PLACE] = (first + last + 1) // 2
            state[_LOWEST], state[_HIGHEST] = min(first, last), max(first, last)
            state[_SIGN], state[_PARTS_IN_A_STEP] = 1 if first < last else -1, 1
        self._use(speed)
        super().__init__(stick, _follow, self._records[0])

    @property
    def speed(self) -> float:
        """Steps a second at a full push. 0 pauses it."""
        return self._speed

    @speed.setter
    def speed(self, speed: float) -> None:
        bring_up_to_date(self)  # the time until now counts at the old speed
        if speed != self._speed:
            self._use(speed)

    def _use(self, speed: float) -> None:
        """Choose the parts in a step, and the gain, that give this speed."""
        rate_hz = self.stick._rig.rate_hz
        millisteps = number("speed", speed, 0, min(_FASTEST, FULL * rate_hz), 1000)
        # As many parts as the gain has room for. A multiple of the rate makes whole speeds exact.
        parts = min(FULL * 1000 * rate_hz // max(millisteps, 1), _MOST_PARTS_A_HZ * rate_hz)
        if parts > rate_hz:
            parts -= parts % rate_hz
        # A period is a whole number of µs, so it may be a little under 1 / rate_hz.
        gain = (millisteps * parts * self.stick._frame[USUAL_GAP_US] + 10**9 // 2) // 10**9
        for state in self._records:
            # The fraction of a step is kept. A sample that comes between these lines moves nothing.
            state[_GAIN] = 0
            done, state[_PARTS] = state[_PARTS], 0
            size = abs(done) * parts // state[_PARTS_IN_A_STEP]
            state[_PARTS_IN_A_STEP] = parts
            state[_PARTS] = size if done > 0 else -size
            state[_GAIN] = gain * state[_SIGN]
        self._speed = speed

    @property
    def position(self) -> tuple[int, int]:
        return self.x, self.y

    @position.setter
    def position(self, position: tuple[int, int]) -> None:
        is_pair = isinstance(position, (tuple, list)) and len(position) == 2
        if not (is_pair and all(map(is_integer, position))):
            raise ValueError(f"position must be two integers, got {repr(position)}")
        self.y, self.x = position[1], position[0]  # y first, since an Axis refuses it

    def moved(self) -> Any:
        """Return the whole steps since the last call: (dx, dy), or on an Axis only dx."""
        bring_up_to_date(self)
        moves = []
        for state in self._records:
            travelled = state[_TRAVELLED]
            move = (travelled - state[_REPORTED]) & WRAP
            moves.append(move if move <= WRAP // 2 else move - WRAP - 1)
            state[_REPORTED] = travelled
        return tuple(moves) if len(moves) > 1 else moves[0]
