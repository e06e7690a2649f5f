"""Where a stick rests and how far it goes."""

from .._numbers import integer, is_integer, noise_q4
from .._viper import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    Travel = tuple[int, int, int]


FIELDS = ("x", "y", "noise", "gate", "snapback", "rests_high", "marks")
MOST_MARKS = 17  # with the two ends
GATE_DIRECTIONS = 32


def gate_direction(place: int) -> "tuple[int, int]":
    """Return one of the gate's directions, as a point on the square from -4 to 4."""
    turns, along = divmod(place + 4, 8)
    x, y = 4, along - 4
    for _ in range(turns):
        x, y = -y, x
    return x, y


def _gate(gate: "Any") -> "tuple[int, ...]":
    if not (isinstance(gate, (tuple, list)) and len(gate) == GATE_DIRECTIONS):
        raise ValueError(f"gate must be {GATE_DIRECTIONS} reaches, got {repr(gate)}")
    return tuple(integer("each of gate", reach, 500, 1415) for reach in gate)


def _snapback(snapback: "Any") -> "tuple[int, int]":
    if not (isinstance(snapback, (tuple, list)) and len(snapback) == 2):
        raise ValueError(f"snapback must be (swing in ms, bounce in percent), got {repr(snapback)}")
    return integer("snapback's swing", snapback[0], 1, 40), integer(
        "snapback's bounce", snapback[1], 0, 100
    )


def _marks(marks: "Any", travel: "Travel") -> "tuple[int, ...]":
    low, _, high = travel
    if isinstance(marks, (tuple, list)) and 0 < len(marks) <= MOST_MARKS - 2:
        readings = [low] + list(marks) + [high]
        if all(map(is_integer, marks)) and readings == sorted(set(readings)):
            return tuple(map(int, marks))
    raise ValueError(
        f"marks must be 1..{MOST_MARKS - 2} rising integers between {low} and {high}, "
        f"got {repr(marks)}"
    )


def _travel(name: str, travel: "Any") -> "Travel":
    if isinstance(travel, (tuple, list)) and len(travel) == 3 and all(map(is_integer, travel)):
        low, center, high = travel
        if 0 <= low < center < high <= 65535:
            return int(low), int(center), int(high)
    raise ValueError(
        f"{name} must be integers (low, center, high) with "
        f"0 <= low < center < high <= 65535, got {repr(travel)}"
    )


class Calibration:
    """Each axis's `(low, center, high)`, and the RMS `noise` at rest, in `read_u16` counts.

    An `Axis` needs only `x`. Without `noise`, it is measured at start.
    The guided routine adds the `gate` and the `snapback` that it saw, and for an uncentred control
    whether it `rests_high`, and any `marks`: docs/files.md has them.
    """

    # If the centres are only start-up's guess, where each axis was then, or 0 if that is no rest.
    power_on: "list[int] | None" = None

    def __init__(
        self,
        x: "Travel",
        y: "Travel | None" = None,
        noise: "float | None" = None,
        *,
        gate: "tuple[int, ...] | None" = None,
        snapback: "tuple[int, int] | None" = None,
        rests_high: "bool | None" = None,
        marks: "tuple[int, ...] | None" = None,
    ) -> None:
        self.x = _travel("x", x)
        self.y = None if y is None else _travel("y", y)
        if noise is not None:
            noise_q4(noise)  # for its range check
        self.noise = noise
        self.gate = None if gate is None else _gate(gate)
        self.snapback = None if snapback is None else _snapback(snapback)
        self.rests_high = True if rests_high else None
        self.marks = None if marks is None else _marks(marks, self.x)

    def fields(self) -> "dict[str, Any]":
        """Return the arguments that would make it again."""
        return {name: getattr(self, name) for name in FIELDS if getattr(self, name) is not None}

    def but(self, **changes: "Any") -> "Calibration":
        """Return a copy with some fields changed."""
        fields = self.fields()
        fields.update(changes)
        return Calibration(**fields)

    def travels(self) -> "list[Travel]":
        return [self.x] if self.y is None else [self.x, self.y]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Calibration) and self.fields() == other.fields()

    def __repr__(self) -> str:
        fields = self.fields()
        shown = ", ".join(f"{name}={fields[name]}" for name in FIELDS if name in fields)
        return f"Calibration({shown})"
