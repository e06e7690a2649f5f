"""Where a recording kept still, by the library's own test, and what the guided routine makes of it.

A *look* is a fifth of a second of readings, and a *stop* is a run of looks at one place.

A recording begins at rest. So a later stop near that place is a rest too, and it is a return if the
control has been away in between. "Near" is as far as the library lets a zero widen.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from steadystick import Calibration
from steadystick.calibration.rest import WATCH_MS, Rest
from steadystick.calibration.survey import Survey
from steadystick.judges.center import NEAR_PERCENT
from steadystick.stages.bursts import LONGEST_BURST_US
from steadystick.support.rules import TOP, is_still

from .signals import Ints

_FEWEST_IN_A_LOOK = 4
_LEAST_TRAVEL = TOP // 4
_FLICK_SIGMAS, _LEAST_FLICK = 6, 200
AT_AN_END_SHARE = 50  # a reading within a fiftieth of the travel from an end is at that end
TOO_BRIEF = "a row or two is too few to tell an end from a spike: hold it at each end for a moment"
_END_SHARE = 8  # the outer eighth of the travel is an end


@dataclass
class Stop:
    span: slice
    place: Ints
    is_rest: bool
    is_return: bool


def look_size(rate_hz: int) -> int:
    return max(rate_hz * WATCH_MS // 1000, _FEWEST_IN_A_LOOK)


def rows_in_a_burst(rate_hz: int) -> int:
    """A *slow* log has none, since one row outlasts any burst."""
    return LONGEST_BURST_US * rate_hz // 1_000_000


def looks_at(readings: Ints, size: int) -> list[list[Rest]]:
    """Return what the library makes of each axis, in each `size` rows."""
    starts = range(0, len(readings) - size + 1, size)
    return [[Rest(column) for column in readings[at : at + size].T.tolist()] for at in starts]


def still_runs(looks: list[list[Rest]]) -> list[range]:
    """Return each run of two or more looks that show it at one place."""
    runs: list[range] = []
    for at, look in enumerate(looks):
        if all(each.still for each in look):
            start = runs[-1].start if runs and runs[-1].stop == at else at
            pairs = zip(look, looks[start], strict=True)
            if start < at and all(
                is_still(now.center - was.center, now.noise) for now, was in pairs
            ):
                runs[-1] = range(start, at + 1)
            else:
                runs.append(range(at, at + 1))
    return [run for run in runs if len(run) > 1]


class Session:
    """One control's readings, with a row for each sample. `stops` begins with its first rest."""

    def __init__(self, readings: Ints, rate_hz: int) -> None:
        self.readings, self.rate_hz = readings, rate_hz
        self.axes = readings.shape[1]
        self.look = look_size(rate_hz)
        self._is_slow = rows_in_a_burst(rate_hz) == 0
        looks = looks_at(readings, self.look)
        self._places = np.array([[each.center for each in look] for look in looks])
        runs = still_runs(looks)
        self.first = runs[0].start * self.look if runs else 0
        self.opening = looks[runs[0].start if runs else 0]
        self._leeway = max(_FLICK_SIGMAS * max(each.noise for each in self.opening), _LEAST_FLICK)
        # The ends, as if it had no centre.
        self.ends, self.findings = self.survey(centered=False) if runs else (None, [])
        self.stops = self._stops(runs)
        # A short travel with no return may be only a drift, so its ends are not believed.
        if self._travel() < _LEAST_TRAVEL and not self.returns:
            self.ends, self.findings = None, []
            self.stops = self._stops(runs)

    def _travel(self) -> int:
        return max(high - low for low, _, high in self.ends.travels()) if self.ends else TOP

    def _stops(self, runs: list[range]) -> list[Stop]:
        home = [each.center for each in self.opening]
        is_away = np.abs(self._places - home).max(axis=1) > self._travel() * NEAR_PERCENT // 200
        stops, since, edge = [], runs[0].start if runs else 0, self.look // 2
        for run in runs:
            # A look passes for still even if a move ends or begins at its edge.
            span = slice(run.start * self.look + edge, run.stop * self.look - edge)
            is_rest = not is_away[run.start]
            is_return = is_rest and bool(is_away[since : run.start].any())
            stops.append(Stop(span, self._places[run.start], is_rest, is_return))
            since = run.stop - 1
        return stops

    def flicks(self) -> NDArray[np.bool_]:
        """Return a mask of the rows in a stop at which it was flicked, or was still coming back.

        A look takes a wild row or two for a burst. In a slow log, those last too long to be one.
        """
        is_flick = np.zeros(len(self.readings), dtype=bool)
        if self._is_slow:
            for stop in self.stops:
                rows = slice(stop.span.start - 1, stop.span.stop)  # one may end as the stop begins
                is_flick[rows] |= (
                    np.abs(self.readings[rows] - stop.place).max(axis=1) > self._leeway
                )
        is_flick[1:] |= is_flick[:-1].copy()  # and the row after each
        return is_flick

    def survey(self, centered: bool) -> tuple[Calibration | None, list[tuple[int | None, str]]]:
        """Return what `steadystick calibrate` would have saved, and what it would have said."""
        try:
            survey = Survey(list("xy"[: self.axes]), self.opening, centered)
            pairs = np.pad(self.readings[self.first :], ((0, 0), (0, 2 - self.axes)))
            for at, (x, y) in enumerate(pairs.tolist()):
                survey.add(1000 * at // self.rate_hz, x, y)
            found = survey.calibration()
            if self._is_slow:
                self._check_ends(found)
            return found, [*survey.findings()]
        except ValueError as error:
            return None, [(None, f"No calibration, since {error}.")]

    def _check_ends(self, found: Calibration) -> None:
        """A survey drops a row or two as a spike, so it may take a flick's slope for its end."""
        for readings, (low, _, high) in zip(self.readings.T, found.travels(), strict=True):
            leeway = max((high - low) // AT_AN_END_SHARE, self._leeway)
            for past_the_end in (low - readings, readings - high):
                rows_at_it = np.sum(np.abs(past_the_end) <= leeway)
                if 2 * np.sum(past_the_end > leeway) > rows_at_it:
                    raise ValueError(TOO_BRIEF)

    @property
    def returns(self) -> int:
        return sum(stop.is_return for stop in self.stops)

    @property
    def times_left_part_way(self) -> int:
        """How many stops were at neither its rest nor an end, as a knob's often are."""
        if not self.ends:
            return 0
        low, _, high = np.array(self.ends.travels()).T
        end = (high - low) // _END_SHARE
        return sum(
            not stop.is_rest and bool(np.all((low + end < stop.place) & (stop.place < high - end)))
            for stop in self.stops
        )
