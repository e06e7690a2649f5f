"""A control's options, and the attributes that few programs use. A board loads this for them.

Each is declared, with its type and its docstring, in the class that has it.
"""

from typing import Any

from .samplers.job import A_TIMER, LATE, MISSED, SAMPLER
from .stages.frame import NOISE, Y
from .support.numbers import FULL
from .support.viper import object


def _noise(control: Any) -> int:
    control._job.before_read()
    sixteenths: int = max(control._frame[NOISE], control._frame[Y + NOISE])
    return sixteenths + 8 >> 4


_OF_EVERY_CONTROL = {
    "late": lambda control: control._job.words[LATE],
    "missed": lambda control: control._job.words[MISSED],
    "running": lambda control: control._job.words[SAMPLER] & A_TIMER != 0,
    "warnings": lambda control: control._warnings,
}
_OF_AN_ANALOG_CONTROL = {"noise": _noise}


def _is_option(control: Any, name: str) -> bool:
    return bool(control._settings) and name in control._settings.__dict__


def _option(control: Any, name: str) -> object:
    """One that was left out gives what the control goes by in its place."""
    value = getattr(control._settings, name)
    if name in ("rate_hz", "oversample"):
        return getattr(control._rig, name)
    if name == "range" and not value:
        return -FULL if control._settings.centered else 0, FULL
    if name == "calibration" and not value:
        from .calibration.in_use import guessed

        return guessed(control._rig, control._frame)
    return value


def get(control: Any, name: str) -> object:
    if name in _OF_EVERY_CONTROL:
        return _OF_EVERY_CONTROL[name](control)
    if name in _OF_AN_ANALOG_CONTROL and control._settings:
        return _OF_AN_ANALOG_CONTROL[name](control)
    if _is_option(control, name):
        return _option(control, name)
    raise AttributeError(f"{type(control).__name__} has no option {name}")


def put(control: Any, name: str, value: object) -> None:
    if not (control._settings and hasattr(control._settings, name)):
        object.__setattr__(control, name, value)
    elif value is not get(control, name) or name != "calibration":
        from .assembly.control import change

        control._settings, in_range = change(
            control._pipeline, control._rig, control._settings, name, value
        )
        before_read, frame_at, _ = control._reading
        control._reading = (before_read, frame_at, in_range)
