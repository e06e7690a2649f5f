"""From one line to its cells. It knows separators and labels, but not what the columns mean."""

import csv
import re
from functools import lru_cache
from typing import NamedTuple

from .stamps import find_stamp, seconds_of

_NUMBER = r"[-+]?(?:\d+(?:[.,]\d+|\.)?|\.\d+)(?:[eE][-+]?\d+)?"
_LABEL = r"(?:\b[xXyY][ -])?[^\W\d]\w*"
is_number = re.compile(_NUMBER, re.ASCII).fullmatch
# A number with its label, if it has one. Any other word, such as a unit or "B:up", is passed over.
_pairs = re.compile(
    rf"""(?:({_LABEL})["']?\s*[=:]\s*|(?<![\w.+-]))({_NUMBER})(?![\w.]*\d)"""
).findall
_spaces_numbers = re.compile(r"\d +[-+\d]").search
_colours = re.compile(r"\x1b\[[\d;?]*[A-Za-z]")
_is_console_mark = re.compile(r"\[?\ue000(?:\]:?| ?->| ?>|:| -) ").match
_STAMP = "\ue000"  # holds a stamp's place while its line is split


class Form(NamedTuple):
    """What makes rows alike."""

    labels: tuple[str, ...]
    places: tuple[int, ...]  # of the cells that are numbers
    stamp_place: int | None  # of a clock time; -1 if it stands before the line, and is no cell


class Row(NamedTuple):
    cells: tuple[str, ...]
    form: Form | None  # None for a line that is mostly words
    numbers: tuple[float, ...]  # those of `form.places`, and then a stamp that is no cell


def _split(text: str) -> list[str]:
    if text[0] + text[-1] in ("()", "[]"):
        text = text[1:-1]
    separator = next((mark for mark in ";\t|" if mark in text), ",")
    if '"' in text:
        if separator not in text or '" "' in text:
            separator = " "
        cells = next(
            csv.reader([text.replace("\0", "")], delimiter=separator, skipinitialspace=True)
        )
    elif separator == "," and ("," not in text or _spaces_numbers(text)):
        cells = text.replace(" (", "(").replace(" [", "[").split()
    else:
        cells = text.split(separator)
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def to_float(cell: str) -> float:
    return float(cell.replace(",", "."))


@lru_cache(maxsize=8192)
def parse(line: str, is_one_number: bool = False) -> Row:
    """With `is_one_number`, the comma in `32100,5` is a decimal comma."""
    text = (_colours.sub("", line) if "\x1b" in line else line).strip(" \x04\x1a")
    stamp = find_stamp(text) if ":" in text else None
    seconds = seconds_of(stamp) if stamp else None
    if stamp and seconds is not None:
        text = text[: stamp.start()] + _STAMP + text[stamp.end() :]
        if mark := _is_console_mark(text):
            text = text[mark.end() :].strip()
    if not text.strip():
        return Row((), None, ())

    pairs = _pairs(text) if "=" in text or ":" in text else []
    labels: tuple[str, ...] = ()
    if any(label for label, _ in pairs):
        labels, cells = tuple(label.casefold() for label, _ in pairs), [cell for _, cell in pairs]
    else:
        cells = [text] if is_one_number and is_number(text) else _split(text)
    stamp_place = None if seconds is None else -1
    if _STAMP in cells and seconds is not None:
        stamp_place = cells.index(_STAMP)
        cells[stamp_place] = repr(seconds)
    places = tuple(place for place, cell in enumerate(cells) if is_number(cell))
    if not places or 2 * len(places) < len(cells) - cells.count(""):
        return Row(tuple(cells), None, ())
    numbers = [to_float(cells[place]) for place in places]
    if seconds is not None and stamp_place == -1:
        numbers.append(seconds)
    return Row(tuple(cells), Form(labels, places, stamp_place), tuple(numbers))
