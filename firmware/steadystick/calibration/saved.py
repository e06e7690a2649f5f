"""Reading the saved calibrations, one for each name or set of pins (docs/files.md).

Every calibrated stick loads this, so writing is apart from it, in storage.py.
"""

import json
from typing import Any

from ..inputs.hardware import SAVED_PATH
from .entries import entry, is_pins
from .values import Calibration

VERSION = 1
_BOM = b"\xef\xbb\xbf"  # which Notepad adds, and MicroPython's json refuses


class NewerVersionError(ValueError):
    pass


def parse(contents: bytes) -> dict[str, Any]:
    try:
        saved = json.loads((contents[3:] if contents.startswith(_BOM) else contents).decode())
        version, entries = saved["version"], saved.get("pins")
    except (ValueError, KeyError, TypeError, RuntimeError):
        version = entries = None
    if isinstance(version, int) and version > VERSION:
        raise NewerVersionError(
            f"{SAVED_PATH} is from a newer steadystick (format {version}): upgrade"
        )
    if version != VERSION or not isinstance(entries, dict):
        raise ValueError(f"{SAVED_PATH} is damaged: calibrate again")
    return saved


def look_up(contents: bytes, *keys: str | None, may_borrow: bool = True) -> Calibration | None:
    """Return what a file has for the first of `keys` that has anything.

    Pins with no entry may borrow from those of a stick that shares them.
    """
    entries = parse(contents)["pins"]
    for key in filter(None, keys):
        found = entry(entries, key)
        if may_borrow and not found and is_pins(key):
            from .borrowed import from_other_entries

            found = from_other_entries(entries, key)
        if found:
            return found
    return None
