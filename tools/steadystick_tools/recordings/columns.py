"""Which column is the time, and which are the axes."""

import numpy as np

from ..analysis.signals import Floats
from ..console import UserError
from . import clock, names
from .format import Format, Remarks
from .layout import Layout
from .table import Table

ROLES = ("time", "x", "y", "skip")

_ENOUGH_ROWS = 100_000  # to judge a column by
_LEAST_EPOCH = 5e8  # an ESP32 counts from 2000


def spelled(places: dict[str, int], layout: Layout) -> str:
    """Return the option that gives this file's columns these roles."""
    roles = {place: role for role, place in places.items()}
    return "--columns " + ",".join(roles.get(place, "skip") for place in range(layout.width))


def _is_clock(values: Floats, rate_hz: int | None) -> bool | None:
    """Tell whether an unnamed column is the time, or None if it could as well be a rising x."""
    steps = np.diff(values)
    wraps_allowed = (len(steps) > 3) + len(steps) // 50
    if np.sum(steps < 0) > wraps_allowed or np.sum(steps > 0) <= 0.3 * len(steps):
        return False
    if not rate_hz or values.max() > 65535 or np.any(values % 1) or np.all(steps == 1):
        return True
    step = clock.usual_step(steps[steps >= 0])
    return None if step == 1 or clock.guess_unit(step, rate_hz) else False


def _is_epoch(values: Floats) -> bool:
    """Tell whether a column is a date, in seconds or a finer unit."""
    return bool(
        np.median(values) >= _LEAST_EPOCH and np.sum(np.diff(values) < 0) <= len(values) // 10
    )


def _is_one_reading_twice(first: Floats, second: Floats) -> bool:
    """Tell whether one is the other in another unit, to within how each was rounded."""
    grains = [np.diff(np.unique(each)) for each in (first, second)]
    if min(map(len, grains)) < 2 or not np.isfinite(first + second).all():
        return False
    if len(grains[0]) < len(grains[1]):
        first, second = second, first
    slope = np.cov(first, second)[0, 1] / first.var(ddof=1)
    whole = np.all(second % 1 == 0)
    rounding = 1 if whole else np.diff(np.unique(second)).min()
    same_scale = 0.97 < abs(slope) < 1.03  # as two real axes may be
    return bool(np.ptp(second - slope * first) <= 1.25 * rounding) and not same_scale


def _infer(table: Table, rate_hz: int | None) -> tuple[dict[str, int], str]:
    """Return the likeliest place of each role, and any reason to doubt it."""
    layout, doubt = table.layout, ""
    numbers = {place: table.columns[place][:_ENOUGH_ROWS] for place in layout.form.places}
    titles = {place: title for place, title in enumerate(layout.titles) if place in numbers}
    if layout.header_line and len(titles) < len(numbers):
        titles = {}
        doubt = (
            f"it has {layout.width} cells, but the header on line {layout.header_line} has "
            f"{len(layout.titles)}, so any decimal commas must become points"
        )
    titles = {place: title for place, title in titles.items() if title or layout.header_line}
    places: dict[str, int] = {}
    for role in ("time", "x", "y"):
        matches = [place for place, title in titles.items() if names.role(title) == role]
        matches = [place for place in matches if names.words(titles[place]) == [role]] or matches
        if len(matches) > 1:
            doubt = f"several columns could be {role}"
        if matches:
            places[role] = matches[0]
    stamp = layout.form.stamp_place
    if stamp is not None and stamp >= 0:
        places.setdefault("time", stamp)
    free = [at for at in numbers if at != stamp and not (at in titles and names.role(titles[at]))]

    epochs = [at for at in free if _is_epoch(numbers[at])]
    free = [at for at in free if at not in epochs]

    has_axes = "x" in places or "y" in places
    if "time" not in places and free and len(free) + has_axes > 1 and not (has_axes and rate_hz):
        could_be_axis = len(free) == 2 and not has_axes
        is_clock = _is_clock(numbers[free[0]], rate_hz if could_be_axis else None)
        if could_be_axis and stamp == -1 and is_clock and numbers[free[0]].max() <= 65535:
            is_clock = None  # the console's clock would serve, so this may be a stick on the move
        if is_clock is None:
            doubt = doubt or "the first column may be time or x"
        if is_clock is not False:
            places["time"] = free.pop(0)
    for place in epochs:
        if _is_clock(numbers[place], None):
            places.setdefault("time", place)
    if has_axes:
        return places, doubt
    if not free:
        raise UserError(
            f"line {table.lines[0]} has only a time or a row's number: log the readings too, "
            "in columns named x and y"
        )
    if len(free) > 2:
        doubt = doubt or "cannot tell which columns are the axes"
    elif len(free) == 2:
        converted = [names.is_converted(titles.get(place, "")) for place in free]
        if sum(converted) == 1 or _is_one_reading_twice(*(numbers[place] for place in free)):
            free = [free[converted[0] and not converted[1]]]
            doubt = doubt or "two columns look like one reading in two units"
    return places | dict(zip("xy", free, strict=False)), doubt


