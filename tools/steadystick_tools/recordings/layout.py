"""The form that a file's rows have, and the names of their columns, from its first lines."""

from collections import Counter
from dataclasses import dataclass

from ..console import UserError
from . import names
from .cells import Form, Row, is_number, parse
from .text import numbered_lines

_SAMPLE_ROWS = 2000


@dataclass(frozen=True)
class Layout:
    form: Form
    width: int
    titles: tuple[str, ...]  # the header's cells, or the labels
    header_line: int | None
    is_one_number: bool


def _header_score(row: Row) -> int:
    """Count the columns that a row names. A title with an "x" somewhere in it scores 0."""
    roles = {names.role(cell) for cell in row.cells} & {"time", "x", "y"}
    return len(roles) if len(row.cells) <= 2 or len(roles) > 1 or "time" in roles else 0


def _header_line(above: dict[int, Row], width: int) -> int | None:
    nearest = max(above, default=None)
    wordy = [line for line in reversed(above) if not any(map(is_number, above[line].cells))]
    named = [
        line
        for line in wordy
        if _header_score(above[line]) and (len(above[line].cells) >= width or line == nearest)
    ]
    if named:
        return max(named, key=lambda line: _header_score(above[line]))
    if nearest is None or nearest not in wordy:
        return None
    cells = above[nearest].cells  # names that mean nothing to us, such as "roll,pitch"
    is_plain = not {names.role(cell) for cell in cells} & {"x", "y"}
    return nearest if is_plain and len(cells) >= width else None


def _has_decimal_commas(rows: dict[int, Row], width: int | None) -> bool:
    """Tell whether lines such as `32100,5` hold one number. `width` is what the user expects."""
    line, first = next(iter(rows.items()))
    if not first.form or first.form.labels or first.form.stamp_place == 0:
        return False
    if len(first.cells) != 2 or first.form.places != (0, 1):
        return False
    digits = max(len(row.cells[1]) if row.cells[1].isdigit() else 9 for row in rows.values())
    if width is None and digits <= 2 < len(first.cells[0]):
        raise UserError(
            f"line {line}: {','.join(first.cells)} may be one reading or two: "
            "say which, with --columns x, or --columns x,y"
        )
    return width == 1 and digits <= 3


def _sample(text: str) -> dict[int, Row]:
    rows, numeric = {}, 0
    for line, raw in numbered_lines(text):
        if (row := parse(raw)).cells:
            rows[line] = row
            numeric += row.form is not None
            if numeric == _SAMPLE_ROWS or len(rows) == 50 * _SAMPLE_ROWS:
                break
    return rows


def find_layout(text: str, columns_given: int | None) -> Layout:
    sample = _sample(text)
    forms = Counter(row.form for row in sample.values() if row.form)
    if not forms:
        raise UserError(
            "no line is a reading that I can use. Print only the readings, "
            "as in print(stick.raw), with no units or thousands separators"
        )
    form = max(forms, key=lambda each: (forms[each], len(each.places)))
    alike = {line: row for line, row in sample.items() if row.form == form}
    first_line, first = next(iter(alike.items()))
    above = {line: row for line, row in sample.items() if line < first_line}
    header_line = None if form.labels else _header_line(above, form.places[-1] + 1)
    titles = sample[header_line].cells if header_line else form.labels
    at = form.stamp_place
    if header_line and at is not None and at >= 0 and len(titles) > len(first.cells):
        is_date_then_time = [names.role(title) for title in titles[at : at + 2]] == [None, "time"]
        titles = titles[:at] + titles[at + is_date_then_time :]  # the two are one cell here
    if _has_decimal_commas(alike, columns_given or len(titles) or None):
        return Layout(Form((), (0,), form.stamp_place), 1, titles, header_line, True)
    return Layout(form, len(first.cells), titles, header_line, False)
