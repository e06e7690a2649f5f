"""`Knob`."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from .axis import Axis
from .support.numbers import FULL, integer
from .support.types import Ends, Smoother, Source, SwitchSource

if TYPE_CHECKING:
    from .calibration.values import Calibration

_USUAL_STEPS = 128


class Knob(Axis):
    """An uncentred `Axis` whose `value` is 0..`steps` - 1, or else spans its `range`.

    Unless it has `failsafe`, it keeps its value while it is stopped, or a wire is broken.
    """

    _is_knob = True

    def __init__(
        self,
        source: Source,
        steps: int | None = None,
        *,
        centered: bool = False,
        range: Ends | None = None,
        deadzone: float = 2,
        margin: float = 2,
        curve: int = 0,
        anti_deadzone: float = 0,
        invert: bool = False,
        button: SwitchSource | None = None,
        calibration: "Calibration | None" = None,
        name: str | None = None,
        rate_hz: int | None = None,
        oversample: int | None = None,
        settle_reads: int = 0,
        steadiness: int = 100,
        smoothing: Callable[[], Smoother] | None = None,
        track_center: bool = False,
        snapback: bool = False,
        check_wires: bool = True,
        failsafe: bool = False,
    ) -> None:
        if centered:
            raise ValueError("a Knob has no centre: use an Axis for centered=True")
        if range is None:
            range = (0, integer("steps", _USUAL_STEPS if steps is None else steps, 2, 65536) - 1)
        elif steps is not None:
            raise ValueError(f"give steps or range, not both: got {steps} and {repr(range)}")
        super().__init__(
            source,
            centered=centered,
            range=range,
            deadzone=deadzone,
            margin=margin,
            curve=curve,
            anti_deadzone=anti_deadzone,
            invert=invert,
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

    @property
    def steps(self) -> int:
        """How many values it has."""
        first, last = self.range
        return (FULL if isinstance(first, float) else int(abs(last - first))) + 1
