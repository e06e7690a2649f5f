"""The way in to the guided routine, for sources that no control has yet."""

from ..support.numbers import MOST_OVERSAMPLE, MOST_SETTLE_READS, integer, yes_or_no
from ..support.types import Say, Source
from .values import Calibration


def calibrate(
    x: Source,
    y: Source | None = None,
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
    from .rest import open_inputs  # here, so that `import *` does not load them
    from .routine import guide
    from .wording import readable

    oversample = integer("oversample", oversample, 1, MOST_OVERSAMPLE)
    settle_reads = integer("settle_reads", settle_reads, 0, MOST_SETTLE_READS)
    inputs = open_inputs((x,) if y is None else (x, y), oversample, settle_reads, name)
    return readable(guide(inputs, name, seconds, yes_or_no("centered", centered), say, marks))
