"""Noise: keep measuring each axis's, since the filter and the hold are tuned by it.

Noise changes, as when a motor starts. But stillness is easy to buy by taking a hand for noise, so
an estimate rises only on what no hand does. There are two:

    the noise    is 0.28 × the mean size of the bends in sample/sums.py, which covers hiss and hum.
                 It follows by an eighth at each look, and by half once three looks in a row have
                 all been much louder, or all much quieter.
    the wander   is slower, and gets through the filter. It is the span of a level that has gone to
                 and fro for 2 s within 700 counts.

The hold's band is the larger of the wander and 1.25 times the noise. Noise is in sixteenths of a
count, and at most 8000 counts, so no product passes 2^30.
"""

from .._numbers import LARGEST_NOISE
from .._viper import ptr32
from ..filters.tracker import FRACTION_BITS, LEVEL, USUAL_ERROR, tune
from ..rules import MIDDLE, RAIL
from ..sample.frame import BAND, LIMIT, NOISE
from ..sample.sums import BENDS, HIGHEST, LOWEST, SMOOTH_BENDS, SUM_WORDS, TURNS

_ODD_LOOKS = SUM_WORDS  # in a row, that were much louder (+) or quieter (-)
_WANDER = SUM_WORDS + 1
_WINDOW_LOOKS = SUM_WORDS + 2
_WINDOW_LOW = SUM_WORDS + 3
_WINDOW_HIGH = SUM_WORDS + 4
_WINDOW_PATH = SUM_WORDS + 5  # the sum of each look's span
NOISE_WORDS = SUM_WORDS + 6

_FEWEST_TURNS = 12
_BEND_TO_NOISE_X2 = 9  # from a mean size in counts to an RMS in sixteenths
_ODD_LOOKS_NEEDED = 3
_LOOKS_IN_A_WINDOW = 20
_WIDEST_WANDER = 700
_SPANS_TO_AND_FRO = 6  # a slow hand goes one way, so its path is little more than its span
_LEAST_LIMIT = 64


def judge_noise(axis: ptr32, sums: ptr32) -> None:
    noise = axis[NOISE]
    if sums[TURNS] >= _FEWEST_TURNS:
        measured = (sums[BENDS] * _BEND_TO_NOISE_X2 >> 1) // sums[TURNS]
        is_hand = sums[SMOOTH_BENDS] * 2 > sums[BENDS]
        is_clipped = abs(axis[LEVEL] - MIDDLE) > MIDDLE - RAIL - (noise >> 3)
        # The sums miss a ripple that keeps time with their turns, but the filter does not.
        is_missed = axis[USUAL_ERROR] >> FRACTION_BITS - 4 > 2 * measured + (noise >> 1)
        # Believe no rise that looks like a hand, and no fall that may only hide the noise.
        if is_hand if measured > noise else is_clipped or is_missed:
            measured = noise
        odd = (measured * 2 > noise * 3) - (measured * 5 < noise * 3)
        if sums[_ODD_LOOKS] * odd > 0:
            odd += sums[_ODD_LOOKS]
        sums[_ODD_LOOKS] = odd
        noise += (measured - noise) >> (3 if abs(odd) < _ODD_LOOKS_NEEDED else 1)
        axis[NOISE] = noise = min(noise, LARGEST_NOISE << 4)
        sums[TURNS] = sums[BENDS] = sums[SMOOTH_BENDS] = 0

    low, high = min(sums[LOWEST], sums[_WINDOW_LOW]), max(sums[HIGHEST], sums[_WINDOW_HIGH])
    sums[_WINDOW_PATH] += sums[HIGHEST] - sums[LOWEST]
    sums[_WINDOW_LOOKS] += 1
    sums[LOWEST] = sums[HIGHEST] = axis[LEVEL]
    span = high - low
    if span > _WIDEST_WANDER or sums[_WINDOW_LOOKS] == _LOOKS_IN_A_WINDOW:
        is_wander = span <= _WIDEST_WANDER and sums[_WINDOW_PATH] > _SPANS_TO_AND_FRO * span
        sums[_WANDER] = max(sums[_WANDER] * 7 >> 3, span * is_wander)
        sums[_WINDOW_PATH] = sums[_WINDOW_LOOKS] = 0
        low = high = axis[LEVEL]
    sums[_WINDOW_LOW], sums[_WINDOW_HIGH] = low, high

    axis[LIMIT] = (noise * 9 >> 5) + _LEAST_LIMIT  # 4.5 times the noise
    axis[BAND] = max(noise * 5 >> 6, sums[_WANDER])
    tune(axis, noise)
