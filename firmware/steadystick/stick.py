"""`Stick` and `Axis`."""

from .channel import Channel
from .control import Control
from .shaping import Shaper

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .calibration import Calibration
    from .filter import Smoother


class Stick(Control):
    """A two-axis stick. `x` and `y` are GPIO numbers, Pins, or objects with `read_u16()`.

    Leave it alone as it starts, unless it has a calibration. docs/api.md explains the options.
    """

    def __init__(
        self,
        x: "Any",
        y: "Any",
        *,
        rate_hz: int = 1000,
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
    ) -> None:
        channels = [Channel(source, oversample, settle_reads) for source in (x, y)]
        if channels[0].pin is not None and channels[0].pin == channels[1].pin:
            raise ValueError(f"x and y must be different pins, got {channels[0].pin} for both")
        shaper = Shaper(deadzone, margin, shape, curve)
        inverts = (invert_x, invert_y)
        super().__init__(channels, inverts, True, shaper, rate_hz, smoothing, calibration, button)

    @property
    def x(self) -> int:
        """-32767..32767, and exactly 0 at rest."""
        self._raise_if_failed()
        return self._shaper.state[0]

    @property
    def y(self) -> int:
        """-32767..32767, and exactly 0 at rest."""
        self._raise_if_failed()
        return self._shaper.state[1]

    @property
    def position(self) -> "tuple[int, int]":
        """`(x, y)` from the same sample, even while sampling in the background."""
        self._raise_if_failed()
        return self._shaper.position()


class Axis(Control):
    """One channel, with a `Stick`'s options.

    For a knob, slider, trigger or throttle, which has no centre, pass `centered=False`.
    """

    def __init__(
        self,
        source: "Any",
        *,
        centered: bool = True,
        rate_hz: int = 1000,
        oversample: int = 4,
        settle_reads: int = 0,
        smoothing: "Callable[[], Smoother] | None" = None,
        calibration: "Calibration | None" = None,
        deadzone: float = 5,
        margin: float = 3,
        curve: int = 0,
        invert: bool = False,
        button: "Any" = None,
    ) -> None:
        channels = [Channel(source, oversample, settle_reads)]
        shaper = Shaper(deadzone, margin, "circle", curve)
        super().__init__(
            channels, (invert,), centered, shaper, rate_hz, smoothing, calibration, button
        )

    @property
    def value(self) -> int:
        """-32767..32767, or 0..32767 from end to end if not `centered`."""
        self._raise_if_failed()
        return self._shaper.state[0]
