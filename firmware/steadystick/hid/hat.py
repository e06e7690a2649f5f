"""A `Dpad` as a hat switch. Each push gets a report, so that no flick is too short to be seen."""

from ..dpad import DIRECTIONS, QUEUE, QUEUE_SIZE, WRITTEN, Dpad, held_direction
from ..support.words import WRAP

# For each of a Dpad's directions: 0..7, clockwise from up, or 8 at rest.
_HAT_OF_DIRECTION = b"\x08\x02\x07\x00\x01\x05\x04\x03\x06"
_MOST_WAITING = 3  # pushes, so that a slow loop does not fall ever further behind


class Hat:
    def __init__(self, dpad: Dpad) -> None:
        self._dpad = dpad
        self._shown = 0  # pushes sent; the Dpad's own count is left for the program's pushes()

    def next_value(self, is_afresh: bool) -> int:
        """Return each push in turn, and then what is held. `is_afresh` skips the waiting pushes."""
        direction, state = held_direction(self._dpad), self._dpad._state
        written = state[WRITTEN]
        waiting = min((written - self._shown) & WRAP, 0 if is_afresh else _MOST_WAITING)
        if waiting:
            direction = state[QUEUE + (written - waiting) % QUEUE_SIZE] % DIRECTIONS
            waiting -= 1
        self._shown = written - waiting
        return _HAT_OF_DIRECTION[direction]
