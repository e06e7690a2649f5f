"""A control's settings. They are checked as a whole, and a change makes a new whole."""

from .._numbers import integer, number
from ..calibration.values import Calibration
from ..filters.adaptive import checked_steadiness

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from ..filters.base import Smoother


class Settings:
    axes: int
    rate_hz: int
    calibration: Calibration  # None until start-up has found one
    name: "str | None" = None
    smoothing: "Callable[[], Smoother] | None" = None
    steadiness = 100
    centered = True
    deadzone: float = 0
    margin: float = 0
    shape = "circle"
    curve = 0
    invert_x = invert_y = False
    failsafe = track_center = snapback = False
    anti_deadzone: float = 0
    axis_snap: float = 0
    steps = 0

    def __init__(self, values: "dict[str, Any]") -> None:
        self._values = values
        for name, value in values.items():
            setattr(self, name, value)
        # These four are in hundredths, of a percent or of a degree.
        self.inner = number("deadzone", self.deadzone, 0, 99, 100)
        self.outer = 10000 - number("margin", self.margin, 0, 99, 100)
        self.least = number("anti_deadzone", self.anti_deadzone, 0, 99, 100)
        self.snap = number("axis_snap", self.axis_snap, 0, 40, 100)
        if self.outer - self.inner < 100:
            raise ValueError(
                f"deadzone + margin must be in 0..99, got {self.deadzone} + {self.margin}"
            )
        if self.shape not in ("circle", "square"):
            raise ValueError(f"shape must be 'circle' or 'square', got {repr(self.shape)}")
        self.curve = integer("curve", self.curve, 0, 100)
        self.steadiness = checked_steadiness(self.steadiness)
        if self.snapback and not self.centered:
            raise ValueError("snapback needs a centre to swing past, got centered=False")
        if self.calibration is not None:
            self.check_calibration(self.calibration)

    def check_calibration(self, given: object) -> None:
        if not (isinstance(given, Calibration) and len(given.travels()) >= self.axes):
            axes = " and ".join("xy"[: self.axes])
            raise ValueError(f"calibration must be a Calibration of {axes}, got {repr(given)}")

    def but(self, name: str, value: object) -> "Settings":
        values = self._values.copy()
        values[name] = value
        return Settings(values)

    @property
    def gate(self) -> "tuple[int, ...] | None":
        return self.calibration.gate if self.axes == 2 else None

    def travels(self) -> "list[tuple[int, int, int]]":
        """Return each axis's `(low, rest, high)`. With no centre, it rests at its zero end."""
        return [
            (low, center if self.centered else high if self.invert_x else low, high)
            for low, center, high in self.calibration.travels()[: self.axes]
        ]
