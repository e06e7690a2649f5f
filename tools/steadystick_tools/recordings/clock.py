"""From a column of times, in any unit and perhaps wrapping or uneven, to seconds and a rate."""

import numpy as np

from ..analysis.signals import Floats
from ..console import UserError
from . import names
from .format import Format, Remarks
from .stamps import DAY_S
from .table import Table

SECONDS_IN = {"s": 1.0, "ms": 1e-3, "us": 1e-6}
GAP_PERIODS = 1.75  # a longer step has lost a sample; a shorter one is only uneven

_LARGEST_TIME = 2**53  # past this, a float drops digits
_LONGEST_S = 1e9
_USUAL_HZ = (19, 5100)  # narrow enough that only one unit can fit
# A counter wraps at a power of two, and may have been divided down from a finer unit.
_WRAPS = sorted(2**bits / scale for bits in (16, 24, 30, 31, 32) for scale in (1, 1e3, 1e6))


def usual_step(steps: Floats) -> float:
    upper_quartile = np.percentile(steps, 75)
    ordinary = steps[steps < GAP_PERIODS * upper_quartile] if upper_quartile else steps
    return float(ordinary.mean())


def unwrapped_steps(times: Floats, table: Table, is_stamp: bool) -> Floats:
    lines = table.lines
    steps = np.diff(times)
    if not np.any(steps > 0):
        raise UserError(f"line {lines[0]}: the time never advances: log a finer time")
    longest = 100 * np.median(steps[steps > 0])
    wraps = (3600, DAY_S) if is_stamp else _WRAPS
    for place in np.flatnonzero(steps < 0).tolist():
        wrap = next((wrap for wrap in wraps if 0 < steps[place] + wrap <= longest), None)
        if wrap is None or wrap < 4 * longest:
            raise UserError(
                f"line {lines[place + 1]}: the time goes back from {times[place]:.10g} to "
                f"{times[place + 1]:.10g}: split the file there"
            )
        steps[place] += wrap
    return steps


def guess_unit(step: float, rate_hz: int | None) -> str | None:
    low, high = (0.9 * rate_hz, 1.1 * rate_hz) if rate_hz else _USUAL_HZ
    fitting = (unit for unit, size in SECONDS_IN.items() if 1 / high <= step * size <= 1 / low)
    return next(fitting, None)


def nominal_rate(step_s: float) -> int:
    """Return the round rate that was meant, if the measured one is within 1% of it."""
    measured = 1 / max(step_s, 1e-9)
    tidy = float(f"{measured:.2g}")
    return round(tidy if abs(tidy - measured) < 0.01 * measured else measured)


def _is_rate(rate_hz: int) -> bool:
    return 1 <= rate_hz <= 10000


def _checked_times(table: Table, place: int) -> Floats:
    times = table.columns[place]
    if len(absurd := np.flatnonzero(~(np.abs(times) < _LARGEST_TIME))):
        row = int(absurd[0])
        raise UserError(
            f"line {table.lines[row]}: the time is {table.cell(row, place)}, which has too many "
            "digits: log it in s, ms or us"
        )
    return times


def _evened(steps: Floats, remarks: Remarks) -> Floats:
    """Share out a clock that is coarser than the samples, or that stamps them in batches."""
    ticks = np.flatnonzero(steps)
    if len(ticks) > 0.9 * len(steps):
        return steps
    remarks.notes.append("Samples share their times, so they were taken to be evenly spaced")
    between = steps[ticks[0] + 1 : ticks[-1] + 1] if len(ticks) > 1 else steps
    return np.full(len(steps), between.mean())


def timing(
    table: Table, place: int | None, given: Format, remarks: Remarks
) -> tuple[Floats | None, int]:
    """Return each sample's time, unless they are evenly spaced, and the rate.

    Any refusal can also be met by ignoring the time, which the caller adds.
    """
    lines, layout = table.lines, table.layout
    is_stamp = place is not None and place == layout.form.stamp_place
    if place == -1 and given.rate_hz:  # a console stamps a line when it comes, not when it was read
        return None, given.rate_hz
    if place is None or len(lines) < 2:
        if not given.rate_hz:
            remarks.needs.append("it has no time column: add --rate HZ")
        return None, given.rate_hz or 0

    steps = _evened(unwrapped_steps(_checked_times(table, place), table, is_stamp), remarks)
    step = usual_step(steps)
    title = layout.titles[place] if 0 <= place < len(layout.titles) else ""
    unit = "s" if is_stamp else given.time_unit or names.time_unit(title)
    fitting = [each for each, size in SECONDS_IN.items() if _is_rate(nominal_rate(step * size))]
    choices = ", or ".join(f"--time-unit {each}" for each in fitting)
    remedy = f"add {choices}" if fitting and not is_stamp else "log it in s, ms or us"
    may_count_rows = not unit and names.role(title) != "time" and np.median(steps) == 1
    if may_count_rows and not given.rate_hz:
        as_time = f"add --time-unit {' or '.join(fitting)}" if fitting else remedy
        remarks.needs.append(
            f"column {place + 1} goes up by 1. If it counts the rows, add --rate HZ "
            f"(samples a second). If it is a time, {as_time}."
        )
        return None, 0
    if not unit and (unit := guess_unit(step, given.rate_hz)):
        remarks.notes.append(f"The time has no unit, and was read as {unit} (see --time-unit)")
    rate_hz = nominal_rate(step * SECONDS_IN[unit]) if unit else 0
    if given.rate_hz and abs(rate_hz - given.rate_hz) > 0.1 * given.rate_hz:
        remarks.notes.append(
            f"Column {place + 1} was taken to count the rows"
            if may_count_rows
            else "The time column does not fit --rate, and was ignored"
        )
        return None, given.rate_hz
    if not unit:
        raise UserError(f"line {lines[1]}: the time steps by {step:g}, in no clear unit: {remedy}")
    if not _is_rate(rate_hz):
        raise UserError(
            f"line {lines[1]}: steps of {step:g} {unit} are outside 1..10000 Hz: {remedy}"
        )
    if steps.max() * SECONDS_IN[unit] > _LONGEST_S:
        line = lines[int(steps.argmax()) + 1]
        raise UserError(f"line {line}: the time leaps by over 30 years: split the file there")
    return np.r_[0, np.cumsum(steps)] * SECONDS_IN[unit], given.rate_hz or rate_hz
