"""The file of saved calibrations, with an entry for each set of pins (docs/files.md)."""

import errno
import json
import os
import sys

from .calibration import Calibration

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .channel import Channel

PATH = "/steadystick.json" if sys.platform == "rp2" else "steadystick.json"
VERSION = 1


class UnreadableError(ValueError):
    """The file is there, but cannot be used."""


class NewerVersionError(UnreadableError):
    pass


def key_for(channels: "list[Channel]") -> "str | None":
    """Return the entry's name, or None if a source is not a pin and so has no name."""
    pins = [channel.pin for channel in channels]
    return None if None in pins else ",".join(str(pin) for pin in pins)


def _contents(path: str) -> "bytes | None":
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError as error:
        if error.errno == errno.ENOENT:
            return None
        raise


def _entries(contents: "bytes | None") -> "dict[str, Any]":
    if contents is None:
        return {}
    try:
        saved = json.loads(contents)
        version, entries = saved["version"], saved.get("pins")
    except (ValueError, KeyError, TypeError, RuntimeError):
        version = entries = None
    if isinstance(version, int) and version > VERSION:
        raise NewerVersionError(f"{PATH} is from a newer steadystick (format {version}): upgrade")
    if version != VERSION or not isinstance(entries, dict):
        raise UnreadableError(f"{PATH} is damaged: calibrate again")
    return entries


def _calibration(entries: "dict[str, Any]", key: str) -> "Calibration | None":
    if key not in entries:
        return None
    entry = entries[key]
    try:
        calibration = Calibration(entry["x"], entry.get("y"), entry.get("noise"))
        if len(calibration.travels()) == len(key.split(",")):
            return calibration
    except (ValueError, KeyError, TypeError):
        pass
    raise UnreadableError(f"the entry for pins {key} in {PATH} is damaged: calibrate again")


def load(key: str) -> "Calibration | None":
    return _calibration(_entries(_contents(PATH)), key)


def _replace(path: str, contents: bytes) -> None:
    # A rename is atomic, so a power cut leaves the old file or the new one.
    draft = PATH + ".tmp"
    with open(draft, "wb") as file:
        file.write(contents)
    getattr(os, "replace", os.rename)(draft, path)  # type: ignore[attr-defined,unused-ignore]


def _keep_damaged(contents: bytes) -> None:
    copy = 1
    while _contents(f"{PATH}.damaged{copy}") not in (None, contents):
        copy += 1
    _replace(f"{PATH}.damaged{copy}", contents)
    print(f"steadystick: the damaged file is kept as {PATH}.damaged{copy}")


def save(key: str, calibration: Calibration) -> None:
    """Write one entry and keep the others. A file from a newer version is left alone."""
    contents = _contents(PATH)
    entries = {}
    try:
        entries = _entries(contents)
        _calibration(entries, key)
    except NewerVersionError:
        raise
    except UnreadableError:
        _keep_damaged(contents or b"")
    fields = (("x", calibration.x), ("y", calibration.y), ("noise", calibration.noise))
    entries[key] = {name: value for name, value in fields if value is not None}
    lines = [f"  {json.dumps(pins)}: {json.dumps(entries[pins])}" for pins in sorted(entries)]
    text = '{"version": ' + str(VERSION) + ', "pins": {\n' + ",\n".join(lines) + "\n}}\n"
    _replace(PATH, text.encode())
