"""Learning the marks: the user holds the control at evenly spaced places, one after another."""

from ..support.rules import is_still
from ..support.types import Say
from . import rest
from .values import Calibration

_FIRST_PAUSE_MS = 3000  # nothing but time shows that a hand has reached the first mark
_HELD_WATCHES = 5  # of rest.WATCH_MS each
_MOST_WATCHES = 300
_SHAKES_IN_A_MOVE = 16  # a hand's shake is noise too, and is large where the taper is steep
_LEAST_MOVE = 100
_LEAST_MOVE_SIGMAS = 6
_MOST_SHRINKING = 12  # from one move to the next: any less far is a hand that crept
_LEAST_TRAVEL = 2400


def _held(fader: rest.Input, earlier: list[int]) -> rest.Rest | None:
    """Wait until it has left the last mark and has kept still for a second, for up to a minute."""
    last_move = abs(earlier[-1] - earlier[-2]) if len(earlier) > 1 else 0
    watches: list[rest.Rest] = []
    for _ in range(_MOST_WATCHES):
        watches = watches[1 - _HELD_WATCHES :] + rest.measure([fader], attempts=1)
        watches_by_place = sorted(watches, key=lambda watch: watch.center)
        middle = watches_by_place[len(watches) // 2]
        wander = watches_by_place[-1].center - watches_by_place[0].center
        move = abs(middle.center - earlier[-1]) if earlier else 0
        least = max(_LEAST_MOVE + _LEAST_MOVE_SIGMAS * middle.noise, last_move // _MOST_SHRINKING)
        has_moved = not earlier or move > least
        noise = max(middle.noise, move // _SHAKES_IN_A_MOVE)
        if has_moved and len(watches) == _HELD_WATCHES and is_still(wander, noise):
            return middle
    return None


def learn_marks(fader: rest.Input, count: int, say: Say) -> Calibration:
    name = fader.label
    holds: list[rest.Rest] = []
    readings: list[int] = []
    for place in range(count):
        where = f"{100 * place // (count - 1)}% of its travel"
        if not place:
            where += ", the end that should read 0"
        say(f"Mark {place + 1} of {count}: hold it still at {where}.")
        if not place:
            rest.pause_ms(_FIRST_PAUSE_MS)
        hold = _held(fader, readings)
        if not hold:
            raise ValueError(
                f"{name} did not come to rest at a new place for mark {place + 1}: hold it there "
                "for a second; if you did, use fewer marks, or check its wires"
            )
        holds.append(hold)
        readings.append(hold.center)
        if place > 1 and (readings[-1] > readings[-2]) != (readings[1] > readings[0]):
            raise ValueError(f"{name} turned back, at {readings}: go from one end to the other")

    rests_high = readings[0] > readings[-1]
    noises = [hold.noise for hold in holds if not hold.at_rail]
    noise = min(noises) if noises else None  # a hand adds to the others
    readings.sort()
    if readings[-1] - readings[0] < _LEAST_TRAVEL:
        raise ValueError(f"{name} moved only {readings[0]}..{readings[-1]}: take it to both ends")
    low, high = rest.travel_ends(readings[0], readings[-1], noise or 0)
    travel = (low, (low + high) // 2, high)
    return Calibration(travel, noise=noise, rests_high=rests_high, marks=tuple(readings[1:-1]))
