"""The running sums from which the noise is judged.

They take a turn every 6 ms. A hand is smooth over such a time, and hiss and mains hum are not. So
the third difference of the readings at those turns shows the noise, and almost nothing of a hand:

    bend = r[n] - 3 r[n-1] + 3 r[n-2] - r[n-3]

Under noise, a bend mostly has the other sign than the last. What is left of a hand keeps its sign.
A bend is below 2^20, and a judgement takes at most a few hundred.
"""

from .._viper import micropython, object, ptr32, uint
from .._words import NEXT
from ..filters.tracker import LEVEL, READING
from .frame import NOISE

_LAST = 1
_LAST_STEP = 2
_LAST_CHANGE = 3  # of the step
_LAST_BEND = 4
IN_A_ROW = 5  # turns that were evenly spaced
TURNS = 6  # that are in the next two sums
BENDS = 7  # their sizes
SMOOTH_BENDS = 8  # those that kept their sign
LOWEST = 9  # of the level
HIGHEST = 10
SUM_WORDS = 11  # judges/noise.py has more words after these

TURN_US = 6000
_LEAST_CAP = 64


@micropython.viper
def add_to_sums(axis: ptr32, sums: ptr32) -> object:
    while True:
        step = axis[READING] - sums[_LAST]
        change = step - sums[_LAST_STEP]
        bend = change - sums[_LAST_CHANGE]
        if sums[IN_A_ROW] < 3:
            sums[IN_A_ROW] = sums[IN_A_ROW] + 1
        else:
            # A spike or a flick counts for at most three usual bends, which is 11 times the noise.
            size = bend if bend > 0 else 0 - bend
            cap = (axis[NOISE] * 11 >> 4) + _LEAST_CAP
            if size > cap:
                size = cap
            sums[TURNS] = sums[TURNS] + 1
            sums[BENDS] = sums[BENDS] + size
            if (bend ^ sums[_LAST_BEND]) >= 0:
                sums[SMOOTH_BENDS] = sums[SMOOTH_BENDS] + size
        sums[_LAST] = axis[READING]
        sums[_LAST_STEP] = step
        sums[_LAST_CHANGE] = change
        sums[_LAST_BEND] = bend

        if axis[LEVEL] < sums[LOWEST]:
            sums[LOWEST] = axis[LEVEL]
        if axis[LEVEL] > sums[HIGHEST]:
            sums[HIGHEST] = axis[LEVEL]
        if not axis[NEXT]:
            break
        axis = ptr32(uint(axis) + axis[NEXT])
        sums = ptr32(uint(sums) + sums[NEXT])
