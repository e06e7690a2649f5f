"""Taking the present rest as the centre, for `recenter()`."""

from collections.abc import Callable

from . import rest
from .values import Calibration


def recentered(
    calibration: Calibration, inputs: list[rest.Input], latest: "Callable[[], list[int]] | None"
) -> Calibration:
    rests = rest.measure(inputs, 1, latest)
    for axis, (found, (low, center, high)) in enumerate(zip(rests, calibration.travels())):
        name = inputs[axis].label
        if not found.still:
            raise ValueError(f"{name} is moving, or its pin is floating: let go, and try again")
        edge = (high - low) // 16
        if found.at_rail or not low + edge < found.center < high - edge:
            raise ValueError(f"{name} reads {found.center}, at an end: let go, or check its wires")
        # It may have been the old centre that was wrong, so the middle of the travel will do too.
        off = min(abs(found.center - center), abs(found.center - (low + high) // 2))
        if off > (high - low) // 5:
            raise ValueError(
                f"{name} reads {found.center}, too far out to be its rest: let go, and try again"
            )
        calibration = calibration.but(**{"xy"[axis]: (low, found.center, high)})
    return calibration
