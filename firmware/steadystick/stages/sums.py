"""The running sums from which the noise is judged.

A hand is smooth, and noise is not. So the third difference of evenly spaced readings shows the
noise, and little of a hand:

    bend = r[n] - 3 r[n-1] + 3 r[n-2] - r[n-3]

No one spacing shows every noise, so there are two series of bends:

    quick   from one reading to the next, which shows hiss and the ripple of PWM
    slow    from one *turn* to the next, about 6 ms later, which shows mains hum

Each turn also notes how far the level has ranged, and how far a slow average of the readings has.
A bend is below 2^20, and a judgement takes at most a few hundred.
"""

from ..filters.tracker import LEVEL, READING
from ..support.viper import micropython, object, ptr32, uint
from ..support.words import NEXT
from .frame import FINE_GAP_US, GAP_US, NOISE, RAW, SINCE_TURN_US, SUMS_DUE_US

# An axis's words in a series.
_LAST = 1  # reading
_LAST_STEP = 2
_LAST_CHANGE = 3  # of the step
_IN_A_ROW = 4  # readings that were evenly spaced
COUNT = 5  # of the bends.
TOTAL = 6  # of their sizes
CAPPED_TOTAL = 7  # in which a spike or a step counts for no more than three usual bends
LARGEST_STEP = 8
WIDEST_GAP_US = 9  # between two of its readings
SERIES_WORDS = 10

# An axis's spans.
LOWEST = 1  # of the level
HIGHEST = 2
AVERAGE = 3  # of the readings, over about four turns
LOWEST_AVERAGE = 4
HIGHEST_AVERAGE = 5
HAS_TURNED = 6  # since the last look
SPAN_WORDS = 7

QUICK_BENDS = 24  # are enough for a judgement
_TURN_US = 6000
_LEAST_CAP = 64


@micropython.viper
def add_bends(axis: ptr32, series: ptr32, gap_us: int) -> object:
    while True:
        step = axis[READING] - series[_LAST]
        change = step - series[_LAST_STEP]
        bend = change - series[_LAST_CHANGE]
        series[_LAST] = axis[READING]
        series[_LAST_STEP] = step
        series[_LAST_CHANGE] = change
        if gap_us > series[WIDEST_GAP_US]:
            series[WIDEST_GAP_US] = gap_us
        if series[_IN_A_ROW] < 3:
            series[_IN_A_ROW] += 1
        else:
            size = abs(bend)
            cap = (axis[NOISE] * 11 >> 4) + _LEAST_CAP  # three usual bends are 11 times the noise
            series[COUNT] += 1
            series[TOTAL] += size
            series[CAPPED_TOTAL] += min(size, cap)
            step = abs(step)
            if step > series[LARGEST_STEP]:
                series[LARGEST_STEP] = step
        if not axis[NEXT]:
            break
        axis = ptr32(uint(axis) + axis[NEXT])
        series = ptr32(uint(series) + series[NEXT])


@micropython.viper
def _widen_spans(axis: ptr32, spans: ptr32) -> object:
    while True:
        level = axis[LEVEL]
        average = spans[AVERAGE] + ((axis[RAW] - spans[AVERAGE]) >> 2)
        spans[AVERAGE] = average
        spans[HAS_TURNED] = 1
        if level < spans[LOWEST]:
            spans[LOWEST] = level
        if level > spans[HIGHEST]:
            spans[HIGHEST] = level
        if average < spans[LOWEST_AVERAGE]:
            spans[LOWEST_AVERAGE] = average
        if average > spans[HIGHEST_AVERAGE]:
            spans[HIGHEST_AVERAGE] = average
        if not axis[NEXT]:
            break
        axis = ptr32(uint(axis) + axis[NEXT])
        spans = ptr32(uint(spans) + spans[NEXT])


@micropython.viper
def add_to_sums(frame_at: object, parts: object) -> object:
    """Call this once the time since the last turn is nearly `SUMS_DUE_US`."""
    quick_at, slow_at, spans_at = parts
    frame = ptr32(uint(frame_at))
    quick = ptr32(uint(quick_at))
    gap_us = frame[GAP_US]
    if gap_us <= FINE_GAP_US and quick[COUNT] < QUICK_BENDS:
        add_bends(frame_at, quick_at, gap_us)
        frame[SUMS_DUE_US] = 0
    else:
        quick[_IN_A_ROW] = ptr32(uint(quick) + quick[NEXT])[_IN_A_ROW] = 0
        frame[SUMS_DUE_US] = _TURN_US
    if frame[SINCE_TURN_US] + (gap_us >> 1) > _TURN_US:  # no sample will be nearer to the turn
        add_bends(frame_at, slow_at, frame[SINCE_TURN_US])
        _widen_spans(frame_at, spans_at)
        frame[SINCE_TURN_US] = 0
