"""Calibrating a control that is in use, which its timer may be sampling."""

from typing import Any

from ..samplers.job import EACH_UPDATE, NOBODY_YET, SAMPLER, STARTED_TIMER, STOPPED
from ..settings import Rig
from ..stages.frame import NOISE, RAW, Y
from ..support.types import Say
from ..support.viper import ptr32
from .values import Calibration


def _inputs(control: Any) -> list[Any]:
    from .rest import open_inputs

    return open_inputs(control._rig.sources, control.oversample, control.settle_reads, control.name)


def guessed(rig: Rig, frame: ptr32) -> Calibration:
    """Return what a control goes by, if it has no calibration."""
    noise = (max(frame[NOISE], frame[Y + NOISE]) + 8) >> 4
    return Calibration(rig.guess[0], rig.guess[1] if len(rig.guess) == 2 else None, noise=noise)


def recenter(control: Any) -> None:
    from .recenter import recentered

    if not control._settings.centered:
        raise ValueError("recenter() needs a centre, and this has centered=False")
    control._raise_error()
    # While the timer has the sources, a second reader could garble a bus.
    latest = (lambda: [axis[RAW] for axis in control._pipeline.axes]) if control.running else None
    calibration = recentered(control.calibration, _inputs(control), latest)
    control._raise_error()  # or else that was a frozen reading
    control.calibration = calibration


def calibrate(control: Any, seconds: int, say: Say, marks: int) -> Calibration:
    from .routine import guide
    from .wording import readable

    name, centered, asks = control.name, control._settings.centered, control.check_wires
    sampler = control._job.words[SAMPLER]
    control.stop()
    try:
        control.calibration = guide(_inputs(control), name, seconds, centered, say, marks, asks)
    finally:
        if sampler == STARTED_TIMER:
            control.start(hard=control._job.hard)
        elif sampler not in (STOPPED, EACH_UPDATE):  # the next read starts it again
            control._job.hand_over(STOPPED, NOBODY_YET)
    return readable(control.calibration)
