"""From a column of times, in any unit and perhaps wrapping or uneven, to seconds and a rate."""

from collections.abc import Sequence

import numpy as np

from ..console import UserError
from ..signals import Floats

SECONDS_IN = {"s": 1.0, "ms": 1e-3, "us": 1e-6}
GAP_PERIODS = 1.75  # a longer step has lost a sample; a shorter one is only uneven

_USUAL_HZ = (19, 5100)  # narrow enough that only one unit can fit
# A counter wraps at a power of two, and may have been divided down from a finer unit.
_WRAPS = sorted(2**bits / scale for bits in (16, 24, 30, 31, 32) for scale in (1, 1e3, 1e6))


def usual_step(steps: Floats) -> float:
    upper_quartile = np.percentile(steps, 75)
    ordinary = steps[steps < GAP_PERIODS * upper_quartile] if upper_quartile else steps
    return float(ordinary.mean())


def unwrapped_steps(times: Floats, lines: Sequence[int]) -> Floats:
    steps = np.diff(times)
    if not np.any(steps > 0):
        raise UserError(
            f"line {lines[0]}: the time never advances: "
            "ignore it, as in --columns skip,x,y, and give --rate"
        )
    longest = 100 * np.median(steps[steps > 0])
    for place in np.flatnonzero(steps < 0).tolist():
        wrap = next((wrap for wrap in _WRAPS if 0 < steps[place] + wrap <= longest), None)
        if wrap is None or wrap < 4 * longest:
            raise UserError(
                f"line {lines[place + 1]}: the time goes back from {times[place]:.10g} to "
                f"{times[place + 1]:.10g}: split the file there, or ignore the time, "
                "as in --columns skip,x,y with --rate"
            )
        steps[place] += wrap
    return steps


def guess_unit(step: float, rate_hz: int | None) -> str | None:
    low, high = (0.9 * rate_hz, 1.1 * rate_hz) if rate_hz else _USUAL_HZ
    return next(
        (unit for unit, size in SECONDS_IN.items() if low <= 1 / (step * size) <= high), None
    )


def nominal_rate(step_s: float) -> int:
    """Return the round rate that was meant, if the measured one is within 1% of it."""
    measured = 1 / step_s
    tidy = float(f"{measured:.2g}")
    return round(tidy if abs(tidy - measured) < 0.01 * measured else measured)
