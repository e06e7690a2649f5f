"""From a file to rows of cells. It knows separators and labels, but not what the columns mean."""

import codecs
import csv
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from ..console import UserError, progress

LARGEST_MB = 64

_NUMBER = r"[-+]?(?:\d+(?:[.,]\d+|\.)?|\.\d+)(?:[eE][-+]?\d+)?"
_PAIR = rf"""["']?([^\W\d]\w*)["']?\s*[=:]\s*({_NUMBER})"""
is_number = re.compile(_NUMBER, re.ASCII).fullmatch
_pairs = re.compile(_PAIR).findall
_is_labelled = re.compile(rf"\{{?(?:{_PAIR}(?:[\s,;|]+|(?=\}}?$)))+\}}?").fullmatch
_spaces_numbers = re.compile(r"\d +[-+\d]").search
# Colour codes, and the clock that Arduino's serial monitor puts before each line.
_console_marks = re.compile(r"\x1b\[[\d;?]*[A-Za-z]|^\d\d:\d\d:\d\d\.\d+ -> ", re.MULTILINE)


@dataclass(slots=True)
class Row:
    line: int
    cells: list[str]
    labels: tuple[str, ...] = ()


@dataclass
class Sheet:
    """The rows of the file's commonest form, and the other lines that are not blank."""

    rows: list[Row]
    others: list[Row]
    ends_in_newline: bool


def _read_text(path: Path) -> str:
    largest = LARGEST_MB * 1_000_000
    too_large = UserError(f"it is over {LARGEST_MB} MB: split it, or record for less time")
    if path.stat().st_size > largest:
        raise too_large
    with open(path, "rb") as file:
        data = file.read(largest + 1)  # a pipe has no size
    if len(data) > largest:
        raise too_large
    is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return data.decode("utf-16" if is_utf16 else "utf-8-sig", errors="replace")


def _split(text: str) -> list[str]:
    if text[0] + text[-1] in ("()", "[]"):
        text = text[1:-1]
    separator = next((mark for mark in ";\t|" if mark in text), ",")
    if '"' in text and len(text) < csv.field_size_limit():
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


def _row(line: int, text: str) -> Row:
    if ("=" in text or ":" in text) and _is_labelled(text):
        labels, cells = zip(*_pairs(text), strict=True)
        return Row(line, list(cells), labels)
    return Row(line, _split(text))


def _form(row: Row) -> tuple[tuple[str, ...], tuple[int, ...]] | None:
    """Return what makes rows alike: their labels, and which cells are numbers."""
    places = tuple(place for place, cell in enumerate(row.cells) if is_number(cell))
    mostly_words = 2 * len(places) < len(row.cells) - row.cells.count("")
    return None if mostly_words else (tuple(label.casefold() for label in row.labels), places)


def read_sheet(path: Path) -> Sheet:
    text = _console_marks.sub("", _read_text(path))
    # Not splitlines(), which also breaks at control codes and so miscounts lines.
    lines = re.split(r"\r*\n|\r", text)
    parsed = []
    with progress() as bar:
        for line, raw in enumerate(bar.track(lines, description="Reading"), 1):
            if raw.strip() and (row := _row(line, raw.strip(" \x04\x1a") or raw)).cells:
                parsed.append((row, _form(row)))
    forms = Counter(form for _, form in parsed if form)
    if not forms:
        raise UserError(
            "it has no rows of numbers: each line should hold a reading, "
            "with no units or thousands separators"
        )
    commonest = max(forms, key=lambda form: (forms[form], len(form[1])))
    return Sheet(
        rows=[row for row, form in parsed if form == commonest],
        others=[row for row, form in parsed if form != commonest],
        ends_in_newline=not lines[-1].strip(),
    )
