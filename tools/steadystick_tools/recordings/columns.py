"""Which column is the time, and which are the axes."""

import re
from dataclasses import dataclass

import numpy as np

from ..console import UserError
from ..signals import Floats
from . import clock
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
    unused: list[int]  # columns of numbers that have no role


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


def _header_score(row: Row) -> int:
    """Count the columns that a row names. A title with an "x" somewhere in it scores 0."""
    roles = {_role(cell) for cell in row.cells} & {"time", "x", "y"}
    return len(roles) if len(row.cells) <= 2 or len(roles) > 1 or "time" in roles else 0


def _find_header(sheet: Sheet) -> Row | None:
    first = sheet.rows[0]
    above = [row for row in sheet.others if row.line < first.line]
    if first.labels or not above:
        return None
    width = max(place for place, cell in enumerate(first.cells) if is_number(cell)) + 1
    wordy = [row for row in reversed(above) if not any(map(is_number, row.cells))]
    named = [
        row for row in wordy if _header_score(row) and (len(row.cells) >= width or row is above[-1])
    ]
    if named:
        return max(named, key=_header_score)
    # Names that mean nothing to us, such as "roll,pitch".
    nearest = above[-1]
    is_plain = nearest in wordy[:1] and not {_role(cell) for cell in nearest.cells} & {"x", "y"}
    return nearest if is_plain and len(nearest.cells) == width else None


def _rejoin_decimals(sheet: Sheet, width: int | None) -> None:
    """Deal with lines such as `32100,5`, where the comma may be a decimal comma."""
    first = sheet.rows[0]
    if first.labels or len(first.cells) != 2:
        return
    digits = max(len(row.cells[1]) if row.cells[1].isdigit() else 9 for row in sheet.rows)
    if width is None and digits <= 2 < len(first.cells[0]):
        raise UserError(
            f"line {first.line}: {','.join(first.cells)} may be one reading or two: "
            "say which, with --columns x or --columns x,y"
        )
    if width == 1 and digits <= 3:
        whole = {row.line for row in sheet.others if is_number(",".join(row.cells))}
        sheet.rows += [row for row in sheet.others if row.line in whole]
        sheet.others = [row for row in sheet.others if row.line not in whole]
        sheet.rows.sort(key=lambda row: row.line)
        for row in sheet.rows:
            row.cells = [",".join(row.cells)]


def _is_clock(values: Floats, rate_hz: int | None, line: int) -> bool:
    """Tell whether an unnamed column is the time. Given a rate, it may instead be a rising x."""
    steps = np.diff(values)
    wraps_allowed = (len(steps) > 3) + len(steps) // 50
    if np.sum(steps < 0) > wraps_allowed or np.sum(steps > 0) <= 0.3 * len(steps):
        return False
    if not rate_hz or values.max() > 65535 or np.any(values % 1):
        return True
    step = clock.usual_step(steps[steps >= 0])
    if step == 1 or clock.guess_unit(step, rate_hz):
        raise UserError(f"line {line}: the first column may be time or x: {_NAME_THEM}")
    return False


def _infer_roles(
    names: dict[int, str], numbers: dict[int, Floats], line: int, rate_hz: int | None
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
    if "time" not in places and free and len(free) + has_axes > 1 and not (has_axes and rate_hz):
        could_be_axis = len(free) == 2 and not has_axes
        if _is_clock(numbers[free[0]], rate_hz if could_be_axis else None, line):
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
            f"line {first.line}: its {len(first.cells)} columns "
            f"do not fit --columns {','.join(roles)}"
        )
    return places


def find_columns(sheet: Sheet, given: str | None, rate_hz: int | None) -> Columns:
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
        places = _infer_roles(names, numbers, first.line, rate_hz)
    unit = _unit(names.get(places.get("time", -1), ""))
    values = {role: numbers[place] for role, place in places.items()}
    unused = [] if roles else [place for place in numbers if place not in places.values()]
    return Columns(values, places, unit, header, unused)
