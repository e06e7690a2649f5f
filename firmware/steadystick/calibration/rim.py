"""Learning a gate: how far the stick goes in each direction."""

from collections.abc import Sequence

from ..support.numbers import FULL
from ..support.roots import square_root
from ..support.viper import micropython, object, ptr32
from ..support.words import words
from . import rest
from .values import GATE_DIRECTIONS, LEAST_REACH, MOST_REACH

_SECTORS = 64  # anticlockwise from +x, evenly along a square; each has x, y and distance^2
_SHORTEST = 21300  # 65% of FULL: even a diamond's sides are further out than this
_NAMES = ("right", "up-right", "up", "up-left", "left", "down-left", "down", "down-right")


def gate_direction(place: int) -> tuple[int, int]:
    """Return one of the gate's directions, as a point on the square from -4 to 4."""
    turns, along = divmod(place + 4, 8)
    x, y = 4, along - 4
    for _ in range(turns):
        x, y = -y, x
    return x, y


@micropython.viper
def _keep_furthest(sectors: ptr32, x: int, y: int) -> object:
    # x and y are from the centre, so within 2^16 of it.
    if abs(x) > abs(y):
        sector = (y << 3) // x + (0 if x > 0 else 32)
    else:
        sector = (16 if y > 0 else 48) + ((0 - x) << 3) // y if y else 0
    place = 3 * (sector & _SECTORS - 1)
    square = (x >> 2) * (x >> 2) + (y >> 2) * (y >> 2)
    if square > sectors[place + 2]:
        sectors[place] = x
        sectors[place + 1] = y
        sectors[place + 2] = square


def _cross(first: tuple[int, int], second: tuple[int, int]) -> int:
    return first[0] * second[1] - first[1] * second[0]


def _around(
    points: list[tuple[int, int]], direction: tuple[int, int]
) -> tuple[tuple[int, int], tuple[int, int]] | None:
    """Return the neighbours on each side of `direction`, if they are under 35 degrees apart."""
    for place, after in enumerate(points):
        before = points[place - 1]
        if _cross(before, direction) >= 0 and _cross(direction, after) > 0:
            dot = before[0] * after[0] + before[1] * after[1]
            if 0 < 10 * _cross(before, after) < 7 * dot:
                return before, after
    return None


def _is_dent(before: tuple[int, int], point: tuple[int, int], after: tuple[int, int]) -> bool:
    """Tell whether `point` is 3% inside the line between its neighbours: a pass, not the rim."""
    chord = _cross(before, after)
    return chord > 0 and 100 * (_cross(before, point) + _cross(point, after)) < 97 * chord


class Rim:
    def __init__(self, center: tuple[int, int]) -> None:
        self._center = center
        self._sectors = words(3 * _SECTORS)

    def add(self, x: int, y: int) -> None:
        _keep_furthest(self._sectors, x - self._center[0], y - self._center[1])

    def _points(self, ends: Sequence[Sequence[int]]) -> list[tuple[int, int]]:
        """Return the rim in order, scaled as a control scales it."""

        def scaled(offset: int, axis: int) -> int:
            end = ends[axis][-1 if offset > 0 else 0]
            size = min(abs(offset) * FULL // max(abs(end - self._center[axis]), 1), FULL)
            return size if offset > 0 else -size

        sectors = self._sectors
        points = [
            (scaled(sectors[place], 0), scaled(sectors[place + 1], 1))
            for place in range(0, len(sectors), 3)
            if sectors[place + 2]
        ]
        return [(x, y) for x, y in points if x * x + y * y >= _SHORTEST**2]

    def unseen(self, ends: Sequence[Sequence[int]]) -> list[str]:
        # A side that has hardly been pushed must not pass for a short travel.
        reaches = [abs(end - center) for both, center in zip(ends, self._center) for end in both]
        least = max(max(reaches) // 8, 500)
        fair = [
            (min(low, center - least), max(high, center + least))
            for (low, high), center in zip(ends, self._center)
        ]
        points = self._points(fair)
        gaps = {
            (place + 2) // 4 % 8
            for place in range(GATE_DIRECTIONS)
            if not _around(points, gate_direction(place))
        }
        return [_NAMES[place] for place in sorted(gaps)]

    def gate(self, travels: Sequence[Sequence[int]], noise: int) -> tuple[int, ...] | None:
        """Return the reach in each direction, in thousandths of an axis's travel."""
        points = self._points(travels)
        for _ in range(3):
            points = [
                point
                for place, point in enumerate(points)
                if not _is_dent(points[place - 1], point, points[(place + 1) % len(points)])
            ]
        shortest_side = min(min(center - low, high - center) for low, center, high in travels)
        luck = 1000 * rest.pull_in(noise) // shortest_side
        reaches = []
        for place in range(GATE_DIRECTIONS):
            x, y = direction = gate_direction(place)
            around = _around(points, direction)
            if not around:
                return None
            before, after = around
            span = _cross(before, direction) + _cross(direction, after)
            reach = _cross(before, after) * square_root((x * x + y * y) * 1000**2) // (span * FULL)
            reaches.append(min(max(reach - luck, LEAST_REACH), MOST_REACH))
        return tuple(reaches)
