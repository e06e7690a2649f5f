"""A control's options, and the attributes that few programs use. A board loads this for them.

Each is declared, with its type and its docstring, in the class that has it.
"""

import math
from collections.abc import Callable
from typing import Any

from .inputs.switch import IS_PRESSED, SINCE_EDGE
from .samplers.job import (
    A_TIMER,
    LATE,
    MISSED,
    NOBODY_YET,
    PERIOD_US,
    SAMPLER,
    STOPPED,
)
from .stages.frame import NOISE, OUTPUT, Y
from .support.numbers import FULL, FULL_PUSH, is_integer
from .support.strict import is_ours, refuse_if_unknown
from .support.viper import object


def _output(control: Any) -> tuple[int, int]:
    """Return both axes as they were last sampled, at full scale."""
    both = control._frame[OUTPUT]
    return ((both & 0xFFFF) ^ 0x8000) - 0x8000, both >> 16


def _angle(stick: Any) -> float | None:
    stick._job.before_read()
    x, y = _output(stick)
    return math.degrees(math.atan2(y, x)) % 360 if x or y else None


def _magnitude(control: Any) -> float:
    control._job.before_read()
    x, y = _output(control)
    size = math.sqrt(x * x + y * y)
    return size / FULL if size < FULL_PUSH else 1.0


def _held_ms(control: Any) -> int:
    if not control.pressed:
        return 0
    period_us = control._job.words[PERIOD_US]
    periods = control._switch.state[SINCE_EDGE]
    held_ms: int = periods // 1000 * period_us + periods % 1000 * period_us // 1000  # in small ints
    return held_ms


def _noise(control: Any) -> int:
    control._job.before_read()
    sixteenths: int = max(control._frame[NOISE], control._frame[Y + NOISE])
    return (sixteenths + 8) >> 4


_ATTRIBUTES: dict[str, Callable[[Any], object]] = {
    "angle": _angle,
    "held_ms": _held_ms,
    "late": lambda control: control._job.words[LATE],
    "magnitude": _magnitude,
    "missed": lambda control: control._job.words[MISSED],
    "noise": _noise,
    "running": lambda control: control._job.words[SAMPLER] & A_TIMER != 0,
    "warnings": lambda control: control._warnings,
}
_AXES_NEEDED = {"angle": 2, "magnitude": 1, "noise": 1}


def _is_attribute(control: Any, name: str) -> bool:
    axes = len(control._rig.sources) if control._settings else 0
    return name in _ATTRIBUTES and axes >= _AXES_NEEDED.get(name, 0)


def _is_option(control: Any, name: str) -> bool:
    return name in control._settings.__dict__ if control._settings else False


def _option(control: Any, name: str) -> object:
    """One that was left out gives what the control goes by in its place."""
    value = getattr(control._settings, name)
    if name in ("rate_hz", "oversample"):
        return getattr(control._rig, name)
    if name == "range" and not value:
        return (-FULL, FULL) if control._settings.centered else (0, FULL)
    if name == "calibration" and not value:
        from .calibration.in_use import guessed

        return guessed(control._rig, control._frame)
    return value


def get(control: Any, name: str) -> object:
    if _is_attribute(control, name):
        return _ATTRIBUTES[name](control)
    if _is_option(control, name):
        return _option(control, name)
    raise AttributeError(f"{type(control).__name__} has no attribute {name}")


def put(control: Any, name: str, value: object) -> None:
    if _is_option(control, name):
        _set_option(control, name, value)
    elif is_ours(control) and _is_attribute(control, name):
        raise AttributeError(name + " can only be read")
    else:
        refuse_if_unknown(control, name)
        object.__setattr__(control, name, value)


def _set_option(control: Any, name: str, value: object) -> None:
    from .assembly.control import change

    settings = control._settings
    if name == "calibration" and value and value is settings.calibration:
        return
    control._settings, in_range = change(control._pipeline, control._rig, settings, name, value)
    before_read, frame_at, _ = control._reading
    control._reading = (before_read, frame_at, in_range)


def describe(control: Any) -> str:
    """Return its class, its pins and where it is, without starting a timer."""
    job, switch = control._job, control._switch
    if job.words[SAMPLER] == NOBODY_YET and job.is_on_pins:
        job.sample_afresh()
    if control._settings:
        _, frame_at, in_range = control._reading
        labels, output = control._rig.labels, _output(control)
        facts = [
            f"{label} at {in_range(frame_at, axis, output[axis])}"
            for axis, label in enumerate(labels)
        ]
    else:
        facts = [f"GP{control._pin}" if is_integer(control._pin) else repr(control._pin)]
    if switch:
        facts.append("pressed" if switch.state[IS_PRESSED] else "not pressed")
    if job.words[SAMPLER] == STOPPED:
        facts.append("stopped")
    return f"<{type(control).__name__}: {', '.join(facts)}>"
