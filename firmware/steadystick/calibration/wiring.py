"""Asking the wires of sources that no control is sampling."""

from typing import Any

from ..inputs.channel import Channel, are_pullable, labels_of, open_channels
from ..safety.faults import describe
from ..safety.wires import WireCheck


def _fault(channels: list[Channel]) -> str | None:
    fault = are_pullable(channels) and WireCheck(channels).look()
    return describe(fault, labels_of(channels)) if fault else None


def wire_fault(*sources: Any) -> str | None:
    """Return what is wrong with the wires of one source or two, if a test can tell."""
    return _fault(open_channels(sources, 4, 0))


def check_wires(channels: list[Channel]) -> None:
    fault = _fault(channels)
    if fault:
        raise ValueError(fault)
