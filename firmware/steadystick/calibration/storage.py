"""The file of saved calibrations, with an entry for each name or set of pins (docs/files.md)."""

import errno
import json
import os
import sys

from .._viper import const
from .values import FIELDS, Calibration

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

PATH = "/steadystick.json" if sys.platform == "rp2" else "steadystick.json"
VERSION = 1
_DISK_FULL = 28
_BOM = b"\xef\xbb\xbf"  # which Notepad adds, and MicroPython's json refuses


class UnreadableError(ValueError):
    """The file is there, but cannot be used."""


class NewerVersionError(UnreadableError):
    pass


def key_for(keys: "list[Any]", name: "str | None" = None) -> "str | None":
    """Return the entry's key: `name`, or else its sources' `keys`, or None if one has none."""
    if name is not None:
        if not (isinstance(name, str) and name):
            raise ValueError(f"name must be some text, got {repr(name)}")
        return name
    return None if None in keys else ",".join(keys)


def _is_pins(key: str) -> bool:
    return all(part.replace(":", "").isdigit() for part in key.split(","))


def describe(key: str) -> str:
    return f"pins {key}" if _is_pins(key) else repr(key)


def _contents(path: str) -> "bytes | None":
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError as error:
        if error.errno == errno.ENOENT:
            return None
        raise


def _parse(contents: "bytes | None") -> "dict[str, Any]":
    if contents is None:
        return {"pins": {}}
    try:
        saved = json.loads((contents[3:] if contents.startswith(_BOM) else contents).decode())
        version, entries = saved["version"], saved.get("pins")
    except (ValueError, KeyError, TypeError, RuntimeError):
        version = entries = None
    if isinstance(version, int) and version > VERSION:
        raise NewerVersionError(f"{PATH} is from a newer steadystick (format {version}): upgrade")
    if version != VERSION or not isinstance(entries, dict):
        raise UnreadableError(f"{PATH} is damaged: calibrate again")
    return saved


def _calibration(entries: "dict[str, Any]", key: str) -> "Calibration | None":
    if key not in entries:
        return None
    entry = entries[key]
    try:
        calibration = Calibration(**{name: entry.get(name) for name in FIELDS})
        if not _is_pins(key) or len(calibration.travels()) >= len(key.split(",")):
            return calibration
    except (ValueError, AttributeError):
        pass
    raise UnreadableError(f"the entry for {describe(key)} in {PATH} is damaged: calibrate again")


def _from_other_entries(entries: "dict[str, Any]", key: str) -> "Calibration | None":
    """Put a calibration together for these pins, if they were saved in another order or company."""
    pins = key.split(",")
    mirrored = _calibration(entries, ",".join(reversed(pins)))
    if mirrored and len(pins) == 2:
        gate = mirrored.gate  # its directions are reflected in the diagonal
        gate = gate and tuple(
            gate[(len(gate) // 4 - place) % len(gate)] for place in range(len(gate))
        )
        return mirrored.but(x=mirrored.y, y=mirrored.x, gate=gate)
    travels = {}
    for other in sorted(entries, key=len, reverse=True):  # so that a pin's own entry wins
        others = other.split(",")
        saved = _is_pins(other) and set(others) & set(pins) and _calibration(entries, other)
        if saved:
            travels.update(dict(zip(others, saved.travels())))
    if all(pin in travels for pin in pins):
        return Calibration(travels[pins[0]], travels[pins[1]] if len(pins) == 2 else None)
    return None


def load(*keys: "str | None") -> "Calibration | None":
    return load_from(_contents(PATH), *keys)


def load_from(contents: "bytes | None", *keys: "str | None") -> "Calibration | None":
    """Return what is saved for the first of `keys` that has anything."""
    entries = _parse(contents)["pins"]
    for key in filter(None, keys):
        found = _calibration(entries, key)
        if not found and _is_pins(key):
            found = _from_other_entries(entries, key)
        if found:
            return found
    return None


def _replace(path: str, contents: bytes) -> None:
    # A rename is atomic, so a power cut leaves the old file or the new one.
    draft = PATH + ".tmp"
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
        message = f"the disk is full, so {PATH} is as it was: delete some files, and try again"
        raise OSError(_DISK_FULL, message)  # noqa: B904  # MicroPython cannot chain errors


def _keep_damaged(contents: bytes) -> None:
    copy = 1
    while _contents(f"{PATH}.damaged{copy}") not in (None, contents):
        copy += 1
    _replace(f"{PATH}.damaged{copy}", contents)
    print(f"steadystick: the damaged file is kept as {PATH}.damaged{copy}")


def _pairs(fields: "dict[str, Any]", names: "list[str]") -> "list[str]":
    # By hand, because MicroPython's dicts have no order.
    return [f"{json.dumps(name)}: {json.dumps(fields[name])}" for name in names if name in fields]


def save(key: str, calibration: Calibration) -> None:
    """Write one entry, and keep all else. A file from a newer version is left alone."""
    contents = _contents(PATH)
    saved = _parse(None)
    try:
        saved = _parse(contents)
        _calibration(saved["pins"], key)
    except NewerVersionError:
        raise
    except UnreadableError:
        _keep_damaged(contents or b"")
    entries = saved.pop("pins")
    earlier = entries[key] if isinstance(entries.get(key), dict) else {}
    entries[key] = calibration.fields()
    entries[key].update({name: earlier[name] for name in earlier if name not in FIELDS})
    saved.pop("version", None)
    head = ", ".join([f'"version": {VERSION}'] + _pairs(saved, sorted(saved)))
    text = "{" + head + ', "pins": {\n  ' + ",\n  ".join(_pairs(entries, sorted(entries)))
    _replace(PATH, (text + "\n}}\n").encode())
