"""Marks: make a fader or a pedal linear, from its readings at evenly spaced places.

An audio-taper fader reads a tenth of its range at half travel, and a Hall pedal is worse. With the
ends, the marks cut the travel into n equal parts. In part k, which reads from a to b:

    position = (k + (reading - a) / (b - a)) / n
"""

from .._viper import const, micropython, object, ptr32, uint
from .core import Stage

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from .core import Travel

# The frame's words, as core.py has them.
_POSITION = const(10)
_STRETCH = const(67)
_FULL = const(32767)
_ZERO = const(32768)

# A record for each part, from the zero end.
_END = const(1)  # the position that comes in at its far end
_START = const(2)
_GAIN = const(3)  # Q15
_OUT_AT_START = const(4)
_PART_STRETCH = const(5)
_PART_WORDS = const(5)
_MOST_STRETCH = const(16 << 4)


@micropython.viper
def _straighten(frame: ptr32, state: ptr32) -> object:
    # The largest product is about FULL × 2^15.
    position = frame[_POSITION] - _ZERO
    size = position if position > 0 else 0 - position
    offset = 0
    while size > state[offset + _END]:
        offset += _PART_WORDS
    part = ptr32(uint(state) + 4 * offset)
    size = part[_OUT_AT_START] + ((size - part[_START]) * part[_GAIN] >> 15)
    frame[_POSITION] = _ZERO + size if position > 0 else _ZERO - size
    frame[_STRETCH] = part[_PART_STRETCH]


class Marks(Stage):
    made_from = ("marks", "travels")

    def __init__(self, marks: "tuple[int, ...]", travels: "list[Travel]") -> None:
        parts = len(marks) + 1
        super().__init__(_straighten, 1, 1 + parts * _PART_WORDS)
        low, zero_end, high = travels[0]
        distances = sorted(abs(mark - zero_end) for mark in marks) + [high - low]
        state, start = self.records[0], 0
        for number, distance in enumerate(distances):
            end = min(distance * _FULL // (high - low), _FULL - (parts - 1 - number))
            end = max(end, start + 1)  # no part is empty
            out_at_start, out_at_end = number * _FULL // parts, (number + 1) * _FULL // parts
            gain = -(-(out_at_end - out_at_start << 15) // (end - start))  # rounded up, to reach it
            part = number * _PART_WORDS
            state[part + _END], state[part + _START] = end, start
            state[part + _GAIN], state[part + _OUT_AT_START] = gain, out_at_start
            state[part + _PART_STRETCH] = min((gain >> 11) + 1, _MOST_STRETCH)
            start = end
