"""From an axis's numbers, in whatever unit, to read_u16 counts."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from ..analysis.signals import Floats, Ints
from ..console import UserError
from .format import Format, Remarks
from .table import Table

_RANGE = "--range LOW HIGH, the values at the ADC's two ends, as in --range {}"
_CHUNK = 1 << 20  # converting this many at a time keeps the temporaries small
_LARGEST_THOUSANDS = 66  # 65535 with a thousands separator
_MOST_STRAYS = 0.02  # of the values: with more outside the scale, it is the scale that is wrong
_LEEWAY = 0.05  # of the range: a logger's volts are seldom exact


def _first(values: Floats, test: Callable[[Floats], NDArray[np.bool_]]) -> int | None:
    for start in range(0, len(values), _CHUNK):
        if len(found := np.flatnonzero(test(values[start : start + _CHUNK]))):
            return start + int(found[0])
    return None


def _converted(values: Floats, convert: Callable[[Floats], Floats]) -> Ints:
    counts = np.empty(len(values), np.int32)
    for start in range(0, len(values), _CHUNK):
        counts[start : start + _CHUNK] = convert(values[start : start + _CHUNK])
    return counts


def _fault(
    table: Table, axes: dict[str, int], test: Callable[[Floats], NDArray[np.bool_]]
) -> str | None:
    for name, place in axes.items():
        if (row := _first(table.columns[place], test)) is not None:
            return f"line {table.lines[row]}: {name} is {table.cell(row, place)}"
    return None


def _too_many_outside(
    table: Table,
    axes: dict[str, int],
    is_outside: Callable[[Floats], NDArray[np.bool_]],
    remarks: Remarks,
) -> str | None:
    """Return the first value that is outside the scale, unless they are few enough to clip."""
    first = _fault(table, axes, is_outside)
    columns = [table.columns[place] for place in axes.values()] if first else []
    count = sum(int(is_outside(column).sum()) for column in columns)
    is_finite = all(np.isfinite(column).all() for column in columns)
    if first and is_finite and count <= _MOST_STRAYS * sum(map(len, columns)):
        remarks.notes.append(f"Values outside the scale, each clipped: {count} ({first})")
        return None
    return first


def _from_range(
    table: Table, axes: dict[str, int], low: float, high: float, remarks: Remarks
) -> Callable[[Floats], Floats]:
    span = high - low
    if not 1e-9 < abs(span) < 1e12:
        raise UserError(f"--range needs two different, finite ends, got {low:g} and {high:g}")
    middle, reach = low + span / 2, abs(span) * (0.5 + _LEEWAY)
    if fault := _too_many_outside(
        table, axes, lambda values: np.abs(values - middle) > reach, remarks
    ):
        raise UserError(f"{fault}, outside --range {low:g} {high:g}: check that, and --columns")
    return lambda values: np.rint(np.clip((values - low) / span, 0, 1) * 65535)


def _are_small_fractions(values: Floats) -> NDArray[np.bool_]:
    """Mark volts, and `32.100` for 32100. The mean of a few counts, such as 32100.5, is fine."""
    is_fraction: NDArray[np.bool_] = values % 1 != 0
    return is_fraction & bool(
        is_fraction.any() and np.median(np.abs(values[is_fraction])) < _LARGEST_THOUSANDS
    )


def _largest(values: Floats) -> float:
    """A stray says nothing of the scale, so a size counts only if the next is as large."""
    chunks = (np.abs(values[start : start + _CHUNK + 1]) for start in range(0, len(values), _CHUNK))
    return float(max(np.minimum(each[1:], each[:-1]).max(initial=each.min()) for each in chunks))


def _from_bits(
    table: Table, axes: dict[str, int], bits: int | None, remarks: Remarks
) -> Callable[[Floats], Floats]:
    top = 2 ** (bits or 16) - 1
    lowest = min(table.columns[place].min() for place in axes.values())
    largest = max(_largest(table.columns[place]) for place in axes.values())
    # An axis that never moved hides its sign, which the file's other columns may show.
    is_signed = not largest or any(column.min() < 0 for column in table.columns.values())
    if fault := _too_many_outside(table, axes, lambda values: np.abs(values) > top, remarks):
        remarks.needs.append(
            f"{fault}, beyond {bits or 16} bits: check --bits and --columns, or give --range"
        )
    elif fault := _fault(table, axes, _are_small_fractions):
        example = "0 3.3 for volts" if lowest >= 0 else "-1 1"
        remarks.needs.append(
            f"{fault}, not an ADC count: unless that has a thousands separator, or --columns "
            "should leave it out, add " + _RANGE.format(example)
        )
    elif bits is None and largest <= 4095 and is_signed:
        remarks.needs.append(
            f"line {table.lines[0]} on: the readings may be signed: add "
            + _RANGE.format("-100 100")
        )
    elif bits is None and largest <= 4095:
        likely = 10 if largest <= 1023 else 12
        remarks.needs.append(
            f"line {table.lines[0]} on: no reading is above {largest:.0f}, as from a {likely}-bit "
            f"ADC: add --bits {likely} (--bits 16 for read_u16() counts, or --range LOW HIGH)"
        )
    if top == 65535:
        return lambda values: np.rint(np.clip(values, -top, top))
    # As read_u16() does it: shift up, and repeat the top bits.
    return lambda values: np.floor(
        np.clip(values, -top, top) * (65536 * (top + 2) / (top + 1) ** 2)
    )


def to_counts(
    table: Table, axes: dict[str, int], given: Format, remarks: Remarks
) -> dict[str, Ints]:
    """Return nothing if any option is still needed."""
    if given.range and given.bits:
        raise UserError("--bits and --range each set the scale: give one of them")
    if given.range:
        convert = _from_range(table, axes, given.range[0], given.range[1], remarks)
    else:
        convert = _from_bits(table, axes, given.bits, remarks)
    if remarks.needs:
        return {}
    return {name: _converted(table.columns[place], convert) for name, place in axes.items()}


def channels_taking_turns(counts: Ints) -> int | None:
    """Return how many channels seem to share one column, a line each."""
    start = counts[:5000].astype(float)
    lags = range(1, min(len(start) // 4, 16) + 1)
    changes = {lag: np.percentile(np.abs(start[lag:] - start[:-lag]), 75) for lag in lags}
    return next((lag for lag in lags[1:] if changes[1] > max(5 * changes[lag], 300)), None)
