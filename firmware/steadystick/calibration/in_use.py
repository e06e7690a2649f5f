"""Calibrating a control that is in use, which its timer may be sampling."""

from typing import Any

from ..inputs.channel import Channel, open_channels
from ..samplers.job import EACH_UPDATE, NOBODY_YET, SAMPLER, STARTED_TIMER, STOPPED
from ..stages.frame import NOISE, RAW
from ..support.types import Say
from .values import Calibration


def guessed(control: Any) -> Calibration:
    """Return what a control that has no calibration goes by."""
    noise = max(axis[NOISE] for axis in control._axes) + 8 >> 4
    return Calibration(*control._guess, noise=noise)  # type: ignore[misc]


def _channels(control: Any) -> list[Channel]:
    return open_channels(control._sources, control.oversample, control.settle_reads)


def recenter(control: Any) -> None:
    from .recenter import recentered

    if not control._settings["centered"]:
        raise ValueError("recenter() needs a centre, and this has centered=False")
    control._raise_error()
    # While the timer has the sources, a second reader could garble a bus.
    latest = (lambda: [axis[RAW] for axis in control._axes]) if control.running else None
    calibration = recentered(control.calibration, _channels(control), latest)
    control._raise_error()  # or else that was a frozen reading
    control.calibration = calibration


def calibrate(control: Any, seconds: int, say: Say, marks: int) -> Any:
    from .routine import guide

    name, centered, asks = control.name, control._settings["centered"], control.check_wires
    sampler = control._job.words[SAMPLER]
    control.stop()
    try:
        channels = _channels(control)
        control.calibration = guide(channels, name, seconds, centered, say, marks, asks)
    finally:
        if sampler == STARTED_TIMER:
            control.start(hard=control._job.hard)
        elif sampler not in (STOPPED, EACH_UPDATE):  # the next read starts it again
            control._job.hand_over(NOBODY_YET, STOPPED)
    return control.calibration
