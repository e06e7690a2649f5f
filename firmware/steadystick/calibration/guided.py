"""The way in to the guided routine, for sources that no control has yet."""

from typing import Any

from ..inputs.channel import open_channels
from ..support.numbers import MOST_OVERSAMPLE, MOST_SETTLE_READS, integer
from ..support.types import Say
from .values import Calibration


def calibrate(
    x: Any,
    y: Any = None,
    *,
    seconds: int = 6,
    centered: bool = True,
    oversample: int = 4,
    settle_reads: int = 0,
    say: Say = print,
    name: str | None = None,
    marks: int = 0,
) -> Calibration:
    """Guide the user through a calibration, save it under `name` or its pins, and return it.

    A likely wiring fault is a `ValueError`, and then nothing is saved.
    """
    from .routine import guide  # here, so that `import *` does not load it

    oversample = integer("oversample", oversample, 1, MOST_OVERSAMPLE)
    settle_reads = integer("settle_reads", settle_reads, 0, MOST_SETTLE_READS)
    channels = open_channels((x,) if y is None else (x, y), oversample, settle_reads)
    return guide(channels, name, seconds, centered, say, marks)
