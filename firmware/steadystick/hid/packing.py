"""Filling a report from the controls, with nothing allocated."""

from typing import Any

from .._numbers import FULL
from .._viper import micropython, object, ptr8, ptr32, uint
from .._words import WRAP
from ..inputs.switch import EDGES, IS_SAMPLED
from ..sample.frame import NEEDS_CONTROL, OUTPUT

# Linux smooths any change of under 510, and ignores one of under 127, so a slow return would stop
# short of rest. Keeping this gap beside the rest and each end makes the last step a whole one.
_GAP = 512


def chain_values(values: list[tuple[Any, int]]) -> object:
    """Chain them for `pack_values`. Each is a control, and its axis's first bit in the output."""
    chain: object = None
    for place, (control, first_bit) in enumerate(values):
        chain = (control, control._frame_at, first_bit, 2 * place, chain)
    return chain


def chain_switches(switches: list[tuple[int, Any]]) -> object:
    """Chain them for `pack_switches`. Each is a bit of the report, and a control with a button."""
    chain: object = None
    for bit, control in switches:
        if not control._switch:
            raise ValueError(
                "a Stick or an Axis in buttons needs its own button=, and one has none"
            )
        chain = (control, control._switch.state_at, bit, chain)
    return chain


@micropython.viper
def pack_values(report: ptr8, chain: object) -> object:
    while chain:
        control, frame_at, first_bit, first_byte, chain = chain
        frame = ptr32(uint(frame_at))
        if frame[NEEDS_CONTROL]:
            control._before_read()
        value = ((frame[OUTPUT] >> int(first_bit) & 0xFFFF) ^ 0x8000) - 0x8000
        size = value if value > 0 else 0 - value
        if size < _GAP:
            size = _GAP if size > _GAP >> 1 else 0
        elif size > FULL - _GAP:
            size = FULL if size > FULL - (_GAP >> 1) else FULL - _GAP
        value = size if value > 0 else 0 - size
        place = int(first_byte)
        report[place] = value & 0xFF
        report[place + 1] = value >> 8 & 0xFF


@micropython.viper
def pack_switches(report: ptr8, told: ptr32, chain: object, is_afresh: bool) -> object:
    """Tell of one press or release a report, so that no click is too short to be seen.

    `told` has the count of each switch's edges that the host has been told of.
    """
    number = 0
    while chain:
        control, switch_at, bit_number, chain = chain
        switch = ptr32(uint(switch_at))
        if not switch[IS_SAMPLED]:  # an error may have stopped it
            control._before_read()
        edges = switch[EDGES]
        if is_afresh:
            told[number] = edges
        elif edges != told[number]:
            told[number] = (told[number] + 1) & WRAP
        bit = int(bit_number)
        mask = 1 << (bit & 7)
        byte = report[bit >> 3] | mask
        report[bit >> 3] = byte if told[number] & switch[IS_SAMPLED] else byte ^ mask
        number += 1