def _by_position(entries: list[str], layout: Layout) -> dict[str, int]:
    used = [entry for entry in entries if entry != "skip"]
    if len(set(used)) < len(used) or not {"x", "y"} & set(used):
        raise UserError("--columns takes one time, one x and one y, and needs an axis")
    places = {role: place for place, role in enumerate(entries) if role != "skip"}
    if len(entries) != layout.width or not set(places.values()) <= set(layout.form.places):
        raise UserError(f"its {layout.width} columns do not fit the roles {','.join(entries)}")
    return places


def _by_name(entries: list[str], layout: Layout) -> dict[str, int]:
    """An entry is `role=name`, or a name alone: the time if it looks it, or else x and then y."""
    titles = ["".join(title.casefold().split()) for title in layout.titles]
    first_of_three = entries[0] if len(entries) == 3 and "skip" not in entries else None
    time_entry = next((each for each in entries if names.role(each) == "time"), first_of_three)
    places: dict[str, int] = {}
    for position, entry in enumerate(entries):
        role, _, name = (
            entry.partition("=") if entry not in titles and "=" in entry else ("", "", entry)
        )
        if name in ROLES and name not in titles and not role and len(entries) == layout.width:
            role, place = name, position
        elif titles.count(name) == 1 and titles.index(name) in layout.form.places:
            place = titles.index(name)
        else:
            known = ", ".join(filter(None, layout.titles)) or "none"
            raise UserError(
                "--columns takes time, x, y and skip, or the name of one column of numbers, "
                f"got {name!r}; its names are: {known}"
            )
        role = role or ("time" if entry == time_entry else "y" if "x" in places else "x")
        if role != "skip":
            if role not in ROLES or role in places or place in places.values():
                raise UserError(f"--columns takes one time, one x and one y, got {entry!r} too")
            places[role] = place
    if not {"x", "y"} & set(places):
        raise UserError("--columns needs an axis")
    timely = {at for at, title in enumerate(layout.titles) if names.role(title) == "time"}
    spare = set(layout.form.places) - set(places.values())
    clocks = sorted(spare & (timely | {layout.form.stamp_place}))
    return ({"time": clocks[0]} if clocks and "skip" not in entries else {}) | places


def entries_of(columns: str | None) -> list[str]:
    return "".join(columns.casefold().split()).split(",") if columns else []


def choose_columns(table: Table, given: Format, remarks: Remarks) -> dict[str, int]:
    """Return the place of each role."""
    layout, entries = table.layout, entries_of(given.columns)
    doubt = ""
    if entries:
        try:
            places = (_by_position if set(entries) <= set(ROLES) else _by_name)(entries, layout)
        except UserError as error:
            doubt = str(error)
    if doubt or not entries:
        places, own_doubt = _infer(table, given.rate_hz)
        if doubt := doubt or own_doubt:
            remarks.needs.append(
                f"line {table.lines[0]}: {doubt}: "
                f"give each column's role, as in {spelled(places, layout)}"
            )
        if unused := [str(at + 1) for at in layout.form.places if at not in places.values()]:
            remarks.notes.append(f"Columns left out (--columns changes that): {', '.join(unused)}")
    return ({"time": -1} if -1 in table.columns else {}) | places
