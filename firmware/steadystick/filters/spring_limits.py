"""A `Spring`'s `max_rate` and `wrap`, in integers. They follow the spring's own step:

    |position - the position before| <= max_rate × elapsed
    |lead - position|                <= max_rate × T/2,  which is |rate| <= max_rate
    position and lead move by whole periods, until 0 <= position < wrap

Distances are Q8, and each "fine" word has 15 more bits, as the spring's carries do.
"""

from typing import Any

from ..support.numbers import number
from ..support.viper import micropython, ptr32, uint
from ..support.words import words
from .base import LARGEST_SAMPLE, VALUE
from .chase import LEAD, LEAD_CARRY, POSITION, POSITION_CARRY, RIGID_HZ, chase
from .time_step import SPRING_WORDS
from .wide import LARGEST

_WRAP = SPRING_WORDS  # or 0
_IS_LIMITED = _WRAP + 1
_MOST_MOVE = _WRAP + 2  # in this step
_MOST_MOVE_FINE = _WRAP + 3
_PERIOD_MOVE = _WRAP + 4  # and in a period
_PERIOD_MOVE_FINE = _WRAP + 5
_MOST_AHEAD = _WRAP + 6
_LIMITED_WORDS = _WRAP + 7


@micropython.viper
def _limited(state: ptr32, target: int) -> int:
    wrap = state[_WRAP]
    if wrap:  # take the turn of the target that is nearest
        target -= (target - state[VALUE] + (wrap >> 1)) // wrap * wrap
    before = state[POSITION]
    before_fine = state[POSITION_CARRY]
    chase(uint(state), target)  # type: ignore[arg-type]

    if state[_IS_LIMITED]:
        moved = state[POSITION] - before
        sign = 1 if moved > 0 or (not moved and state[POSITION_CARRY] > before_fine) else -1
        fine = state[_MOST_MOVE_FINE] - sign * (state[POSITION_CARRY] - before_fine)
        if state[_MOST_MOVE] + (fine >> 15) < sign * moved:
            fine = before_fine + sign * state[_MOST_MOVE_FINE]
            state[POSITION] = before + sign * state[_MOST_MOVE] + (fine >> 15)
            state[POSITION_CARRY] = fine & 0x7FFF
        ahead = state[LEAD] - state[POSITION]
        if state[RIGID_HZ]:  # whose lead is one step ahead
            state[LEAD] = state[POSITION] + (state[POSITION] - before)
        elif abs(ahead) > state[_MOST_AHEAD]:
            state[LEAD] = state[POSITION] + (1 if ahead > 0 else -1) * state[_MOST_AHEAD]
            state[LEAD_CARRY] = state[POSITION_CARRY]
        state[_MOST_MOVE] = state[_PERIOD_MOVE]
        state[_MOST_MOVE_FINE] = state[_PERIOD_MOVE_FINE]

    value = (state[POSITION] + 128) >> 8
    if wrap and not 0 <= value < wrap:
        turns = value - value % wrap
        value -= turns
        state[POSITION] = state[POSITION] - (turns << 8)
        state[LEAD] = state[LEAD] - (turns << 8)
    state[VALUE] = value
    return value


def _check_positive(name: str, value: float | None) -> None:
    is_positive = isinstance(value, (int, float)) and value > 0 and 0 * value == 0  # and not inf
    if not (value is None or is_positive):
        raise ValueError(f"{name} must be more than 0, or None, got {repr(value)}")


class Limits:
    """Its `state` and `formula` stand in for the spring's. `wrap` is 0 unless integers take it."""

    def __init__(self, max_rate: float | None, wrap: Any) -> None:
        _check_positive("max_rate", max_rate)
        _check_positive("wrap", wrap)
        self.state, self.formula = words(_LIMITED_WORDS), _limited
        self.wrap = wrap if isinstance(wrap, int) and wrap <= LARGEST_SAMPLE + 1 else 0
        self.state[_WRAP], self.state[_IS_LIMITED] = self.wrap, max_rate is not None
        # In Q8 and the fine bits. No small integer could move faster than the most that is kept.
        self._max_rate = number("max_rate", min(max_rate or 0, LARGEST), 0, LARGEST, 1 << 23)

    def _allow(self, numerator: int, denominator: int, word: int) -> None:
        move = self._max_rate * numerator // denominator
        self.state[word], self.state[word + 1] = min(move >> 15, LARGEST), move & 0x7FFF

    def retime(self, smoothing_us: int, rate_hz: int) -> None:
        self._allow(1, rate_hz, _MOST_MOVE)
        self._allow(1, rate_hz, _PERIOD_MOVE)
        # At least a bit, so that a very slow spring still has somewhere to go.
        ahead = (self._max_rate * smoothing_us // 2_000_000 >> 15) + 1
        self.state[_MOST_AHEAD] = min(ahead, LARGEST)

    def allow_for(self, dt_us: int) -> None:
        """Let the next step be this long."""
        if self.state[_IS_LIMITED]:
            self._allow(dt_us, 1_000_000, _MOST_MOVE)
