"""`Dpad`: a stick as directions, which reports each movement once.

A plain threshold gives a push for every wobble across it. So a direction begins at the threshold,
and lasts until the stick is back under 70% of it, or is well into the next direction's sector.

A release can ring past the threshold, or cut through a sector on its way in. So unless the stick
has been resting, a new direction must last for longer than such a swing before it counts.
"""

from ._numbers import integer, number
from ._viper import const, micropython, object, ptr32, words
from .follower import Follower, checked_control, fixed

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from .control import AnalogControl

# The frame's words, as stages/core.py has them.
_OUTPUT = const(38)
_PERIODS = const(40)
_FULL = const(32767)

# A direction is 3 × (its y + 1) + (its x + 1). Times are in thousandths of a period.
NAMES = ("down-left", "down", "down-right", "left", None, "right", "up-left", "up", "up-right")
_NONE = const(4)

_DIRECTION = const(0)
_CANDIDATE = const(1)  # the direction that the last sample showed
_CANDIDATE_AGE = const(2)  # up to _RESTED
_UNTIL_REPEAT = const(3)
_WRITTEN = const(4)  # pushes, which wraps at 2^30
_TAKEN = const(5)
_ENTER_SQUARED = const(6)
_LEAVE_SQUARED = const(7)
_DIAGONAL_SLOPE = const(8)  # Q8: minor / major above this is a diagonal
_LEAVE_SLOPE = const(9)  # Q8: across / along above this has left a sector
_SWING = const(10)
_RESTED = const(11)
_DELAY = const(12)
_REPEAT = const(13)
_SHOWN = const(14)  # to a hat
_QUEUE = const(15)

_QUEUE_SIZE = const(64)
_WRAP = const(0x3FFFFFFF)
_SWING_MS = const(25)
_RESTED_MS = const(150)  # a ring has died down by then
_LEAVE_PERCENT = const(70)
_SLOPES = {4: (256, 443), 8: (106, 171)}  # the tangents of 45° and 60°, and of 22.5° and 34°
_LONGEST_MS = const(60_000)


@micropython.viper
def _follow(frame: ptr32, state: ptr32) -> object:
    # The largest sum is 2 × FULL², which is below 2^31.
    x = ((frame[_OUTPUT] >> 16 & 0xFFFF) ^ 0x8000) - 0x8000
    y = ((frame[_OUTPUT] & 0xFFFF) ^ 0x8000) - 0x8000
    squared = x * x + y * y
    held = state[_DIRECTION]
    seen = _NONE
    if held != _NONE and squared >= state[_LEAVE_SQUARED]:
        held_y = (held * 11 >> 5) - 1  # held // 3, with no division
        held_x = held - _NONE - 3 * held_y
        across = x * held_y - y * held_x
        along = x * held_x + y * held_y
        is_in_sector = (across if across > 0 else 0 - across) << 8 <= along * state[_LEAVE_SLOPE]
        if is_in_sector or (along > 0 and squared < state[_ENTER_SQUARED]):
            seen = held
    if seen == _NONE and squared >= state[_ENTER_SQUARED]:
        x_size = x if x > 0 else 0 - x
        y_size = y if y > 0 else 0 - y
        if x_size << 8 > y_size * state[_DIAGONAL_SLOPE]:
            seen += 1 if x > 0 else -1
        if y_size << 8 >= x_size * state[_DIAGONAL_SLOPE]:
            seen += 3 if y > 0 else -3

    elapsed = frame[_PERIODS] * 1000
    was_resting = state[_CANDIDATE] == _NONE and state[_CANDIDATE_AGE] == state[_RESTED]
    age = elapsed + (state[_CANDIDATE_AGE] if seen == state[_CANDIDATE] else 0)
    state[_CANDIDATE] = seen
    state[_CANDIDATE_AGE] = age if age < state[_RESTED] else state[_RESTED]

    if seen == _NONE:
        state[_DIRECTION] = _NONE
        return None
    if seen != held:
        if age < state[_SWING] and not was_resting:
            return None
        state[_DIRECTION] = seen
        state[_UNTIL_REPEAT] = state[_DELAY]
    elif not state[_REPEAT]:
        return None
    elif elapsed < state[_UNTIL_REPEAT]:
        state[_UNTIL_REPEAT] -= elapsed
        return None
    else:
        overdue = elapsed - state[_UNTIL_REPEAT]
        state[_UNTIL_REPEAT] = state[_REPEAT] - overdue % state[_REPEAT]
        if state[_WRITTEN] != state[_TAKEN]:  # the program is busy
            return None
    state[_QUEUE + (state[_WRITTEN] & (_QUEUE_SIZE - 1))] = seen
    state[_WRITTEN] = (state[_WRITTEN] + 1) & _WRAP


