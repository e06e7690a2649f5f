"""Writing the file of saved calibrations, so that nothing that was in it can be lost."""

import errno
import json
import os
from typing import Any

from ..inputs.hardware import SAVED_PATH
from .entries import entry
from .saved import VERSION, NewerVersionError, look_up, parse
from .values import FIELDS, Calibration

_DISK_FULL = 28


def _contents(path: str) -> bytes | None:
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError as error:
        if error.errno == errno.ENOENT:
            return None
        raise


def load(key: str) -> Calibration | None:
    contents = _contents(SAVED_PATH)
    return None if contents is None else look_up(contents, key)


def _replace(path: str, contents: bytes) -> None:
    # A rename is atomic, so a power cut leaves the old file or the new one.
    draft = SAVED_PATH + ".tmp"
    files: Any = os
    try:
        with open(draft, "wb") as file:
            file.write(contents)
        getattr(files, "replace", files.rename)(draft, path)
    except OSError as error:
        try:
            files.remove(draft)
        except OSError:
            pass
        if error.errno != _DISK_FULL:
            raise
        message = f"the disk is full, so {SAVED_PATH} is unchanged: delete some files, and retry"
        raise OSError(_DISK_FULL, message)  # noqa: B904  # MicroPython cannot chain errors


def _keep_damaged(contents: bytes) -> None:
    copy = 1
    while _contents(f"{SAVED_PATH}.damaged{copy}") not in (None, contents):
        copy += 1
    _replace(f"{SAVED_PATH}.damaged{copy}", contents)
    print(f"steadystick: the damaged file is kept as {SAVED_PATH}.damaged{copy}")


def _pairs(fields: dict[str, Any], names: list[str]) -> list[str]:
    # By hand, because MicroPython's dicts have no order.
    return [f"{json.dumps(name)}: {json.dumps(fields[name])}" for name in names if name in fields]


def save(key: str, calibration: Calibration) -> None:
    """Write one entry, and keep all else. A file from a newer version is left alone."""
    contents = _contents(SAVED_PATH)
    saved: dict[str, Any] = {"pins": {}}
    try:
        if contents is not None:
            saved = parse(contents)
            entry(saved["pins"], key)
    except NewerVersionError:
        raise
    except ValueError:
        _keep_damaged(contents or b"")
    entries = saved.pop("pins")
    earlier = entries[key] if isinstance(entries.get(key), dict) else {}
    entries[key] = calibration.fields()
    entries[key].update({name: earlier[name] for name in earlier if name not in FIELDS})
    saved.pop("version", None)
    head = ", ".join([f'"version": {VERSION}'] + _pairs(saved, sorted(saved)))
    text = "{" + head + ', "pins": {\n  ' + ",\n  ".join(_pairs(entries, sorted(entries)))
    _replace(SAVED_PATH, (text + "\n}}\n").encode())
