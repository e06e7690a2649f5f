"""From an axis's numbers, in whatever unit, to read_u16 counts."""

import math

import numpy as np
from numpy.typing import NDArray

from ..analysis.signals import Floats, Ints
from ..console import UserError
from .format import Format, Remarks
from .table import Table

_LARGEST_THOUSANDS = 66  # 65535 with a thousands separator
_MOST_STRAYS = 0.02  # of the values: with more outside the scale, it is the scale that is wrong
_LEEWAY = 0.05  # of the range: a logger's volts are seldom exact
_USUAL_RANGES = ((0, 3.3), (0, 5), (-1, 1), (-100, 100), (-32768, 32767))


def _range_for(values: Floats, given: Format) -> str:
    """Ask for a range, with an example that holds these values."""
    least, most = values.min(), values.max()
    usual = (ends for ends in _USUAL_RANGES if ends[0] <= least and most <= ends[1])
    low, high = next(usual, (min(math.floor(least), 0), math.ceil(most)))
    instead = "leave out --bits, and " if given.bits else ""
    return f"{instead}give the values at the ADC's two ends, as in --range {low} {high}"


def _largest(values: Floats) -> float:
    """A stray says nothing of the scale, so a size counts only if the next is as large."""
    sizes = np.abs(values)
    return float(np.minimum(sizes[:, 1:], sizes[:, :-1]).max(initial=sizes.min(axis=1).max()))


def _unsure_scale(table: Table, values: Floats, given: Format) -> str | None:
    """Return what to ask, if the values are too small to be sure that they are 16-bit counts."""
    largest = _largest(values)
    if given.bits or largest > 4095:
        return None
    # An axis that never moved hides its sign, which the file's other columns may show.
    if not largest or any(column.min() < 0 for column in table.columns.values()):
        return f"the readings may be signed: {_range_for(np.r_[-1, values.ravel()], given)}"
    likely = next(bits for bits in (8, 10, 12) if largest < 2**bits)
    return (
        f"no reading is above {largest:.0f}, as from an ADC of {likely} bits: "
        f"add --bits {likely}, or --bits 16 for read_u16() counts"
    )


def to_counts(
    table: Table, axes: dict[str, int], given: Format, remarks: Remarks
) -> dict[str, Ints]:
    """Return nothing if any option is still needed."""
    values = np.array([table.columns[place] for place in axes.values()])
    top = 2 ** (given.bits or 16) - 1
    low, high = given.range or (-top, top)
    if given.range and given.bits:
        raise UserError("--bits and --range each set the scale: leave out --bits")
    if not 1e-9 < abs(high - low) < math.inf:
        raise UserError(f"--range needs two different, finite ends, got {low:g} and {high:g}")

    def first(is_wrong: NDArray[np.bool_]) -> str:
        axis, row = np.unravel_index(is_wrong.argmax(), is_wrong.shape)
        name, place = list(axes.items())[axis]
        return f"line {table.lines[row]}: {name} is {table.cell(int(row), place)}"

    if not np.isfinite(values).all():
        raise UserError(f"{first(~np.isfinite(values))}, which is no reading: delete that line")
    reach = abs(high - low) * (0.5 + _LEEWAY * bool(given.range))
    is_outside, is_fraction = np.abs(values - (low + high) / 2) > reach, values % 1 != 0
    if is_outside.mean() > _MOST_STRAYS:
        scale = f"outside {low:g}..{high:g}" if given.range else f"beyond {given.bits or 16} bits"
        wider = "add --bits 16, or " if not given.range and np.abs(values).max() < 2**16 else ""
        remarks.needs.append(f"{first(is_outside)}, {scale}: {wider}{_range_for(values, given)}")
    elif given.range:
        pass
    # Volts, or `32.100` for 32100. The mean of a few counts, such as 32100.5, is fine.
    elif is_fraction.any() and np.median(np.abs(values[is_fraction])) < _LARGEST_THOUSANDS:
        remarks.needs.append(
            f"{first(is_fraction)}, not an ADC count: take out any thousands separators, "
            f"or {_range_for(values, given)}"
        )
    elif question := _unsure_scale(table, values, given):
        remarks.needs.append(question)
    if remarks.needs:
        return {}

    if count := is_outside.sum():
        remarks.notes.append(
            f"Values outside the scale, each clipped: {count} ({first(is_outside)})"
        )
    if given.range:
        values = np.rint(np.clip((values - low) / (high - low), 0, 1) * 65535)
    elif top == 65535:
        values = np.rint(np.clip(values, -top, top))
    else:  # as read_u16() does it: shift up, and repeat the top bits
        values = np.floor(np.clip(values, -top, top) * (65536 * (top + 2) / (top + 1) ** 2))
    return dict(zip(axes, values.astype(np.int32), strict=True))


def channels_taking_turns(counts: Ints) -> int | None:
    """Return how many channels seem to share one column, a line each."""
    start = counts[:5000].astype(float)
    lags = range(1, min(len(start) // 4, 16) + 1)
    changes = {lag: np.percentile(np.abs(start[lag:] - start[:-lag]), 75) for lag in lags}
    return next((lag for lag in lags[1:] if changes[1] > max(5 * changes[lag], 300)), None)
