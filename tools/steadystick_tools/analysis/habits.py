"""What kind of control a recording is of, told from where it stops and what it comes back to."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np

from steadystick.rules import FARTHEST_REST

from .diagnosis import Diagnosis
from .signals import Floats

Kind = Literal["stick", "lever", "knob", "unknown"]

LEAST_TRAVEL = 8000  # a side that moved less was probably not pushed to its end
_SAME_REST = 6500  # a fifth of the travel on one side: a worn stick comes back this far off
_SCATTERED = 600
_SWEEP_STEP = 4000
_MIDDLE = 5000  # a rest this near half way is a stick's, even if it was pushed only one way


@dataclass
class Stop:
    """A stretch in which every axis kept still."""

    span: slice
    place: Floats


@dataclass
class Habits:
    kind: Kind
    rests: list[Stop]  # where it was let go, or for a lever the end that it comes back to
    holds: list[Stop]  # the other stops

    def center(self, axis: int) -> int:
        """Return where it mostly rests, or if its rests scatter, the middle of them."""
        places = np.array([stop.place[axis] for stop in self.rests])
        if np.ptp(places) > _SCATTERED:
            return round(float(places.min() + places.max()) / 2)
        lengths = [(stop.span.stop - stop.span.start) // 20 for stop in self.rests]
        return round(float(np.median(np.repeat(places, lengths))))


def _without_sweeps(stops: list[Stop], block: slice) -> list[Stop]:
    """A slow sweep is a row of short stops, though a few of its blocks may not pass for still."""
    size = block.stop - block.start
    kept = []
    for at, stop in enumerate(stops):
        others = stops[max(at - 1, 0) : at] + stops[at + 1 : at + 2]
        is_beside_another = any(
            max(other.span.start - stop.span.stop, stop.span.start - other.span.stop) <= 10 * size
            and np.abs(other.place - stop.place).max() < _SWEEP_STEP
            for other in others
        )
        if stop.span.stop - stop.span.start > 2 * size or not is_beside_another:
            kept.append(stop)
    return kept


def find_stops(axes: list[Diagnosis]) -> list[Stop]:
    places = [
        {block.start: each.center for block, each in zip(still.blocks, still.rests, strict=True)}
        for still in (axis.stillness for axis in axes)
    ]
    tolerance = [axis.loudest + 64 for axis in axes]
    stops: list[Stop] = []
    for block in axes[0].stillness.blocks:
        if all(block.start in each for each in places):
            place = np.array([each[block.start] for each in places], dtype=float)
            # A block in which it is still arriving passes for still, if that part is short.
            ends = np.array([axis.calm[[block.start, block.stop - 1]] for axis in axes]).T
            if np.any(np.abs(ends - place) > 4 * np.array(tolerance)):
                continue
            last = stops[-1] if stops else None
            if (
                last
                and last.span.stop == block.start
                and np.all(abs(last.place - place) <= tolerance)
            ):
                last.span = slice(last.span.start, block.stop)
            else:
                stops.append(Stop(block, place))
    return _without_sweeps(stops, axes[0].stillness.blocks[0]) if stops else []


def _distance(places: Floats, home: Floats) -> Floats:
    distances: Floats = np.abs(places - home).max(axis=-1)
    return distances


def _home(stops: list[Stop]) -> Floats:
    """Count visits, not time: one long hold is not the rest. Recordings start at rest."""
    places = np.array([stop.place for stop in stops[:2000]])
    visits = places[np.r_[True, _distance(places[1:], places[:-1]) > _SAME_REST]]
    weights = np.r_[2.5, np.ones(len(visits) - 1)]
    scores = [weights[_distance(visits, place) <= _SAME_REST].sum() for place in visits]
    home: Floats = visits[np.argmax(scores)]
    return home


def _split(stops: list[Stop], axes: list[Diagnosis], home: Floats) -> tuple[list[Stop], list[Stop]]:
    """A stop near home is a rest if it came from far out. From a rest, it may be a gentle hold."""
    rests: list[Stop] = []
    holds: list[Stop] = []
    since = 0
    for stop in stops:
        off = float(_distance(stop.place, home))
        if off > _SAME_REST:
            holds.append(stop)
            continue
        path = np.array([axis.calm[since : stop.span.start + 1] for axis in axes]).T
        came_from = _distance(path, home).max()
        drifted = rests and _distance(stop.place, rests[-1].place) <= 400
        is_rest = not rests or drifted or came_from > max(2 * off, _SAME_REST)
        (rests if is_rest else holds).append(stop)
        since = stop.span.stop - 1
    return rests, holds


def _kind(
    axis: Diagnosis, home: float, rests: list[Stop], others: list[float], ends_home: bool
) -> Kind:
    below, above = home - axis.low, axis.high - home
    if max(below, above) < LEAST_TRAVEL:
        return "stick" if abs(home - 32768) <= FARTHEST_REST else "unknown"
    edge = (axis.high - axis.low) / 8
    inner = [place for place in others if axis.low + edge < place < axis.high - edge]
    returns = sum(after.span.start > before.span.stop for before, after in pairwise(rests))
    if min(below, above) < edge and abs(home - 32768) > _MIDDLE:
        return "lever" if returns and returns >= len(inner) else "knob"
    stays_put = len(inner) > 2 * returns or not (returns or ends_home)
    return "knob" if stays_put else "stick"


def find_habits(axes: list[Diagnosis]) -> Habits:
    """For two axes, the kind is "stick" unless they are better taken one at a time."""
    stops = find_stops(axes)
    if not stops:
        return Habits("stick" if len(axes) == 2 else "unknown", [], [])
    home = _home(stops)
    rests, holds = _split(stops, axes, home)
    far = [stop for stop in holds if _distance(stop.place, home) > _SAME_REST]
    places = np.array([stop.place for stop in far]).reshape(-1, len(axes))
    places = places[np.r_[True, _distance(places[1:], places[:-1]) > 2000][: len(places)]]
    ends_home = not far or far[-1] is not stops[-1]
    kinds = [
        _kind(axis, home[at], rests, places[:, at].tolist(), ends_home)
        for at, axis in enumerate(axes)
    ]
    if len(axes) == 2 and ("lever" not in kinds and "stick" in kinds):
        return Habits("stick", rests, holds)
    kind = next(each for each in kinds if each != "stick" or len(axes) == 1)
    return Habits(kind, [] if kind == "knob" else rests, stops if kind == "knob" else holds)
