"""A calibration for pins that were saved in another order, or with other pins."""

from typing import Any

from .entries import entry, is_pins
from .values import GATE_DIRECTIONS, Calibration


def from_other_entries(entries: dict[str, Any], key: str) -> Calibration | None:
    pins = key.split(",")
    mirrored = entry(entries, ",".join(reversed(pins)))
    if mirrored:
        gate = mirrored.gate  # its directions are reflected in the diagonal
        gate = gate and tuple(
            gate[GATE_DIRECTIONS // 4 - place] for place in range(GATE_DIRECTIONS)
        )
        return mirrored.but(x=mirrored.y, y=mirrored.x, gate=gate)
    travels = {}
    for other in sorted(entries, key=len, reverse=True):  # so that a pin's own entry wins
        others = other.split(",")
        saved = is_pins(other) and set(others) & set(pins) and entry(entries, other)
        if saved:
            travels.update(dict(zip(others, saved.travels())))
    if all(pin in travels for pin in pins):
        return Calibration(travels[pins[0]], travels[pins[1]] if len(pins) == 2 else None)
    return None
