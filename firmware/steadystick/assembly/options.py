"""Every option of a control: its default, whether it can be set later, and its limits."""

from typing import Any

from ..messages import NO_LIVE_ZONE, NOT_A_CALIBRATION, NOT_A_NAME, NOT_A_SHAPE
from ..support.numbers import (
    FASTEST_RATE_HZ,
    LEAST_STEADINESS,
    MOST_OVERSAMPLE,
    MOST_SETTLE_READS,
    MOST_STEADINESS,
    USUAL_RATE_HZ,
    USUAL_STEADINESS,
    integer,
    message,
    number,
)
from ..support.types import Options

_FIXED = 0
LIVE = 1  # it can be set later
_FRACTIONAL = 2  # it may be a float
# LACKED << 1 marks an option that a control with one axis lacks, and LACKED << 2 one with two.
LACKED = 2
_STICK_ONLY = LACKED << 1
_AXIS_ONLY = LACKED << 2

# Each row is the default and its kind, and for a number, its limits.
TABLE: dict[str, tuple[Any, ...]] = {
    "anti_deadzone": (0, LIVE | _FRACTIONAL, 0, 99),
    "axis_snap": (0, LIVE | _FRACTIONAL | _STICK_ONLY, 0, 40),
    "button": (None, _FIXED),
    "calibration": (None, LIVE),
    "centered": (True, _FIXED | _AXIS_ONLY),
    "check_wires": (True, _FIXED),
    "curve": (0, LIVE, 0, 100),
    "deadzone": (5, LIVE | _FRACTIONAL, 0, 99),
    "failsafe": (False, _FIXED),
    "invert": (False, LIVE | _AXIS_ONLY),
    "invert_x": (False, LIVE | _STICK_ONLY),
    "invert_y": (False, LIVE | _STICK_ONLY),
    "margin": (3, LIVE | _FRACTIONAL, 0, 99),
    "name": (None, _FIXED),
    "oversample": (4, _FIXED, 1, MOST_OVERSAMPLE),
    "range": (None, LIVE),
    "rate_hz": (USUAL_RATE_HZ, _FIXED, 1, FASTEST_RATE_HZ),
    "rotate": (0, LIVE | _FRACTIONAL | _STICK_ONLY, -360, 360),
    "settle_reads": (0, _FIXED, 0, MOST_SETTLE_READS),
    "shape": ("circle", LIVE | _STICK_ONLY),
    "smoothing": (None, _FIXED),
    "snapback": (True, _FIXED),
    "steadiness": (USUAL_STEADINESS, _FIXED, LEAST_STEADINESS, MOST_STEADINESS),
    "track_center": (True, _FIXED),
}


def with_options(earlier: Options, given: Options, axes: int) -> Options:
    """Return the earlier settings with the `given` options, once all of them have been checked."""
    settings = earlier.copy()
    for name, value in given.items():
        _, kind, *limits = TABLE[name]
        if kind & _FRACTIONAL:
            number(name, value, limits[0], limits[1], 1)
        elif limits:
            value = integer(name, value, *limits)
        elif name == "shape" and value not in ("circle", "square"):
            raise ValueError(message(NOT_A_SHAPE, value))
        elif value is None:
            pass
        elif name == "name" and not (value and isinstance(value, str)):
            raise ValueError(message(NOT_A_NAME, value))
        elif name == "range":
            from ..shapes.ranges import ends

            value = ends(name, value)
        elif name == "calibration" and len(getattr(value, "travels", tuple)()) < axes:
            raise ValueError(message(NOT_A_CALIBRATION, "x and y" if axes == 2 else "x", value))
        settings[name] = value
    deadzone, margin = settings["deadzone"], settings["margin"]
    if deadzone + margin > 99:
        raise ValueError(message(NO_LIVE_ZONE, deadzone, margin))
    return settings
