"""`Dpad`: a stick as directions, which reports each movement once.

A plain threshold gives a push for every wobble across it. So a direction begins at the threshold,
and lasts until the stick is back under 70% of it, or is well into the next direction's sector.

A release can ring past the threshold, or cut through a sector on its way in. So unless the stick
has been resting, a new direction must last for longer than such a swing before it counts.

A direction is 3 × its y + its x, where each is -1, 0 or 1. So it is -4..4, and a negative one
indexes `_NAMES` from the end. The largest number in the arithmetic is 2 × FULL², which fits a word.

A push in the queue is DIRECTIONS × its time in ms + its direction. That time comes from the clock,
not from the samples, since a push must also grow old while nothing is sampled.
"""

import time
from typing import TYPE_CHECKING, Any

from .analog import AnalogControl
from .stages.follower import FOLLOWER_WORDS, Follower, bring_up_to_date, check_stick
from .stages.frame import FOLLOWING, GAP_US, OUTPUT, STATE
from .support.numbers import FULL, FULL_PUSH, integer, number
from .support.viper import micropython, object, ptr32, uint
from .support.words import WRAP, words

_NAMES = (None, "right", "up-left", "up", "up-right", "down-left", "down", "down-right", "left")

# The words of a Dpad's state. hid/hat.py reads the public ones.
_DIRECTION = FOLLOWER_WORDS  # the direction that counts as held
_SEEN = FOLLOWER_WORDS + 1  # the direction that the last sample showed
_SEEN_US = FOLLOWER_WORDS + 2  # for how long, up to _RESTED_US
_REPEAT_DUE_US = FOLLOWER_WORDS + 3
WRITTEN = FOLLOWER_WORDS + 4  # a count of the pushes, which wraps
_TAKEN = FOLLOWER_WORDS + 5  # that count at the last pushes()
_ENTER_SQUARED = FOLLOWER_WORDS + 6  # the square of the radius at which a direction begins
_LEAVE_SQUARED = FOLLOWER_WORDS + 7  # the square of the radius under which it ends
_DIAGONAL_SLOPE = FOLLOWER_WORDS + 8  # Q8: minor / major above this is a diagonal
_LEAVE_SLOPE = FOLLOWER_WORDS + 9  # Q8: across / along above this has left a sector
_DELAY_US = FOLLOWER_WORDS + 10
_REPEAT_US = FOLLOWER_WORDS + 11
QUEUE = FOLLOWER_WORDS + 12  # the first word of a ring of pushes
QUEUE_SIZE = 32

DIRECTIONS = 9
_MS_WRAP = WRAP >> 4  # 18 hours, which leaves room for the direction
_OLDEST_MS = 2000
_SWING_US = 25_000
_RESTED_US = 150_000  # a ring has died down by then
_LEAVE_PERCENT = 70
_LONGEST_MS = 60_000


def _now_ms() -> int:
    clock: Any = time
    return clock.ticks_ms() & _MS_WRAP if hasattr(clock, "ticks_ms") else 0  # a computer has none


@micropython.viper
def _follow(frame: ptr32, state: ptr32) -> object:
    """Work out the direction from this sample, and queue a push if it is new or due to repeat."""
    x = ((frame[OUTPUT] & 0xFFFF) ^ 0x8000) - 0x8000
    y = frame[OUTPUT] >> 16
    squared = x * x + y * y
    held = state[_DIRECTION]
    seen = 0

    # Keep the held direction while the stick is in its widened sector, or on its way back in.
    if held and squared >= state[_LEAVE_SQUARED]:
        held_y = ((held + 4) * 11 >> 5) - 1  # (held + 1) // 3, with no division
        held_x = held - 3 * held_y
        across = x * held_y - y * held_x
        along = x * held_x + y * held_y
        is_in_sector = abs(across) << 8 <= along * state[_LEAVE_SLOPE]
        if is_in_sector or (along > 0 and squared < state[_ENTER_SQUARED]):
            seen = held

    # Otherwise, find the sector that it is in.
    if not seen and squared >= state[_ENTER_SQUARED]:
        x_size = abs(x)
        y_size = abs(y)
        if x_size << 8 > y_size * state[_DIAGONAL_SLOPE]:
            seen = 1 if x > 0 else -1
        if y_size << 8 >= x_size * state[_DIAGONAL_SLOPE]:
            seen += 3 if y > 0 else -3

    # Time how long the samples have shown this.
    was_resting = state[_SEEN] == 0 and state[_SEEN_US] == _RESTED_US
    age = frame[GAP_US] + (state[_SEEN_US] if seen == state[_SEEN] else 0)
    state[_SEEN] = seen
    state[_SEEN_US] = min(age, _RESTED_US)

    # Queue a push for a new direction that has lasted, or for a repeat that is due.
    if not seen:
        state[_DIRECTION] = 0
        return None
    written = state[WRITTEN]
    if seen != held:
        if age < _SWING_US and not was_resting:
            return None
        state[_DIRECTION] = seen
        state[_REPEAT_DUE_US] = state[_DELAY_US]
    else:
        due_us = state[_REPEAT_DUE_US] - frame[GAP_US]
        if not state[_REPEAT_US]:
            return None
        state[_REPEAT_DUE_US] = (due_us - 1) % state[_REPEAT_US] + 1 if due_us <= 0 else due_us
        if due_us > 0:
            return None
        if written != state[_TAKEN]:  # the program is busy, so only renew the last push
            written -= 1
    state[QUEUE + (written & (QUEUE_SIZE - 1))] = DIRECTIONS * int(_now_ms()) + seen
    state[WRITTEN] = (written + 1) & WRAP


