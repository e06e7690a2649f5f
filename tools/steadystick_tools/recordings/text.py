"""From a file to numbered lines."""

import re
from collections.abc import Iterator
from pathlib import Path

import webencodings

from ..console import UserError

LARGEST_MB = 64
LONGEST_LINE = 10_000

_find_long_line = re.compile(rf"(?<![^\r\n])[^\r\n]{{{LONGEST_LINE + 1}}}").search
# Not splitlines(), which also breaks at control codes and so miscounts lines.
_lines = re.compile(r"([^\r\n]*)(?:\r{0,3}\n|\r|\Z)").finditer


def read_text(path: Path) -> str:
    largest = LARGEST_MB * 1_000_000
    too_large = UserError(f"it is over {LARGEST_MB} MB: split it, or record for less time")
    if path.stat().st_size > largest:
        raise too_large
    with open(path, "rb") as file:
        data = file.read(largest + 1)  # a pipe has no size
    if len(data) > largest:
        raise too_large
    text: str = webencodings.decode(data, webencodings.UTF8)[0]
    if long_line := _find_long_line(text):
        line = text.count("\n", 0, long_line.start()) + 1
        raise UserError(
            f"line {line} is over {LONGEST_LINE} characters long: put each sample on its own line"
        )
    return text


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    return enumerate((found[1] for found in _lines(text)), 1)
