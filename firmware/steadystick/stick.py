"""`Stick`."""

from typing import Any

from .analog import AnalogControl, output_pair, output_x, output_y
from .stages.frame import RAW, Y


class Stick(AnalogControl):
    """A two-axis stick. `x` and `y` are GPIO numbers, Pins, or objects with `read_u16()`.

    `x` and `y` are -32767..32767, and exactly 0 at rest, unless a `range` gives other units.
    `position` has both, from one sample. docs/api.md explains the options.
    """

    x = property(output_x)
    y = property(output_y)
    position = property(output_pair)

    def __init__(self, x: Any, y: Any, **options: Any) -> None:
        super().__init__((x, y), options)

    @property
    def raw(self) -> tuple[int, int]:
        """The latest readings, in counts."""
        self._job.before_read()
        return self._frame[RAW], self._frame[Y + RAW]
