"""Reading the saved calibrations, one for each name or set of pins (docs/files.md).

Every calibrated stick loads this file, so writing is apart from it, in storage.py.
"""

import json
from typing import Any

from ..inputs.hardware import SAVED_PATH
from ..support.types import Say
from .entries import entry, is_pins, key_of_pins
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


def look_up(contents: bytes, *keys: str | None) -> Calibration | None:
    """Return what a file has for the first of `keys` that has anything."""
    entries = parse(contents)["pins"]
    for key in filter(None, keys):
        found = entry(entries, key)
        if not found and is_pins(key):
            from .borrowed import from_other_entries

            found = from_other_entries(entries, key)
        if found:
            return found
    return None


def find(keys: list[str | None], name: str | None, warn: Say) -> Calibration | None:
    """Return what is saved for a control. A file that cannot be used is only a warning."""
    pins = key_of_pins(keys)
    if not (name or pins):
        return None
    try:
        with open(SAVED_PATH, "rb") as file:
            found = look_up(file.read(), name, pins)
        if not found or len(found.travels()) >= len(keys):
            return found
        problem = f"the calibration saved as {repr(name)} has one axis"
    except ValueError as error:
        problem = str(error)
    except (OSError, MemoryError) as error:
        problem = f"{SAVED_PATH} cannot be read ({repr(error)})"
    warn(problem + ". The file is kept, and the stick runs without it")
    return None
