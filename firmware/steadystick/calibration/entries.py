"""One entry of the saved file, under a name or a set of pins."""

from typing import Any

from ..inputs.hardware import SAVED_PATH
from .values import FIELDS, Calibration


def key_of_pins(keys: list[Any]) -> str | None:
    """Return the entry's key for sources with these keys, or None if one has none."""
    return None if None in keys else ",".join(keys)


def is_pins(key: str) -> bool:
    return key.replace(":", "").replace(",", "").isdigit()


def describe(key: str) -> str:
    return "pins " + key if is_pins(key) else repr(key)


def entry(entries: dict[str, Any], key: str) -> Calibration | None:
    if key not in entries:
        return None
    try:
        calibration = Calibration(**{name: entries[key].get(name) for name in FIELDS})
        if calibration.y or not ("," in key and is_pins(key)):
            return calibration
    except (ValueError, AttributeError):
        pass
    raise ValueError(f"the entry for {describe(key)} in {SAVED_PATH} is damaged: calibrate again")
