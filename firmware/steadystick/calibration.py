"""Where a stick rests and how far it goes."""

from ._checks import is_integer, noise_q4

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Travel = tuple[int, int, int]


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
    """

    def __init__(
        self, x: "Travel", y: "Travel | None" = None, noise: "float | None" = None
    ) -> None:
        self.x = _travel("x", x)
        self.y = None if y is None else _travel("y", y)
        if noise is not None:
            noise_q4(noise)  # for its range check
        self.noise = noise

    def travels(self) -> "list[Travel]":
        return [self.x] if self.y is None else [self.x, self.y]

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Calibration)
            and self.travels() == other.travels()
            and self.noise == other.noise
        )

    def __repr__(self) -> str:
        y = "" if self.y is None else f", y={self.y}"
        noise = "" if self.noise is None else f", noise={self.noise}"
        return f"Calibration(x={self.x}{y}{noise})"
