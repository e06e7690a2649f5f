"""Every whole row's numbers, in one compact array."""

from array import array
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from ..analysis.signals import Floats
from ..console import UserError, progress
from .cells import is_number, parse, to_float
from .format import Remarks
from .layout import Layout
from .text import numbered_lines

_SHOWN = 8


@dataclass(frozen=True)
class Table:
    layout: Layout
    columns: dict[int, Floats]  # by place; -1 is a console's clock
    lines: NDArray[np.uint32]
    text: str

    def cell(self, row: int, place: int) -> str:
        """Return a cell as it was written, for a message."""
        _, line = next(islice(numbered_lines(self.text), int(self.lines[row]) - 1, None))
        return parse(line, self.layout.is_one_number).cells[place]


def _is_cut(cell: str, neighbour: str) -> bool:
    """Tell whether a number has lost digits, by its being a fraction of the one beside it."""
    if not (is_number(cell) and is_number(neighbour)) or len(cell) >= len(neighbour):
        return False
    return 4 * abs(to_float(cell)) < abs(to_float(neighbour))


def _starts_cut(starts: list[str]) -> bool:
    if not all(map(is_number, starts)) or not _is_cut(*starts[:2]):
        return False
    later = [to_float(start) for start in starts[1:]]
    return min(later) == max(later) or later != sorted(later)  # a clock may well start at 0


def read_table(text: str, layout: Layout, remarks: Remarks) -> Table:
    numbers, lines, skipped = array("d"), array("I"), array("I")
    unlike_count = first_unlike = 0
    starts: list[str] = []
    last_end = end_before = raw = ""
    with progress() as bar:
        task = bar.add_task("Reading", total=text.count("\n") or None)
        for line, raw in numbered_lines(text):
            cells, form, row = parse(raw, layout.is_one_number)
            if form == layout.form:
                numbers.extend(row)
                lines.append(line)
                end_before, last_end = last_end, cells[-1]
                if len(starts) < _SHOWN:
                    starts.append(cells[0])
            elif cells and line != layout.header_line:
                skipped.append(line)
                if form and (form.labels or len(form.places) == len(cells)):
                    unlike_count, first_unlike = unlike_count + 1, first_unlike or line
            if not line % 50_000:
                bar.update(task, completed=line)
    if unlike_count > max(3, len(lines) // 4):
        raise UserError(
            f"line {first_unlike}: {unlike_count} lines of numbers are laid out "
            f"unlike line {lines[0]}: keep one layout to a file, with decimal points"
        )

    # A console's output starts and stops in mid-line, and a part line can look whole.
    first, end = 0, len(lines)
    if end >= 3 and (text.rstrip(" \t")[-1] not in "\r\n" or (skipped and skipped[-1] > lines[-1])):
        end -= _is_cut(last_end, end_before)
        first += lines[0] == 1 and not layout.form.labels and _starts_cut(starts)
    cut = [*lines[:first], *lines[end:]]
    if count := len(skipped) + len(cut):
        shown = ", ".join(map(str, sorted([*skipped[:_SHOWN], *cut])[:_SHOWN]))
        plural, more = "s" * (count > 1), ", ..." * (count > _SHOWN)
        remarks.notes.append(
            f"Skipped {count} line{plural} with no whole reading: line{plural} {shown}{more}"
        )
    places = layout.form.places + (-1,) * (layout.form.stamp_place == -1)
    rows = np.frombuffer(numbers).reshape(-1, len(places))[first:end]
    columns = dict(zip(places, rows.T, strict=True))
    return Table(layout, columns, np.frombuffer(lines, np.uint32)[first:end], text)
