"""Asking the wires of sources that no control is sampling."""

from typing import Any

from .._words import records
from ..faults import describe
from ..inputs.channel import Channel, are_on_pins, open_channels, reader
from ..sample.frame import FAULT, FRAME_WORDS, Y
from ..wires import open_wires

_MOST_MS = 1000  # which only a pin in doubt takes


def _fault(channels: list[Channel]) -> str | None:
    axes = records(len(channels), Y, FRAME_WORDS - len(channels) * Y)
    if are_on_pins(channels):
        open_wires(channels, axes, reader(channels), _MOST_MS)
    fault = axes[0][FAULT]
    return describe(fault, (channels[0].label(0), channels[-1].label(1))) if fault else None


def wire_fault(*sources: Any) -> str | None:
    """Return what is wrong with the wires of one source or two, if a test can tell."""
    return _fault(open_channels(sources, 4, 0))


def check_wires(channels: list[Channel]) -> None:
    fault = _fault(channels)
    if fault:
        raise ValueError(fault)
