"""Which optional steps a control has, and in what order."""

from typing import Any

from ..support.types import Options, Step, Travel

_IN_ORDER = ("marks", "gate", "rotate", "axis_snap")
_CHANGE_THEM_ALL = ("calibration", "shape", "invert_x", "invert_y")


def build(control: Any, settings: Options, travels: list[Travel], changed: str) -> list[Step]:
    """Return the steps that are on. Only those that the `changed` option affects are made anew."""
    steps = control._shapes or {}
    for name in _IN_ORDER:
        if settings[name] and (changed == name or changed in _CHANGE_THEM_ALL):
            steps[name] = __import__(name, globals(), None, ("build",), 1).build(settings, travels)
    control._shapes = steps
    return [steps[name] for name in _IN_ORDER if settings[name]]
