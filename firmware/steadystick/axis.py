"""`Axis`."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from .analog import AnalogControl, output_x
from .settings import Settings
from .stages.frame import RAW
from .support.types import Ends, Smoother, Source, SwitchSource

if TYPE_CHECKING:
    from .calibration.values import Calibration


class Axis(AnalogControl):
    """One channel, with a `Stick`'s options. Its `value` is -32767..32767.

    For a slider, trigger or throttle, `centered=False` gives 0..32767 from end to end.
    """

    value = property(output_x)
    """Where it is, at full scale, or else in the `range`."""
    _is_knob = False

    range: Ends
    """What the ends read, as in `(0, 180)`."""
    invert: bool
    """Whether it is reversed."""
    centered: bool
    """Whether it rests in the middle of its travel. It is fixed."""

    def __init__(
        self,
        source: Source,
        *,
        centered: bool = True,
        range: Ends | None = None,
        deadzone: float = 5,
        margin: float = 3,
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
        if snapback and not centered:
            raise ValueError("snapback needs a centre to swing past, got centered=False")
        settings = Settings(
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
        super().__init__((source,), settings, self._is_knob)

    @property
    def raw(self) -> int:
        """The latest reading, in counts."""
        self._job.before_read()
        return self._frame[RAW]
