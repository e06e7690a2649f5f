"""Every option of a control: its default, whether it can be set later, and its check."""

from ._numbers import (
    FULL,
    OVERSAMPLES,
    SETTLE_READS,
    STEADINESSES,
    checked_rate,
    ends,
    integer,
    number,
)
from ._viper import const
from .calibration.values import Calibration

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    Options = dict[str, Any]

_LIVE = const(True)
_FIXED = const(False)


def _hundredths(name: str, value: float, low: int, high: int) -> int:
    return number(name, value, low, high, 100)


def _rate(_name: str, value: "int | None") -> int:
    return checked_rate(value)


def _flag(_name: str, value: object) -> bool:
    return bool(value)


def _shape(name: str, value: str) -> str:
    if value not in ("circle", "square"):
        raise ValueError(f"{name} must be 'circle' or 'square', got {repr(value)}")
    return value


def _range(name: str, value: "Any") -> "tuple[int, int] | None":
    return None if value is None else ends(name, value)


def _checked_in_use(_name: str, value: object) -> object:
    """Only opening or calling such a value can show whether it will do."""
    return value


# Each row is (default, when it can be set, check), and then the limits that the check takes.
# The default also serves a kind of control that lacks the option.
TABLE: "dict[str, tuple[Any, ...]]" = {
    "anti_deadzone": (0, _LIVE, _hundredths, 0, 99),
    "axis_snap": (0, _LIVE, _hundredths, 0, 40),
    "button": (None, _FIXED, _checked_in_use),
    "calibration": (None, _LIVE, _checked_in_use),
    "centered": (True, _FIXED, _flag),
    "check_wires": (True, _FIXED, _flag),
    "curve": (0, _LIVE, integer, 0, 100),
    "deadzone": (5, _LIVE, _hundredths, 0, 99),
    "failsafe": (False, _FIXED, _flag),
    "invert": (False, _LIVE, _flag),
    "invert_x": (False, _LIVE, _flag),
    "invert_y": (False, _LIVE, _flag),
    "margin": (3, _LIVE, _hundredths, 0, 99),
    "name": (None, _FIXED, _checked_in_use),
    "oversample": (4, _FIXED, integer) + OVERSAMPLES,
    "range": (None, _LIVE, _range),
    "rate_hz": (None, _FIXED, _rate),
    "rotate": (0, _LIVE, _hundredths, -360, 360),
    "settle_reads": (0, _FIXED, integer) + SETTLE_READS,
    "shape": ("circle", _LIVE, _shape),
    "smoothing": (None, _FIXED, _checked_in_use),
    "snapback": (True, _FIXED, _flag),
    "steadiness": (100, _FIXED, integer) + STEADINESSES,
    "track_center": (True, _FIXED, _flag),
}


def checked(given: "Options", axes: int) -> "Options":
    """Check the given options as a whole, and return all that a stage can be made from.

    That is every option in its checked form, and what follows from them and the calibration.
    """
    settings: Options = {"axes": axes}
    for name, row in TABLE.items():
        default, _, check = row[:3]
        settings[name] = check(name, given.get(name, default), *row[3:])
    if settings["deadzone"] + settings["margin"] > 9900:
        both = f"{given['deadzone']} + {given['margin']}"
        raise ValueError(f"deadzone + margin must be in 0..99, got {both}")
    if settings["snapback"] and not settings["centered"]:
        raise ValueError("snapback needs a centre to swing past, got centered=False")
    settings["invert_x"] |= settings["invert"]
    full_scale = (-FULL if settings["centered"] else 0, FULL)
    settings["range"] = settings["range"] or full_scale
    settings["is_full_scale"] = settings["range"] == full_scale
    settings["adaptive"] = not settings["smoothing"]

    calibration = settings["calibration"]
    if calibration is None:  # start-up has yet to find one
        return settings
    if not (isinstance(calibration, Calibration) and len(calibration.travels()) >= axes):
        names = " and ".join("xy"[:axes])
        raise ValueError(f"calibration must be a Calibration of {names}, got {repr(calibration)}")
    if calibration.rests_high and not settings["centered"]:
        settings["invert_x"] = True
    # Each axis's (low, rest, high). With no centre, it rests at its zero end.
    settings["travels"] = [
        (low, center if settings["centered"] else high if settings["invert_x"] else low, high)
        for low, center, high in calibration.travels()[:axes]
    ]
    settings["power_on"] = calibration.power_on
    settings["noise"] = calibration.noise
    settings["gate"] = calibration.gate if axes == 2 else None
    settings["marks"] = None if settings["centered"] else calibration.marks
    settings["release"] = calibration.snapback
    return settings


def changed(given: "Options", name: str, value: object) -> "Options":
    """Return the options with one of them set, if it may be."""
    if not TABLE[name][1]:
        raise AttributeError(f"{name} is fixed: give it when the control is made")
    if value is None:
        raise ValueError(f"{name} cannot be set to None")
    return dict(given, **{name: value})
