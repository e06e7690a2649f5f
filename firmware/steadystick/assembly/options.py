"""What each option may be. Its default is in the signature of the class that takes it."""

from typing import Any

from ..settings import Settings
from ..support.numbers import (
    FASTEST_RATE_HZ,
    LEAST_STEADINESS,
    MOST_OVERSAMPLE,
    MOST_SETTLE_READS,
    MOST_STEADINESS,
    integer,
    number,
    yes_or_no,
)

_NUMBERS = {
    "anti_deadzone": (0, 99),
    "axis_snap": (0, 40),
    "deadzone": (0, 99),
    "margin": (0, 99),
    "rotate": (-360, 360),
}
_INTEGERS = {
    "curve": (0, 100),
    "oversample": (1, MOST_OVERSAMPLE),
    "rate_hz": (1, FASTEST_RATE_HZ),
    "settle_reads": (0, MOST_SETTLE_READS),
    "steadiness": (LEAST_STEADINESS, MOST_STEADINESS),
}
_YES_OR_NO = (
    "centered",
    "check_wires",
    "failsafe",
    "invert",
    "invert_x",
    "invert_y",
    "snapback",
    "track_center",
)
_MAY_BE_NONE = ("button", "calibration", "name", "oversample", "range", "rate_hz", "smoothing")
_CAN_BE_SET_LATER = (
    "anti_deadzone",
    "axis_snap",
    "calibration",
    "curve",
    "deadzone",
    "invert",
    "invert_x",
    "invert_y",
    "margin",
    "range",
    "rotate",
    "shape",
)


def _checked(name: str, value: Any, axes: int) -> Any:
    if name in _NUMBERS:
        low, high = _NUMBERS[name]
        number(name, value, low, high, 1)
    elif name in _INTEGERS:
        return integer(name, value, *_INTEGERS[name])
    elif name in _YES_OR_NO:
        return yes_or_no(name, value)
    elif name == "range":
        from ..shapes.ranges import checked_range

        return checked_range(value, axes)
    elif name == "shape" and value not in ("circle", "square"):
        raise ValueError(f"shape must be 'circle' or 'square', got {repr(value)}")
    elif name == "name" and not (value and isinstance(value, str)):
        raise ValueError(f"name must be some text, got {repr(value)}")
    elif name == "calibration" and not (hasattr(value, "travels") and len(value.travels()) >= axes):
        of_what = "x and y" if axes == 2 else "x"
        raise ValueError(f"calibration must be a Calibration of {of_what}, got {repr(value)}")
    return value


def _check_live_zone(settings: Settings) -> None:
    deadzone, margin = settings.deadzone, settings.margin
    if deadzone + margin > 99:
        raise ValueError(f"deadzone + margin must be in 0..99, got {deadzone} + {margin}")


def check(settings: Settings, axes: int) -> None:
    """Check a new control's options, and put each in its usual form."""
    for name, value in list(settings.__dict__.items()):
        if not (value is None and name in _MAY_BE_NONE):
            setattr(settings, name, _checked(name, value, axes))
    _check_live_zone(settings)


def with_option(settings: Settings, name: str, value: Any, axes: int) -> Settings:
    """Return a copy with one option changed, once that has been checked."""
    if name not in _CAN_BE_SET_LATER:
        raise AttributeError(name + " is fixed: give it when the control is made")
    if value is None:
        raise ValueError(name + " cannot be set to None")
    settings = Settings(**settings.__dict__)
    setattr(settings, name, _checked(name, value, axes))
    _check_live_zone(settings)
    return settings
