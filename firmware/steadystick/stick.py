"""`Stick` and `Axis`."""

from ._viper import const
from .control import AnalogControl, output_pair, output_x, output_y

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .calibration.values import Calibration
    from .filters.base import Smoother


class Stick(AnalogControl):
    """A two-axis stick. `x` and `y` are GPIO numbers, Pins, or objects with `read_u16()`.

    `x` and `y` are -32767..32767, and exactly 0 at rest, unless a `range` gives other units.
    `position` has both, from one sample. docs/api.md explains the options.
    """

    x = property(output_x)
    y = property(output_y)
    position = property(output_pair)

    def __init__(
        self,
        x: "Any",
        y: "Any",
        *,
        rate_hz: "int | None" = None,
        oversample: int = 4,
        settle_reads: int = 0,
        smoothing: "Callable[[], Smoother] | None" = None,
        calibration: "Calibration | None" = None,
        deadzone: float = 5,
        margin: float = 3,
        shape: str = "circle",
        curve: int = 0,
        invert_x: bool = False,
        invert_y: bool = False,
        button: "Any" = None,
        name: "str | None" = None,
        steadiness: int = 100,
        check_wires: bool = True,
        failsafe: bool = False,
        track_center: bool = True,
        snapback: bool = True,
        anti_deadzone: float = 0,
        axis_snap: float = 0,
        rotate: float = 0,
        range: "tuple[int, int] | None" = None,
    ) -> None:
        super().__init__(
            (x, y),
            oversample=oversample,
            settle_reads=settle_reads,
            button=button,
            rate_hz=rate_hz,
            smoothing=smoothing,
            calibration=calibration,
            deadzone=deadzone,
            margin=margin,
            shape=shape,
            curve=curve,
            invert_x=invert_x,
            invert_y=invert_y,
            name=name,
            steadiness=steadiness,
            check_wires=check_wires,
            failsafe=failsafe,
            track_center=track_center,
            snapback=snapback,
            anti_deadzone=anti_deadzone,
            axis_snap=axis_snap,
            rotate=rotate,
            range=range,
        )

    @property
    def raw(self) -> "tuple[int, int]":
        """The latest readings, in counts."""
        self._before_read()
        x, y = self._pipeline.readings()
        return x, y


class Axis(AnalogControl):
    """One channel, with a `Stick`'s options. Its `value` is -32767..32767.

    For a slider, trigger or throttle, `centered=False` gives 0..32767 from end to end.
    """

    value = property(output_x)

    def __init__(
        self,
        source: "Any",
        *,
        centered: bool = True,
        rate_hz: "int | None" = None,
        oversample: int = 4,
        settle_reads: int = 0,
        smoothing: "Callable[[], Smoother] | None" = None,
        calibration: "Calibration | None" = None,
        deadzone: float = 5,
        margin: float = 3,
        curve: int = 0,
        invert: bool = False,
        button: "Any" = None,
        name: "str | None" = None,
        steadiness: int = 100,
        check_wires: bool = True,
        failsafe: bool = False,
        track_center: bool = False,
        snapback: bool = False,
        anti_deadzone: float = 0,
        range: "tuple[int, int] | None" = None,
    ) -> None:
        super().__init__(
            (source,),
            oversample=oversample,
            settle_reads=settle_reads,
            button=button,
            centered=centered,
            rate_hz=rate_hz,
            smoothing=smoothing,
            calibration=calibration,
            deadzone=deadzone,
            margin=margin,
            curve=curve,
            invert=invert,
            name=name,
            steadiness=steadiness,
            check_wires=check_wires,
            failsafe=failsafe,
            track_center=track_center,
            snapback=snapback,
            anti_deadzone=anti_deadzone,
            range=range,
        )

    @property
    def raw(self) -> int:
        """The latest reading, in counts."""
        self._before_read()
        return self._pipeline.readings()[0]
