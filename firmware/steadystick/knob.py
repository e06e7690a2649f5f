"""`Knob`."""

from ._viper import const
from .control import AnalogControl, output_x

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from .calibration.values import Calibration

_ZERO = const(32768)


class Knob(AnalogControl):
    """A knob or a fader whose `value` is 0..`steps` - 1. It never flickers or steps backwards."""

    _unmeasured_noise = 400  # a knob is often left at an end, where noise cannot be measured

    def __init__(
        self,
        source: "Any",
        steps: int = 128,
        *,
        rate_hz: "int | None" = None,
        oversample: int = 4,
        settle_reads: int = 0,
        calibration: "Calibration | None" = None,
        deadzone: float = 2,
        margin: float = 2,
        invert: bool = False,
        name: "str | None" = None,
        check_wires: bool = True,
    ) -> None:
        super().__init__(
            (source,),
            oversample=oversample,
            settle_reads=settle_reads,
            steps=steps,
            centered=False,
            snapback=False,
            track_center=False,
            rate_hz=rate_hz,
            calibration=calibration,
            deadzone=deadzone,
            margin=margin,
            invert=invert,
            name=name,
            check_wires=check_wires,
        )

    @property
    def value(self) -> int:
        return output_x(self) + _ZERO  # the step was published as if it were a biased position

    @property
    def raw(self) -> int:
        """The latest reading, in counts."""
        self._before_read()
        return self._pipeline.readings()[0]
