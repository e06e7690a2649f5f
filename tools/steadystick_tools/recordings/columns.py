"""Which column is the time, and which are the axes."""

import re
from dataclasses import dataclass

import numpy as np

from ..console import UserError
from ..signals import Floats
from .cells import Row, Sheet, is_number

ROLES = ("time", "x", "y", "skip")

_UNITS = {
    "s": "s|secs?|seconds?",
    "ms": "ms|msecs?|millis|milliseconds?",
    "us": "us|usecs?|micros|microseconds?",
}
_TIME = "t|time|timestamp|ticks?|elapsed"
_INDEX = "|n|i|no|idx|index|row|line"
_NAME_THEM = "name the columns, as in --columns time,x,y (or x, x,y, skip,x,y)"


@dataclass
class Columns:
    values: dict[str, Floats]  # by role
    places: dict[str, int]
    time_unit: str | None
    header: Row | None


def _words(name: str) -> list[str]:
    # A "µ" that was saved in a Windows code page reaches us as U+FFFD.
    return re.findall("[a-z]+", re.sub("[\u03bc\ufffd]", "u", name.casefold()))


def _unit(name: str) -> str | None:
    for unit, spellings in _UNITS.items():
        if any(re.fullmatch(f"(?:time)?(?:{spellings})", word) for word in _words(name)):
            return unit
    return None


def _role(name: str) -> str | None:
    words = _words(name)
    for axis in "xy":
        if any(
            re.fullmatch(f"(?:vr|raw|joy|adc|axis)?{axis}(?:axis|raw)?", word) for word in words
        ):
            return axis
    if _unit(name) or any(re.fullmatch(_TIME, word) for word in words):
        return "time"
    return "skip" if re.fullmatch(_INDEX, "".join(words)) else None


def _find_header(sheet: Sheet) -> Row | None:
    first = sheet.rows[0]
    if first.labels:
        return None
    width = max(place for place, cell in enumerate(first.cells) if is_number(cell)) + 1
    above = [row for row in sheet.others if row.line < first.line]
    wordy = [row for row in above if not any(map(is_number, row.cells))]
    # A title can have an "x" in it too, but seldom a role for half of its words.
    scores = [
        ({_role(cell) for cell in row.cells} & {"time", "x", "y"}, row)
        for row in wordy
        if len(row.cells) >= width or row is above[-1]
    ]
    named = [
        (len(roles), row.line, row)
        for roles, row in scores
        if 2 * len(roles) >= min(len(row.cells), 3) - 1 and roles
    ]
    if named:
        return max(named, key=lambda entry: entry[:2])[2]
    return wordy[-1] if wordy and wordy[-1] is above[-1] and len(wordy[-1].cells) == width else None


def _rejoin_decimals(sheet: Sheet, expected: int | None) -> None:
    """Deal with lines such as `32100,5`, where the comma may be a decimal comma."""
    first = sheet.rows[0]
    if first.labels or len(first.cells) != 2 or expected not in (None, 1):
        return
    if expected is None:
        if max(len(row.cells[1]) for row in sheet.rows) <= 2 < len(first.cells[0]):
            raise UserError(
                f"line {first.line}: {','.join(first.cells)} may be one reading or two: "
                "say which, with --columns x or --columns x,y"
            )
    elif all(row.cells[1].isdigit() and len(row.cells[1]) <= 3 for row in sheet.rows):
        whole = [row for row in sheet.others if len(row.cells) == 1 and is_number(row.cells[0])]
        sheet.others = [
            row for row in sheet.others if not (len(row.cells) == 1 and is_number(row.cells[0]))
        ]
        sheet.rows = sorted(sheet.rows + whole, key=lambda row: row.line)
        for row in sheet.rows:
            row.cells = [",".join(row.cells)]


def _rises(values: Floats) -> bool:
    """Tell whether a column runs like a clock: forward, but for a rare wrap."""
    steps = np.diff(values)
    return bool(
        np.sum(steps < 0) <= (len(steps) > 3) + len(steps) // 50 and np.mean(steps > 0) > 0.3
    )


def _infer_roles(
    names: dict[int, str], numbers: dict[int, Floats], line: int, rate_given: bool
) -> dict[str, int]:
    places: dict[str, int] = {}
    for role in ("time", "x", "y"):
        matches = [place for place, name in names.items() if _role(name) == role]
        matches = [place for place in matches if _words(names[place]) == [role]] or matches
        if len(matches) > 1:
            raise UserError(f"line {line}: several columns could be {role}: {_NAME_THEM}")
        if matches:
            places[role] = matches[0]
    free = [place for place in numbers if place not in names or _role(names[place]) is None]
    has_axes = "x" in places or "y" in places
    if "time" not in places and free and len(free) + has_axes > 1 and not (has_axes and rate_given):
        first = numbers[free[0]]
        if len(first) > 1 and _rises(first):
            could_be_axis = len(free) == 2 and first.max() <= 65535 and not np.any(first % 1)
            if could_be_axis and rate_given:
                raise UserError(f"line {line}: the first column may be time or x: {_NAME_THEM}")
            places["time"] = free.pop(0)
    if not has_axes:
        if len(free) not in (1, 2):
            raise UserError(f"line {line}: cannot tell which columns are the axes: {_NAME_THEM}")
        places.update(zip("xy", free, strict=False))
    return places


def _given_roles(roles: list[str], first: Row) -> dict[str, int]:
    places = {role: place for place, role in enumerate(roles) if role != "skip"}
    used = [role for role in roles if role != "skip"]
    if set(roles) - set(ROLES) or len(used) != len(places) or not {"x", "y"} & set(roles):
        raise UserError("--columns takes time, x, y and skip, with x or y, as in time,x,y")
    if len(roles) != len(first.cells) or not all(
        is_number(first.cells[at]) for at in places.values()
    ):
        raise UserError(
            f"line {first.line}: its {len(first.cells)} columns do not fit --columns {','.join(roles)}"
        )
    return places


def find_columns(sheet: Sheet, given: str | None, rate_given: bool) -> Columns:
    roles = given.casefold().replace(" ", "").split(",") if given else None
    header = _find_header(sheet)
    _rejoin_decimals(sheet, len(roles) if roles else len(header.cells) if header else None)
    first = sheet.rows[0]
    numbers = {
        place: np.array([float(row.cells[place].replace(",", ".")) for row in sheet.rows])
        for place, cell in enumerate(first.cells)
        if is_number(cell)
    }
    titles = first.labels or (header.cells if header else ())
    names = {place: titles[place] for place in numbers if place < len(titles)}
    if roles:
        places = _given_roles(roles, first)
    elif header and len(names) < len(numbers):
        raise UserError(
            f"line {first.line} has {len(first.cells)} cells, but the header on line "
            f"{header.line} has {len(header.cells)}: if those are not decimal commas, {_NAME_THEM}"
        )
    else:
        places = _infer_roles(names, numbers, first.line, rate_given)
    unit = _unit(names.get(places.get("time", -1), ""))
    return Columns({role: numbers[place] for role, place in places.items()}, places, unit, header)