class Dpad(Follower):
    """Turns a stick into "up", "down", "left" and "right", which repeat as a key does."""

    ways = fixed("ways")
    threshold = fixed("threshold")
    delay_ms = fixed("delay_ms")
    repeat_ms = fixed("repeat_ms")

    def __init__(
        self,
        stick: "AnalogControl",
        ways: int = 4,
        threshold: float = 50,
        delay_ms: int = 400,
        repeat_ms: int = 100,
    ) -> None:
        rate_hz = checked_control(stick).rate_hz
        if ways not in (4, 8):
            raise ValueError(f"ways must be 4 or 8, got {repr(ways)}")
        # Rounding leaves a full push a little short of FULL, in most directions.
        radius = min(number("threshold", threshold, 1, 100, _FULL) // 100, _FULL - 4)
        state = words(_QUEUE + _QUEUE_SIZE)
        state[_ENTER_SQUARED] = radius**2
        state[_LEAVE_SQUARED] = (radius * _LEAVE_PERCENT // 100) ** 2
        state[_DIAGONAL_SLOPE], state[_LEAVE_SLOPE] = _SLOPES[ways]
        state[_DELAY] = integer("delay_ms", delay_ms, 0, _LONGEST_MS) * rate_hz
        state[_REPEAT] = integer("repeat_ms", repeat_ms, 0, _LONGEST_MS) * rate_hz
        state[_SWING] = _SWING_MS * rate_hz
        state[_RESTED] = state[_CANDIDATE_AGE] = _RESTED_MS * rate_hz
        state[_DIRECTION] = state[_CANDIDATE] = _NONE
        given = {"ways": ways, "threshold": threshold, "delay_ms": delay_ms, "repeat_ms": repeat_ms}
        _follow(stick._pipeline.frame, state)  # a direction that is held already is no new push
        state[_TAKEN] = state[_WRITTEN]
        super().__init__(stick, _follow, state, **given)

    @property
    def direction(self) -> "str | None":
        """Where the stick is held now, or None."""
        return NAMES[self._held()]

    def _held(self) -> int:
        self._before_read()
        # No sample follows a stop or a broken wire, though each puts the output at rest.
        return self._state[_DIRECTION] if self.stick._pipeline.is_pushed() else _NONE

    def _for_hat(self, is_afresh: bool) -> int:
        """Return a direction's number for a `Gamepad`: each push in turn, and then what is held."""
        held, state = self._held(), self._state
        written, shown = state[_WRITTEN], state[_SHOWN]
        if is_afresh or not 0 < written - shown <= _QUEUE_SIZE:
            state[_SHOWN] = written
            return held
        state[_SHOWN] = shown + 1
        return state[_QUEUE + shown % _QUEUE_SIZE]

    def pushes(self) -> "list[str]":
        """Return each push and repeat since the last call, oldest first. It keeps the last 64."""
        self._before_read()
        state = self._state
        written = state[_WRITTEN]
        count = min((written - state[_TAKEN]) & _WRAP, _QUEUE_SIZE)
        places = range(written - count, written)
        pushes = [str(NAMES[state[_QUEUE + place % _QUEUE_SIZE]]) for place in places]
        state[_TAKEN] = written
        return pushes
