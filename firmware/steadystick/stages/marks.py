"""Marks: make a fader or a pedal linear, from its readings at evenly spaced places.

An audio-taper fader reads a tenth of its range at half travel, and a Hall pedal is worse. With the
ends, the marks cut the travel into n equal parts. In part k, which reads from a to b:

    position = (k + (reading - a) / (b - a)) / n
"""

from .._viper import const, micropython, object, ptr32
from .core import Stage

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from .core import Travel

# The frame's words, as core.py has them.
_POSITION = const(10)
_STRETCH = const(67)
_FULL = const(32767)
_ZERO = const(32768)

_PARTS = const(1)
_KNOTS = const(2)  # the position that comes in at each mark, from 0 to FULL, rising
_MOST_STRETCH = const(16 << 4)


@micropython.viper
def _straighten(frame: ptr32, state: ptr32) -> object:
    # The largest product is FULL², which is below 2^30.
    position = frame[_POSITION] - _ZERO
    size = position if position > 0 else 0 - position
    knot = _KNOTS
    while size > state[knot + 1]:
        knot += 1
    width = state[knot + 1] - state[knot]
    size = ((knot - _KNOTS) * _FULL + (size - state[knot]) * _FULL // width) // state[_PARTS]
    frame[_POSITION] = _ZERO + size if position > 0 else _ZERO - size
    stretch = (_FULL << 4) // (width * state[_PARTS]) + 1
    frame[_STRETCH] = stretch if stretch < _MOST_STRETCH else _MOST_STRETCH


class Marks(Stage):
    made_from = ("marks", "travels")

    def __init__(self, marks: "tuple[int, ...]", travels: "list[Travel]") -> None:
        parts = len(marks) + 1
        super().__init__(_straighten, 1, _KNOTS + parts + 1)
        low, zero_end, high = travels[0]
        state = self.records[0]
        state[_PARTS], state[_KNOTS + parts] = parts, _FULL
        for part, distance in enumerate(sorted(abs(mark - zero_end) for mark in marks), 1):
            knot = min(distance * _FULL // (high - low), _FULL - parts + part)
            state[_KNOTS + part] = max(knot, state[_KNOTS + part - 1] + 1)  # no part is empty
