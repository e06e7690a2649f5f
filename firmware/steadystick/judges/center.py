"""The centre is found once, and a wrong guess only widens the zero.

A stick's rest moves with heat and wear, and a thumb may be on it at power-on. A wrong centre is a
push that nobody made. So what reads 0 is a span, the *zero*, which each axis keeps for itself:

    at power-on        expected ═══════════ where it is    a thumb may be on it
    at its first stop  ═══ stop ═══════════════════════    it widens, if that place is likelier
    three stops there  ═══ rest                            the rest is found, for good
    from then on          ← rest ═══ home                  the rest only creeps after a drift

*Home* is what a plain read takes for the centre. A calibrated home is always in the zero. With no
calibration, home is the place at power-on, which stays in the zero once the axis has stopped there.

All is in whole counts, and a look allocates nothing.
"""

from ..filters.tracker import LEVEL
from ..stages.frame import NOISE
from ..stages.hold import REST, ZERO_HIGH, ZERO_LOW
from ..support.rules import MIDDLE, is_still
from ..support.types import Travel
from ..support.viper import ptr32

# Distances, in percent of one side of the travel.
NEAR_PERCENT = 15  # a rest is seldom further than this from where it is expected
_BESIDE_PERCENT = 5  # the usual deadzone, so a place this close to the zero reads 0
_AWAY_PERCENT = 4  # it must go this far from one stop, before the next counts

_LOOKS_TO_CREEP_A_PERCENT = 40
_LOOKS_TO_STOP = 2
_STOPS_KEPT = 6
_STOPS_AT_A_REST = 3


class CenterJudge:
    """Watches where one axis stops, and sets the zero in its `travel`."""

    def __init__(
        self, axis: ptr32, travel: ptr32, ends: Travel, place: int, is_calibrated: bool
    ) -> None:
        """The axis is at `place` now. If it is not calibrated, the rest in `ends` is a guess."""
        low, rest, high = ends
        side = (high - low) // 2 if low < rest < high else high - low
        self._axis, self._travel = axis, travel
        self._percent = side // 100 + 1
        self._expected = rest if is_calibrated else MIDDLE
        self._doubt = abs(place - self._expected)  # until it has stopped somewhere likely
        start = place if self._is_near(place) else rest
        self._home = rest if is_calibrated else start
        self._keeps_home = is_calibrated
        self._rest = place if is_calibrated and self._doubt <= self._percent else None

        self._spot = place  # where it last came to be still
        self._still_looks = _LOOKS_TO_STOP
        self._stops: list[int | None] = [place] + [None] * (_STOPS_KEPT - 1)  # the newest first
        self._last_stop = place
        self._has_left = False
        self._set_zero(start, self._expected)
        travel[REST] = start

    def look(self) -> None:
        place, travel = self._axis[LEVEL], self._travel
        if abs(place - self._last_stop) > _AWAY_PERCENT * self._percent:
            self._has_left = True
        if not is_still(place - self._spot, self._axis[NOISE] >> 6):  # a quarter of the RMS
            self._spot, self._still_looks = place, 0
            return
        self._still_looks = min(self._still_looks + 1, _LOOKS_TO_STOP + 1)

        is_near = self._is_near(place)
        reads_zero = abs(place - self._into_zero(place)) <= _BESIDE_PERCENT * self._percent
        if self._still_looks == _LOOKS_TO_STOP and self._has_left and (is_near or reads_zero):
            self._stop_at(place, is_near)
        elif self._still_looks > _LOOKS_TO_STOP and is_near and reads_zero:
            self._creep_to(place)
        if self._rest is not None:
            self._narrow_to(self._rest)
        elif reads_zero:
            travel[REST] = self._into_zero(place)

    def _stop_at(self, place: int, is_near: bool) -> None:
        visits = 1
        for stop in self._stops:
            if stop is not None and abs(place - stop) <= self._percent:
                visits += 1
        self._remember(place)
        if abs(place - self._home) <= _BESIDE_PERCENT * self._percent:
            self._keeps_home = True
        if self._rest is None:
            if visits >= _STOPS_AT_A_REST:
                self._rest = place
            elif is_near and abs(place - self._expected) < 2 * self._doubt:
                self._widen_to(place)
        if is_near or visits > 1:
            self._doubt = 0

    def _remember(self, stop: int) -> None:
        for age in range(_STOPS_KEPT - 1, 0, -1):  # insert() could allocate
            self._stops[age] = self._stops[age - 1]
        self._stops[0] = self._last_stop = stop
        self._has_left = False

    def _creep_to(self, place: int) -> None:
        start = self._into_zero(place) if self._rest is None else self._rest
        most = self._percent // _LOOKS_TO_CREEP_A_PERCENT + 1
        crept = min(max(place, start - most), start + most)
        if self._rest is None:
            self._widen_to(crept)
        else:
            self._rest = crept

    def _is_near(self, place: int) -> bool:
        return abs(place - self._expected) <= NEAR_PERCENT * self._percent

    def _into_zero(self, place: int) -> int:
        """Return the nearest place that is in the zero."""
        return min(max(place, self._travel[ZERO_LOW]), self._travel[ZERO_HIGH])

    def _widen_to(self, place: int) -> None:
        self._set_zero(min(place, self._travel[ZERO_LOW]), max(place, self._travel[ZERO_HIGH]))

    def _narrow_to(self, rest: int) -> None:
        if not self._keeps_home:
            self._set_zero(rest, rest)
        elif abs(rest - self._home) > self._percent:
            self._set_zero(rest, self._home)
        else:  # places that are so close are one
            self._set_zero(self._home, self._home)
        self._travel[REST] = rest

    def _set_zero(self, one_end: int, other_end: int) -> None:
        self._travel[ZERO_LOW] = min(one_end, other_end)
        self._travel[ZERO_HIGH] = max(one_end, other_end)
