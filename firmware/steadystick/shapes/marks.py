"""Marks: make a fader or a pedal linear, from its readings at evenly spaced places.

An audio-taper fader reads a tenth of its range at half travel, and a Hall pedal is worse. With the
ends, the marks cut the travel into n equal parts. In part k, which reads from a to b:

    position = (k + (reading - a) / (b - a)) / n

The largest product is about FULL × 2^15.
"""

from ..stages.frame import POSITION, STRETCH
from ..support.numbers import FULL
from ..support.steps import Step, records, step_of
from ..support.types import Travel
from ..support.viper import micropython, object, ptr32

# The words of each part, from the zero end.
_END = 1  # the position that comes in at its far end
_START = 2
_GAIN = 3  # Q15
_OUT_AT_START = 4
_PART_WORDS = 4

_MOST_STRETCH = 16 << 4


@micropython.viper
def _straighten(frame: ptr32, state: ptr32) -> object:
    position = frame[POSITION]
    size = abs(position)
    part = 0
    while size > state[part + _END]:
        part += _PART_WORDS
    gain = state[part + _GAIN]
    size = state[part + _OUT_AT_START] + ((size - state[part + _START]) * gain >> 15)
    frame[POSITION] = size if position > 0 else 0 - size
    frame[STRETCH] = (gain >> 11) + 1 if gain >> 11 < _MOST_STRETCH else _MOST_STRETCH


def marks_step(marks: tuple[int, ...], travel: Travel) -> Step:
    low, zero_end, high = travel
    distances = sorted([abs(mark - zero_end) for mark in marks]) + [high - low]
    parts = len(distances)
    shared = records(1, 1 + parts * _PART_WORDS)
    state, start = shared[0], 0
    for number, distance in enumerate(distances):
        end = min(distance * FULL // (high - low), FULL - (parts - 1 - number))
        end = max(end, start + 1)  # no part is empty
        out_at_start, out_at_end = number * FULL // parts, (number + 1) * FULL // parts
        gain = -(-(out_at_end - out_at_start << 15) // (end - start))  # rounded up, to reach it
        part = number * _PART_WORDS
        state[part + _END], state[part + _START] = end, start
        state[part + _GAIN], state[part + _OUT_AT_START] = gain, out_at_start
        start = end
    return step_of(_straighten, shared)
