"""A `Dpad` as a hat switch. Each push gets a report, so that no flick is too short to be seen."""

from ..dpad import QUEUE, QUEUE_SIZE, WRITTEN, Dpad

# For each of a Dpad's directions: 0..7, clockwise from up, or 8 at rest.
_HAT_OF_DIRECTION = b"\x08\x02\x07\x00\x01\x05\x04\x03\x06"


class Hat:
    def __init__(self, dpad: Dpad) -> None:
        self._dpad = dpad
        self._shown = 0  # its own count, so that the program can still take the pushes

    def next_value(self, is_afresh: bool) -> int:
        """Return each push in turn, and then what is held."""
        direction, state = self._dpad._held(), self._dpad._state
        written = state[WRITTEN]
        if is_afresh or not 0 < written - self._shown <= QUEUE_SIZE:
            self._shown = written
        else:
            direction = state[QUEUE + self._shown % QUEUE_SIZE]
            self._shown += 1
        return _HAT_OF_DIRECTION[direction]
