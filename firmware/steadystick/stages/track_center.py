"""Track the centre: follow a rest that wanders, and never learn a hand.

It follows *changes* in the mean of each 0.4 s that are as slow as wander, 0.25% of the travel a
second, so a stick that is held teaches it nothing. A hand could be that slow too, so everywhere
that the rest has been since the last release still counts as rest.
"""

from .._viper import const, micropython, object, ptr32, uint
from .core import Stage

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from .core import Travel

# The frame's words, as core.py has them.
_NEXT = const(0)
_READING = const(1)
_NOISE = const(3)
_DRIFT_LOW = const(12)
_DRIFT_HIGH = const(13)
_UNSETTLED = const(32)
_FAULT = const(38)
_ZERO = const(32768)

# Whole counts. A block sums at most 4000 readings.
_SUM = const(1)
_SAMPLES_LEFT = const(2)
_SAMPLES = const(3)
_LAST_MEAN = const(4)
_CENTER = const(5)
_REST = const(6)
_LOWEST_REST = const(7)
_HIGHEST_REST = const(8)
_BLOCKS_AWAY = const(9)  # since it was last at rest, if it has left
_WANDER = const(10)  # a change in one block beyond this, and noise, is a hand's
_NEAR = const(11)
_WORDS = const(12)

_BOUND_PERCENT = const(15)
_MOST_BLOCKS_AWAY = const(64)


@micropython.viper
def _track(axis: ptr32, state: ptr32) -> object:
    frame = axis
    while True:
        state[_SUM] = state[_SUM] + axis[_READING]
        state[_SAMPLES_LEFT] = state[_SAMPLES_LEFT] - 1
        if not state[_SAMPLES_LEFT]:
            mean = state[_SUM] // state[_SAMPLES]
            change = mean - state[_LAST_MEAN]
            state[_LAST_MEAN] = mean
            state[_SUM] = 0
            state[_SAMPLES_LEFT] = state[_SAMPLES]
            off = mean - state[_REST]
            distance = off if off > 0 else 0 - off
            if distance > 2 * state[_NEAR] or frame[_FAULT]:
                state[_BLOCKS_AWAY] += 1 if state[_BLOCKS_AWAY] < _MOST_BLOCKS_AWAY else 0
            elif (change if change > 0 else 0 - change) > state[_WANDER] + (axis[_NOISE] >> 6):
                state[_BLOCKS_AWAY] += 1 if 0 < state[_BLOCKS_AWAY] < _MOST_BLOCKS_AWAY else 0
            else:
                if state[_BLOCKS_AWAY]:  # a release: make up for the wander that it may have missed
                    if distance < state[_NEAR]:
                        axis[_DRIFT_LOW] = axis[_DRIFT_HIGH] = state[_REST] - state[_CENTER] + _ZERO
                    most = (state[_BLOCKS_AWAY] + 1) * state[_WANDER]
                    most = most if most < state[_NEAR] else state[_NEAR]
                    change = most if off > most else off if off > 0 - most else 0 - most
                    state[_BLOCKS_AWAY] = 0
                rest = state[_REST] + change
                if rest < state[_LOWEST_REST]:
                    rest = state[_LOWEST_REST]
                if rest > state[_HIGHEST_REST]:
                    rest = state[_HIGHEST_REST]
                state[_REST] = rest
                drift = rest - state[_CENTER] + _ZERO
                if drift < axis[_DRIFT_LOW]:
                    axis[_DRIFT_LOW] = drift
                if drift > axis[_DRIFT_HIGH]:
                    axis[_DRIFT_HIGH] = drift
                frame[_UNSETTLED] = 1
        if not axis[_NEXT]:
            break
        axis = ptr32(uint(axis) + axis[_NEXT])
        state = ptr32(uint(state) + state[_NEXT])


class TrackCenter(Stage):
    made_from = ("travels", "rate_hz")

    def __init__(self, travels: "list[Travel]", rate_hz: int) -> None:
        super().__init__(_track, len(travels), _WORDS)
        samples = max(rate_hz * 2 // 5, 1)
        for state, (low, center, high) in zip(self.records, travels):
            travel = max(center - low, high - center)
            state[_CENTER] = state[_REST] = state[_LAST_MEAN] = center
            state[_LOWEST_REST] = center - (center - low) * _BOUND_PERCENT // 100
            state[_HIGHEST_REST] = center + (high - center) * _BOUND_PERCENT // 100
            state[_SAMPLES] = samples
            state[_WANDER] = travel * samples // (400 * rate_hz) + 1
            state[_NEAR] = travel // 40

    def reset(self, state: ptr32, axis: ptr32, frame: ptr32) -> None:
        state[_SUM], state[_SAMPLES_LEFT] = 0, state[_SAMPLES]
        axis[_DRIFT_LOW] = axis[_DRIFT_HIGH] = state[_REST] - state[_CENTER] + _ZERO