@micropython.viper
def held_direction(dpad: object) -> int:
    state = ptr32(uint(bring_up_to_date(dpad)))
    # `_follow` does not run after a stop or a broken wire, so its direction may be stale.
    return state[_DIRECTION] if ptr32(dpad.stick._frame)[STATE] == FOLLOWING else 0


class Dpad(Follower):
    """Turns a stick into "up", "down", "left" and "right", which repeat as a key does."""

    ways: int
    """4 directions, or 8 with the diagonals. It is fixed, as the other options are."""
    threshold: float
    """The percent of a full push at which a direction begins."""
    delay_ms: int
    """The time to the first repeat."""
    repeat_ms: int
    """The time between repeats, or 0 for none."""
    _shown = ("stick", "ways", "threshold", "delay_ms", "repeat_ms")

    def __init__(
        self,
        stick: AnalogControl,
        ways: int = 4,
        threshold: float = 50,
        delay_ms: int = 400,
        repeat_ms: int = 100,
    ) -> None:
        check_stick(stick)
        self.ways, self.threshold = ways, threshold
        self.delay_ms, self.repeat_ms = delay_ms, repeat_ms
        if ways not in (4, 8):
            raise ValueError(f"ways must be 4 or 8, got {repr(ways)}")
        radius = min(number("threshold", threshold, 1, 100, FULL) // 100, FULL_PUSH)
        state = words(QUEUE + QUEUE_SIZE)
        state[_ENTER_SQUARED] = radius**2
        state[_LEAVE_SQUARED] = (radius * _LEAVE_PERCENT // 100) ** 2
        # The tangents of 45° and 60°, or of 22.5° and 34°.
        state[_DIAGONAL_SLOPE], state[_LEAVE_SLOPE] = (256, 443) if ways == 4 else (106, 171)
        state[_DELAY_US] = 1000 * integer("delay_ms", delay_ms, 0, _LONGEST_MS)
        state[_REPEAT_US] = 1000 * integer("repeat_ms", repeat_ms, 0, _LONGEST_MS)
        state[_SEEN_US] = _RESTED_US
        _follow(stick._frame, state)  # a direction that is held already is no new push
        state[_TAKEN] = state[WRITTEN]
        super().__init__(stick, _follow, state)

    if not TYPE_CHECKING:  # or a checker would accept any name

        def __setattr__(self, name: str, value: Any) -> None:
            if name in self._shown and self._is_made:
                raise AttributeError(name + " is fixed: make a new Dpad")
            Follower.__setattr__(self, name, value)

    @property
    @micropython.native
    def direction(self) -> str | None:
        """Where the stick is held now, or None."""
        return _NAMES[held_direction(self)]

    def pushes(self) -> list[str]:
        """Return each push and repeat since the last call, oldest first, up to 2 s old."""
        bring_up_to_date(self)
        state = self._state
        pushes: list[Any] = []
        written = state[WRITTEN]
        for place in range(written - min((written - state[_TAKEN]) & WRAP, QUEUE_SIZE), written):
            push = state[QUEUE + place % QUEUE_SIZE]
            if (_now_ms() - push // DIRECTIONS) & _MS_WRAP <= _OLDEST_MS:
                pushes.append(_NAMES[push % DIRECTIONS])
        state[_TAKEN] = written
        return pushes
