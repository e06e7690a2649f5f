"""A recording, and the checks that keep one from being misread."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from steadystick.control import LONGEST_BRIDGE

from ..console import UserError
from ..signals import Floats, Ints
from . import clock
from .cells import Row, Sheet, is_number, read_sheet
from .columns import Columns, find_columns


@dataclass(frozen=True)
class Format:
    """What the user has said about a file. None means "work it out"."""

    rate_hz: int | None = None
    bits: int | None = None
    time_unit: str | None = None
    columns: str | None = None


@dataclass
class Recording:
    seconds: Floats  # of each sample, from the first
    axes: dict[str, Ints]  # in read_u16 counts
    rate_hz: int
    notes: list[str]  # what was skipped or assumed

    def slots(self) -> Ints:
        """Return each sample's place on an even grid that has room for the missing ones."""
        periods = np.diff(self.seconds) * self.rate_hz
        advance = np.where(periods < clock.GAP_PERIODS, 1, np.rint(periods))
        return np.cumsum([0, *np.minimum(advance, LONGEST_BRIDGE + 1)], dtype=np.int64)

    def even_axes(self) -> dict[str, Ints]:
        """Return the axes on that grid, with straight lines across the gaps."""
        slots = self.slots()
        grid = np.arange(slots[-1] + 1)
        return {
            name: np.rint(np.interp(grid, slots, counts)).astype(np.int64)
            for name, counts in self.axes.items()
        }

    def describe(self) -> str:
        axes = " and ".join(self.axes)
        return "\n".join(
            [f"{len(self.seconds)} samples of {axes} at {self.rate_hz} Hz", *self.notes]
        )


def _is_cut(cell: str, neighbour: str) -> bool:
    """Tell whether a number has lost digits, by its being a fraction of the one beside it."""
    if not (is_number(cell) and is_number(neighbour)) or len(cell) >= len(neighbour):
        return False
    return 4 * abs(float(cell.replace(",", "."))) < abs(float(neighbour.replace(",", ".")))


def _drop_cut_ends(sheet: Sheet) -> None:
    """Set aside the part lines at the ends of a console's output, which can look whole."""
    rows = sheet.rows
    stops_short = not sheet.ends_in_newline or any(row.line > rows[-1].line for row in sheet.others)
    if len(rows) < 3 or not stops_short:
        return
    if _is_cut(rows[-1].cells[-1], rows[-2].cells[-1]):
        sheet.others.append(rows.pop())
    starts = [row.cells[0] for row in rows[:8]]
    if rows[0].line == 1 and not rows[0].labels and _is_cut(*starts[:2]):
        later = [float(start.replace(",", ".")) for start in starts[1:]]
        if min(later) == max(later) or later != sorted(later):  # a clock may well start at 0
            sheet.others.append(rows.pop(0))


def _skipped_note(sheet: Sheet, header: Row | None) -> list[str]:
    skipped = sorted((row for row in sheet.others if row is not header), key=lambda row: row.line)
    with_numbers = [row for row in skipped if row.labels or all(map(is_number, row.cells))]
    if len(with_numbers) > max(3, len(sheet.rows) // 4):
        raise UserError(
            f"line {with_numbers[0].line}: {len(with_numbers)} lines of numbers are laid out "
            f"unlike line {sheet.rows[0].line}: keep one layout to a file, with decimal points"
        )
    if not skipped:
        return []
    shown = ", ".join(str(row.line) for row in skipped[:8]) + (", ..." if len(skipped) > 8 else "")
    plural = "s" if len(skipped) > 1 else ""
    return [f"Skipped {len(skipped)} line{plural} with no whole reading: line{plural} {shown}"]


def _counts(columns: Columns, rows: list[Row], bits: int | None) -> dict[str, Ints]:
    axes = {name: columns.values[name] for name in "xy" if name in columns.values}
    top = 2 ** (bits or 16) - 1
    for name, values in axes.items():
        outside = np.flatnonzero(np.abs(values) > top)
        fractions = np.flatnonzero(values != np.floor(values))
        if len(outside):
            fault = outside[0], f"beyond {bits or 16} bits: check --bits and --columns"
        elif len(fractions) and np.median(np.abs(values[fractions])) < 66:
            fault = fractions[0], "not an ADC count: save counts, with no thousands separator"
        else:
            continue
        row = rows[fault[0]]
        raise UserError(f"line {row.line}: {name} is {row.cells[columns.places[name]]}, {fault[1]}")
    largest = max(np.abs(values).max() for values in axes.values())
    if bits is None and largest <= 4095:
        likely = 10 if largest <= 1023 else 12
        raise UserError(
            f"line {rows[0].line} on: no reading is above {largest:.0f}, as from a {likely}-bit "
            f"ADC: add --bits {likely}, or --bits 16 if they are read_u16() counts"
        )
    if top == 65535:
        return {name: np.rint(values).astype(np.int64) for name, values in axes.items()}
    # As read_u16() does it: shift up, and repeat the top bits.
    stretch = 65536 * (top + 2) / (top + 1) ** 2
    return {name: np.floor(values * stretch).astype(np.int64) for name, values in axes.items()}


def _timing(
    columns: Columns, rows: list[Row], given: Format, notes: list[str]
) -> tuple[Floats, int]:
    if "time" in columns.values and len(rows) > 1:
        steps = clock.unwrapped_steps(columns.values["time"], [row.line for row in rows])
        step = clock.usual_step(steps)
        unit = given.time_unit or columns.time_unit
        if not unit and (unit := clock.guess_unit(step, given.rate_hz)):
            notes.append(f"The time has no unit, and was read as {unit} (--time-unit changes that)")
        rate_hz = clock.nominal_rate(step * clock.SECONDS_IN[unit]) if unit else 0
        if unit and (not given.rate_hz or abs(rate_hz - given.rate_hz) <= 0.1 * given.rate_hz):
            if not 1 <= rate_hz <= 10000:
                raise UserError(
                    f"line {rows[1].line}: steps of {step:g} {unit} are outside 1..10000 Hz: "
                    "check --time-unit, or give --rate"
                )
            return np.r_[0, np.cumsum(steps)] * clock.SECONDS_IN[unit], given.rate_hz or rate_hz
        if not given.rate_hz:
            raise UserError(
                f"line {rows[1].line}: the time steps by {step:g}, in no clear unit: "
                "add --time-unit s, ms or us"
            )
        notes.append("The time column does not fit --rate, and was ignored")
    if not given.rate_hz:
        raise UserError(f"line {rows[0].line} on: no times to give the sample rate: add --rate HZ")
    return np.arange(len(rows)) / given.rate_hz, given.rate_hz


def read_recording(path: Path, given: Format | None = None) -> Recording:
    given = given or Format()
    try:
        sheet = read_sheet(path)
        _drop_cut_ends(sheet)
        columns = find_columns(sheet, given.columns, given.rate_hz)
        notes = _skipped_note(sheet, columns.header)
        if columns.unused:
            unused = ", ".join(str(place + 1) for place in columns.unused)
            notes.append(f"Columns left out (--columns changes that): {unused}")
        axes = _counts(columns, sheet.rows, given.bits)
        seconds, rate_hz = _timing(columns, sheet.rows, given, notes)
    except UserError as error:
        raise UserError(f"{path}: {error}") from None
    recording = Recording(seconds, axes, rate_hz, notes)
    if gaps := int(np.sum(np.diff(recording.slots()) > 1)):
        notes.append(f"Gaps in the time, each bridged with a straight line: {gaps}")
    return recording
