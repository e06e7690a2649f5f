"""`Knob`."""

from typing import Any

from .axis import Axis
from .support.numbers import FULL, integer

_USUAL_STEPS = 128


class Knob(Axis):
    """An uncentred `Axis` whose `value` is 0..`steps` - 1, or else spans its `range`.

    It has no rest, so it keeps its value while it is stopped, or a wire is broken.
    """

    _is_knob = True

    def __init__(
        self,
        source: Any,
        steps: int | None = None,
        *,
        deadzone: float = 2,
        margin: float = 2,
        range: tuple[float, float] | None = None,
        **options: Any,
    ) -> None:
        if options.pop("centered", False):
            raise ValueError("a Knob has no centre: use an Axis for centered=True")
        if range is None:
            range = (0, integer("steps", _USUAL_STEPS if steps is None else steps, 2, 65536) - 1)
        elif steps is not None:
            raise ValueError(f"give steps or range, not both: got {steps} and {repr(range)}")
        super().__init__(
            source, centered=False, deadzone=deadzone, margin=margin, range=range, **options
        )

    @property
    def steps(self) -> int:
        """How many values it has."""
        first, last = self.range
        return (FULL if isinstance(first, float) else abs(last - first)) + 1
