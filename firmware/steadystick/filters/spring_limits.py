"""A `Spring`'s `max_rate` and `wrap`, in integers. They follow the spring's own step:

|position - the position before| <= max_rate × elapsed
|lead - position|                <= max_rate × T/2,  which is |rate| <= max_rate
position and lead move by whole periods, until 0 <= position < wrap
"""

from .._numbers import number
from .._viper import address, const, micropython, object, ptr32, uint, words

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from .base import Update

# The spring's words, as spring.py has them.
_OUTPUT = const(0)
_LEAD = const(1)
_POSITION = const(2)
_LEAD_CARRY = const(3)
_POSITION_CARRY = const(4)
_RIGID_HZ = const(5)
_WRAP_PERIOD = const(18)
_OUTPUT_BIAS = const(1 << 22)
_BIAS = const(1 << 29)

# Distances are Q8, and each "fine" word has 15 more bits, as the spring's carries do.
_IS_LIMITED = const(0)
_MOST_MOVE = const(1)  # in this step
_MOST_MOVE_FINE = const(2)
_PERIOD_MOVE = const(3)  # and in a period
_PERIOD_MOVE_FINE = const(4)
_MOST_AHEAD = const(5)
_WORDS = const(6)

_FARTHEST = const((1 << 30) - 1)
_LONGEST_WRAP = const(65536)


def _limited(parts: "tuple[Any, ...]") -> "Update":
    @micropython.viper
    def update(sample: object) -> object:
        spring_at, limits_at, step, integers = parts
        spring = ptr32(uint(spring_at))
        limits = ptr32(uint(limits_at))
        was_started = spring[_OUTPUT]
        before = spring[_POSITION]
        before_fine = spring[_POSITION_CARRY]
        free = step(sample)
        if not (was_started and spring[_OUTPUT]):  # it is at rest, or in floats
            return free

        if limits[_IS_LIMITED]:
            moved = spring[_POSITION] - before
            sign = 1 if moved > 0 or (not moved and spring[_POSITION_CARRY] > before_fine) else -1
            fine = limits[_MOST_MOVE_FINE] - sign * (spring[_POSITION_CARRY] - before_fine)
            if limits[_MOST_MOVE] + (fine >> 15) < sign * moved:
                fine = before_fine + sign * limits[_MOST_MOVE_FINE]
                spring[_POSITION] = before + sign * limits[_MOST_MOVE] + (fine >> 15)
                spring[_POSITION_CARRY] = fine & 0x7FFF
            ahead = spring[_LEAD] - spring[_POSITION]
            if spring[_RIGID_HZ]:  # whose lead is one step ahead
                spring[_LEAD] = spring[_POSITION] + (spring[_POSITION] - before)
            elif (ahead if ahead > 0 else 0 - ahead) > limits[_MOST_AHEAD]:
                spring[_LEAD] = spring[_POSITION] + (1 if ahead > 0 else -1) * limits[_MOST_AHEAD]
                spring[_LEAD_CARRY] = spring[_POSITION_CARRY]
            limits[_MOST_MOVE] = limits[_PERIOD_MOVE]
            limits[_MOST_MOVE_FINE] = limits[_PERIOD_MOVE_FINE]

        value = (spring[_POSITION] - _BIAS + 128) >> 8
        if spring[_WRAP_PERIOD] and not 0 <= value < spring[_WRAP_PERIOD]:
            turns = value - value % spring[_WRAP_PERIOD]
            value -= turns
            spring[_POSITION] -= turns << 8
            spring[_LEAD] -= turns << 8
        spring[_OUTPUT] = value + _OUTPUT_BIAS
        return integers[spring[_OUTPUT]]

    return update


def _check_positive(name: str, value: "float | None") -> None:
    is_positive = isinstance(value, (int, float)) and value > 0 and 0 * value == 0  # and not inf
    if not (value is None or is_positive):
        raise ValueError(f"{name} must be more than 0, or None, got {repr(value)}")


class Limits:
    """Its `update` stands in for the spring's."""

    def __init__(
        self, spring: ptr32, step: "Update", max_rate: "float | None", wrap: "Any"
    ) -> None:
        _check_positive("max_rate", max_rate)
        _check_positive("wrap", wrap)
        if isinstance(wrap, int) and wrap <= _LONGEST_WRAP:
            spring[_WRAP_PERIOD] = wrap
        self._words = words(_WORDS)
        self._words[_IS_LIMITED] = max_rate is not None
        # In Q8 and the fine bits. No small integer could move faster than the most that is kept.
        self._max_rate = number("max_rate", min(max_rate or 0, _FARTHEST), 0, _FARTHEST, 1 << 23)
        integers = range(-_OUTPUT_BIAS, _OUTPUT_BIAS)
        self.update = _limited((address(spring), address(self._words), step, integers))

    def _allow(self, numerator: int, denominator: int, word: int) -> None:
        move = self._max_rate * numerator // denominator
        self._words[word], self._words[word + 1] = min(move >> 15, _FARTHEST), move & 0x7FFF

    def retime(self, smoothing_us: int, rate_hz: int) -> None:
        self._allow(1, rate_hz, _MOST_MOVE)
        self._allow(1, rate_hz, _PERIOD_MOVE)
        # At least a bit, so that a very slow spring still has somewhere to go.
        ahead = (self._max_rate * smoothing_us // 2_000_000 >> 15) + 1
        self._words[_MOST_AHEAD] = min(ahead, _FARTHEST)

    def allow_for(self, dt_us: int) -> None:
        """Let the next step be this long."""
        if self._words[_IS_LIMITED]:
            self._allow(dt_us, 1_000_000, _MOST_MOVE)
