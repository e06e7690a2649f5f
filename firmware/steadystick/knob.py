"""`Knob`."""

from ._numbers import integer
from .sampling.control import Control, setting
from .stages import RAW, STEP

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .calibration.values import Calibration


class Knob(Control):
    """A knob or a fader whose `value` is 0..`steps` - 1. It never flickers or steps backwards."""

    _published = STEP
    _unmeasured_noise = 400  # a knob is often left at an end, where noise cannot be measured

    invert = setting("invert_x")

    def __init__(
        self,
        source: "Any",
        steps: int = 128,
        *,
        rate_hz: int = 1000,
        oversample: int = 4,
        settle_reads: int = 0,
        calibration: "Calibration | None" = None,
        deadzone: float = 2,
        margin: float = 2,
        invert: bool = False,
        name: "str | None" = None,
    ) -> None:
        super().__init__(
            (source,),
            (oversample, settle_reads),
            None,
            steps=integer("steps", steps, 2, 65536),
            centered=False,
            rate_hz=rate_hz,
            calibration=calibration,
            deadzone=deadzone,
            margin=margin,
            invert_x=invert,
            name=name,
        )

    @property
    def value(self) -> int:
        self._raise_if_failed()
        return self._pipeline.frame[STEP]

    @property
    def raw(self) -> int:
        """The latest reading, in counts."""
        return self._pipeline.frame[RAW]
