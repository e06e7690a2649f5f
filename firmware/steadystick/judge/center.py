"""The centre: doubt widens the zero, and never moves it.

A stick's rest moves with heat and wear, and a thumb may be on it at power-on. A wrong guess of the
centre is a push that nobody made. So what reads 0 is a span, and a wrong guess only widens it.
Each axis is judged alone, by where it stops.

At power-on, the zero is everything from the expected centre to where the axis is. It then widens:

    to the first other likely place where the axis stops, if a thumb may have been on it
    to a place that has three of the last seven stops, with none in the zero since the first
    after a drift

It narrows to a place inside it that has three of those stops.

Nothing over 15% from the expected centre joins, but for an uncalibrated stick's place at power-on.
Places within 1% are one, so the zero stops that much short, and leaves the rest to the deadzone.
"""

from .._types import Travel
from .._viper import ptr32
from ..filters.tracker import LEVEL
from ..rules import MIDDLE, TOP, is_still
from ..sample.frame import NOISE
from ..sample.hold import HIGH_END, LOW_END, REST, TRAVEL_WORDS, ZERO_HIGH, ZERO_LOW

_EXPECTED = TRAVEL_WORDS
_PERCENT = TRAVEL_WORDS + 1  # of a side, in counts
_DOUBT = TRAVEL_WORDS + 2  # how far out it was at power-on, until it has stopped somewhere likely
_SPOT = TRAVEL_WORDS + 3  # where it last came to be still
_LOOKS_LEFT = TRAVEL_WORDS + 4  # until that counts as a stop
_HAS_LEFT = TRAVEL_WORDS + 5  # its last stop
_STOPS = TRAVEL_WORDS + 6  # the latest, newest first
_STOPS_KEPT = 6
CENTER_WORDS = _STOPS + _STOPS_KEPT

NEAR_PERCENT = 15
_AWAY_PERCENT = 4
_LOOKS_TO_STOP = 2
_VISITS_NEEDED = 3
_CREEP_SHIFT = 5  # a 32nd of a percent at each look
_NOWHERE = -TOP


def judge_center(axis: ptr32, travel: ptr32) -> None:
    place, percent = axis[LEVEL], travel[_PERCENT]
    if abs(place - travel[_STOPS]) > _AWAY_PERCENT * percent:
        travel[_HAS_LEFT] = 1
    if not is_still(place - travel[_SPOT], axis[NOISE] >> 6):
        travel[_SPOT], travel[_LOOKS_LEFT] = place, _LOOKS_TO_STOP
    elif travel[_LOOKS_LEFT]:
        travel[_LOOKS_LEFT] -= 1
    off = abs(place - travel[_EXPECTED])
    is_near = off <= NEAR_PERCENT * percent
    low, high = travel[ZERO_LOW] - 2 * percent, travel[ZERO_HIGH] + 2 * percent
    is_zero = low <= place <= high
    if travel[_LOOKS_LEFT] or not (is_near or is_zero):
        return

    widening = 0  # the most that this look allows
    if is_zero:
        travel[REST], widening = place, is_near * percent >> _CREEP_SHIFT
    if travel[_HAS_LEFT]:
        travel[_HAS_LEFT] = 0
        visits, counts, newer = 1, 1, place
        for word in range(_STOPS, CENTER_WORDS):
            travel[word], newer = newer, travel[word]
            counts *= is_zero or not low <= newer <= high  # or else it still rested in the zero
            visits += counts * (abs(newer - place) <= percent)
        has_drifted = is_zero and off > 3 * percent  # further, while it was in use
        if visits >= _VISITS_NEEDED and is_zero:
            travel[ZERO_LOW] = travel[ZERO_HIGH] = place if off > 2 * percent else travel[_EXPECTED]
        elif is_near and (visits >= _VISITS_NEEDED or off < 2 * travel[_DOUBT] or has_drifted):
            widening = TOP
        if is_near or visits > 1:
            travel[_DOUBT] = 0

    if place - percent > travel[ZERO_HIGH]:
        travel[ZERO_HIGH] = min(place - percent, travel[ZERO_HIGH] + widening)
    elif place + percent < travel[ZERO_LOW]:
        travel[ZERO_LOW] = max(place + percent, travel[ZERO_LOW] - widening)


def start_center(travel: ptr32, ends: Travel, place: int, is_guess: bool) -> None:
    """Set the zero for an axis that is at `place`. An uncalibrated one's rest `is_guess`."""
    low, rest, high = ends
    expected = travel[_EXPECTED] = MIDDLE if is_guess else rest
    percent = travel[_PERCENT] = (high - low) // (200 if low < rest < high else 100)
    doubt = travel[_DOUBT] = abs(place - expected)
    # An uncentred control has no side beyond its zero, wherever that moves to.
    travel[LOW_END], travel[HIGH_END] = TOP if rest == low else low, 0 if rest == high else high
    if percent < doubt <= NEAR_PERCENT * percent and not is_guess:
        rest = place
    travel[ZERO_LOW], travel[ZERO_HIGH] = min(rest, expected), max(rest, expected)
    for word in range(_STOPS, CENTER_WORDS):
        travel[word] = _NOWHERE
    travel[_SPOT], travel[_STOPS], travel[REST] = place, place, rest
