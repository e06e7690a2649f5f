"""`Stick`."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from .analog import AnalogControl, output_pair, output_x, output_y
from .settings import Settings
from .stages.frame import RAW, Y
from .support.types import Range, Shape, Smoother, Source, SwitchSource

if TYPE_CHECKING:
    from .calibration.values import Calibration


class Stick(AnalogControl):
    """A two-axis stick. `x` and `y` are GPIO numbers, Pins, functions, or have `read_u16()`.

    `x` and `y` are -32767..32767, and exactly 0 at rest, unless a `range` gives other units.
    `position` has both, from one sample. docs/api.md explains the options.
    """

    x = property(output_x)
    """How far it is pushed to the right: -32767..32767, or else in the `range`."""
    y = property(output_y)
    """How far it is pushed up: -32767..32767, or else in the `range`."""
    position = property(output_pair)
    """`(x, y)`, from one sample."""
    angle: float | None
    """Degrees anticlockwise from +x, from 0 up to 360, or None at rest."""

    range: Range
    """What the ends read, as in `(0, 180)`, or a pair of those."""
    shape: Shape
    """A "square" lets both axes be full at once."""
    axis_snap: float
    """The degrees on each side of an axis that read as exactly on it."""
    invert_x: bool
    """Whether x is reversed."""
    invert_y: bool
    """Whether y is reversed."""
    rotate: float
    """Degrees to turn the position anticlockwise, after any inverting."""

    def __init__(
        self,
        x: Source,
        y: Source,
        button: SwitchSource | None = None,
        *,
        range: Range | None = None,
        deadzone: float = 5,
        margin: float = 3,
        curve: int = 0,
        anti_deadzone: float = 0,
        shape: Shape = "circle",
        axis_snap: float = 0,
        invert_x: bool = False,
        invert_y: bool = False,
        rotate: float = 0,
        calibration: "Calibration | None" = None,
        name: str | None = None,
        rate_hz: int | None = None,
        oversample: int | None = None,
        settle_reads: int = 0,
        steadiness: int = 100,
        smoothing: Callable[[], Smoother] | None = None,
        track_center: bool = True,
        snapback: bool = True,
        check_wires: bool = True,
        failsafe: bool = False,
    ) -> None:
        settings = Settings(
            range=range,
            deadzone=deadzone,
            margin=margin,
            curve=curve,
            anti_deadzone=anti_deadzone,
            shape=shape,
            axis_snap=axis_snap,
            invert_x=invert_x,
            invert_y=invert_y,
            rotate=rotate,
            button=button,
            calibration=calibration,
            name=name,
            rate_hz=rate_hz,
            oversample=oversample,
            settle_reads=settle_reads,
            steadiness=steadiness,
            smoothing=smoothing,
            track_center=track_center,
            snapback=snapback,
            check_wires=check_wires,
            failsafe=failsafe,
        )
        super().__init__((x, y), settings, is_knob=False)

    @property
    def raw(self) -> tuple[int, int]:
        """The latest readings, in counts."""
        self._job.before_read()
        return self._frame[RAW], self._frame[Y + RAW]
