"""Asking the wires of sources that no control is sampling."""

from typing import Any

from ..inputs.channel import Channel, labels_of, open_channels, wire_check
from ..safety.faults import describe


def _fault(channels: list[Channel]) -> str | None:
    wires = wire_check(channels)
    fault = wires.look() if wires else 0
    return describe(fault, labels_of(channels)) if fault else None


def wire_fault(*sources: Any) -> str | None:
    """Return what is wrong with the wires of one source or two, if a test can tell."""
    return _fault(open_channels(sources))


def check_wires(channels: list[Channel]) -> None:
    fault = _fault(channels)
    if fault:
        raise ValueError(fault)
