"""Where a stick rests and how far it goes."""

from typing import Any

from ..support.numbers import LARGEST_NOISE, integer, is_integer, number, yes_or_no
from ..support.rules import TOP
from ..support.strict import Strict
from ..support.types import Travel

FIELDS = ("x", "y", "noise", "gate", "snapback", "rests_high", "marks")
MOST_MARKS = 17  # with the two ends
GATE_DIRECTIONS = 32
LEAST_REACH, MOST_REACH = 500, 1415  # of a gate, in thousandths of an axis's travel
LONGEST_SWING_MS = 40


def _integers(values: Any, fewest: int, most: int) -> Any:
    """Return them as a tuple, or an empty one if they are anything but so many integers."""
    is_valid = isinstance(values, (tuple, list)) and fewest <= len(values) <= most
    return tuple(map(int, values)) if is_valid and all(map(is_integer, values)) else ()


def _travel(name: str, given: Any) -> Travel:
    travel = _integers(given, 3, 3)
    if not (travel and 0 <= travel[0] < travel[1] < travel[2] <= TOP):
        raise ValueError(
            f"{name} must be integers (low, center, high) with "
            f"0 <= low < center < high <= 65535, got {repr(given)}"
        )
    return travel


class Calibration(Strict):
    """Each axis's `(low, center, high)`, and the RMS `noise` at rest, in `read_u16` counts.

    An `Axis` needs only `x`. Without `noise`, it is measured at start.
    The guided routine adds the `gate` and the `snapback` that it saw, and for an uncentred control
    whether it `rests_high`, and any `marks`: docs/files.md has them.
    """

    def __init__(
        self,
        x: Travel,
        y: Travel | None = None,
        noise: float | None = None,
        *,
        gate: tuple[int, ...] | None = None,
        snapback: tuple[int, int] | None = None,
        rests_high: bool | None = None,
        marks: tuple[int, ...] | None = None,
    ) -> None:
        self.x = low, _, high = _travel("x", x)
        self.y = None if y is None else _travel("y", y)
        if noise is not None:
            number("noise", noise, 0, LARGEST_NOISE, 1)
        self.noise = noise
        self.rests_high = yes_or_no("rests_high", rests_high) or None
        self.gate: tuple[int, ...] | None = None
        self.snapback: tuple[int, int] | None = None
        self.marks: tuple[int, ...] | None = None
        if gate is not None:
            self.gate = _integers(gate, GATE_DIRECTIONS, GATE_DIRECTIONS)
            if not self.gate:
                raise ValueError(f"gate must be {GATE_DIRECTIONS} integers, got {repr(gate)}")
            for reach in gate:
                integer("each of gate", reach, LEAST_REACH, MOST_REACH)
        if snapback is not None:
            self.snapback = _integers(snapback, 2, 2)
            if not self.snapback:
                raise ValueError(
                    f"snapback must be integers (swing in ms, bounce in %), got {repr(snapback)}"
                )
            integer("snapback's swing", snapback[0], 1, LONGEST_SWING_MS)
            integer("snapback's bounce", snapback[1], 0, 100)
        if marks is not None:
            self.marks = inner = _integers(marks, 1, MOST_MARKS - 2)
            readings = [low] + list(inner) + [high]
            if not inner or readings != sorted(set(readings)):
                raise ValueError(
                    f"marks must be 1..{MOST_MARKS - 2} rising integers between {low} and {high}, "
                    f"got {repr(marks)}"
                )
        self._is_made = True

    def fields(self) -> dict[str, Any]:
        """Return the arguments that would make it again."""
        return {name: getattr(self, name) for name in FIELDS if getattr(self, name) is not None}

    def but(self, **changes: Any) -> "Calibration":
        """Return a copy with some fields changed."""
        fields = self.fields()
        fields.update(changes)
        return Calibration(**fields)

    def travels(self) -> list[Travel]:
        return [self.x] if self.y is None else [self.x, self.y]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Calibration) and self.fields() == other.fields()

    def __repr__(self) -> str:
        fields = self.fields()
        shown = ", ".join(f"{name}={fields[name]}" for name in FIELDS if name in fields)
        return f"Calibration({shown})"
