"""The way in to the guided routine, for sources that no control has yet."""

from .._numbers import OVERSAMPLES, SETTLE_READS, integer
from .._viper import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .values import Calibration


def calibrate(
    x: "Any",
    y: "Any" = None,
    *,
    seconds: int = 6,
    centered: bool = True,
    oversample: int = 4,
    settle_reads: int = 0,
    say: "Callable[[str], None]" = print,
    name: "str | None" = None,
    marks: int = 0,
) -> "Calibration":
    """Guide the user through a calibration, save it under `name` or its pins, and return it.

    A likely wiring fault is a `ValueError`, and then nothing is saved.
    """
    from ..inputs.channel import open_channels  # here, since most programs never calibrate
    from .routine import guide

    oversample = integer("oversample", oversample, *OVERSAMPLES)
    settle_reads = integer("settle_reads", settle_reads, *SETTLE_READS)
    channels = open_channels((x,) if y is None else (x, y), oversample, settle_reads)
    return guide(channels, name, seconds, centered, say, marks)
