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

from .._viper import micropython, object, ptr32, uint
from .._words import NEXT
from ..filters.tracker import LEVEL, READING
from .frame import FINE_GAP_US, GAP_US, NOISE, RAW

# The words of a series.
_LAST = 0  # reading
_LAST_STEP = 1
_LAST_CHANGE = 2  # of the step
_IN_A_ROW = 3  # readings that were evenly spaced
COUNT = 4  # of the bends. A judgement empties this word and those after it.
TOTAL = 5  # of their sizes
CAPPED_TOTAL = 6  # in which a spike or a step counts for no more than three usual bends
LARGEST_STEP = 7
WIDEST_GAP_US = 8  # between two of its readings
SERIES_WORDS = 9

# An axis's words.
QUICK = 1  # where each series begins
SLOW = QUICK + SERIES_WORDS
_SINCE_TURN_US = SLOW + SERIES_WORDS
LOWEST = _SINCE_TURN_US + 1  # of the level
HIGHEST = LOWEST + 1
AVERAGE = LOWEST + 2  # of the readings, over about four turns
LOWEST_AVERAGE = LOWEST + 3
HIGHEST_AVERAGE = LOWEST + 4
SUM_WORDS = LOWEST + 5

QUICK_BENDS = 24  # are enough for a judgement
_TURN_US = 6000
_LEAST_CAP = 64


@micropython.viper
def add_bend(axis: ptr32, sums: ptr32, series: int, gap_us: int) -> object:
    step = axis[READING] - sums[series + _LAST]
    change = step - sums[series + _LAST_STEP]
    bend = change - sums[series + _LAST_CHANGE]
    sums[series + _LAST] = axis[READING]
    sums[series + _LAST_STEP] = step
    sums[series + _LAST_CHANGE] = change
    if gap_us > sums[series + WIDEST_GAP_US]:
        sums[series + WIDEST_GAP_US] = gap_us
    if sums[series + _IN_A_ROW] < 3:
        sums[series + _IN_A_ROW] += 1
    else:
        size = abs(bend)
        cap = (axis[NOISE] * 11 >> 4) + _LEAST_CAP  # three usual bends are 11 times the noise
        sums[series + TOTAL] += size
        sums[series + CAPPED_TOTAL] += min(size, cap)
        sums[series + COUNT] += 1
        if abs(step) > sums[series + LARGEST_STEP]:
            sums[series + LARGEST_STEP] = abs(step)


@micropython.viper
def _take_turn(axis: ptr32, sums: ptr32) -> object:
    add_bend(axis, sums, SLOW, sums[_SINCE_TURN_US])
    sums[_SINCE_TURN_US] = 0
    level = axis[LEVEL]
    average = sums[AVERAGE] + ((axis[RAW] - sums[AVERAGE]) >> 2)
    sums[AVERAGE] = average
    if level < sums[LOWEST]:
        sums[LOWEST] = level
    if level > sums[HIGHEST]:
        sums[HIGHEST] = level
    if average < sums[LOWEST_AVERAGE]:
        sums[LOWEST_AVERAGE] = average
    if average > sums[HIGHEST_AVERAGE]:
        sums[HIGHEST_AVERAGE] = average


@micropython.viper
def add_to_sums(axis: ptr32, sums: ptr32) -> object:
    frame = axis
    gap_us = frame[GAP_US]
    while True:
        if gap_us <= FINE_GAP_US and sums[QUICK + COUNT] < QUICK_BENDS:
            add_bend(axis, sums, QUICK, gap_us)
        else:
            sums[QUICK + _IN_A_ROW] = 0
        sums[_SINCE_TURN_US] += gap_us
        if sums[_SINCE_TURN_US] + (gap_us >> 1) > _TURN_US:  # no sample will be nearer to it
            _take_turn(axis, sums)
        if not axis[NEXT]:
            break
        axis = ptr32(uint(axis) + axis[NEXT])
        sums = ptr32(uint(sums) + sums[NEXT])
