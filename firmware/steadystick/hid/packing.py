"""Filling a report from the controls, with nothing allocated."""

from typing import Any

from ..inputs.switch import EDGES, IS_SAMPLED
from ..stages.frame import OUTPUT
from ..support.numbers import FULL
from ..support.viper import address, micropython, object, ptr8, ptr32, uint
from ..support.words import WRAP

# Linux smooths any change of under 510, and ignores one of under 127, so a slow return would stop
# short of rest. Keeping this gap beside the rest and each end makes the last step a whole one.
_GAP = 512
_Y_FIRST_BIT = 16  # in the output
_MOST_WAITING = 6  # edges, so that a slow loop does not fall ever further behind


def chain_values(values: list[tuple[int, Any, int]]) -> object:
    """Link the values into nested tuples, which `pack_values` walks without allocating.

    Each is its first byte in the report, a control, and its axis's first bit in the output.
    """
    chain: object = None
    for first_byte, control, first_bit in values:
        chain = (control._job, address(control._frame), first_bit, first_byte, chain)
    return chain


def chain_switches(switches: list[tuple[int, Any, int]]) -> object:
    """Link the switches into nested tuples, which `pack_switches` walks without allocating.

    Each is its first bit in the report, a control with a button, and its value while pressed.
    """
    chain: object = None
    for bit, control, value in switches:
        if not control._switch:
            raise ValueError(
                "a Stick or an Axis in buttons needs its own button=, and one has none"
            )
        chain = (control._job, address(control._switch.state), bit // 8, value << bit % 8, chain)
    return chain


@micropython.viper
def pack_values(report: ptr8, chain: object) -> object:
    """Write each axis as 16 bits, low byte first, keeping `_GAP` clear beside rest and each end."""
    while chain:
        job, frame_at, first_bit, first_byte, chain = chain
        frame = ptr32(uint(frame_at))
        job.before_read()
        value = ((frame[OUTPUT] >> int(first_bit) & 0xFFFF) ^ 0x8000) - 0x8000
        if int(first_bit) == _Y_FIRST_BIT:  # a stick's y rises upward, and HID's downward
            value = 0 - value
        size = abs(value)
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
    """Give each switch at most one edge in a report, so that no click is too short to be seen.

    `told` has the count of each switch's edges that the host has been told of.
    """
    number = 0
    while chain:
        job, switch_at, first_byte, bits, chain = chain
        switch = ptr32(uint(switch_at))
        if not switch[IS_SAMPLED]:  # an error may have stopped it
            job.before_read()
        edges = switch[EDGES]
        waiting = 0 if is_afresh else (edges - told[number]) & WRAP
        if waiting > _MOST_WAITING:  # drop the oldest whole clicks
            waiting = _MOST_WAITING - (waiting & 1)
        told[number] = (edges - waiting + 1) & WRAP if waiting else edges
        # An odd count of edges means down. A switch that is not being sampled reads as up.
        is_down = told[number] & switch[IS_SAMPLED]
        place = int(first_byte)
        mask = int(bits)
        while mask:  # a Button that is a trigger has two bytes
            byte = report[place] | (mask & 0xFF)
            report[place] = byte if is_down else byte ^ (mask & 0xFF)
            mask >>= 8
            place += 1
        number += 1
