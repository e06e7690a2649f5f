"""Filling a report from the controls, with nothing allocated."""

from .._viper import const, micropython, object, ptr8, ptr32, uint

# The frame's words, as stages/core.py has them.
_OUTPUT = const(38)
_NEEDS_CONTROL = const(43)
_FULL = const(32767)

# Linux smooths any change of under 510, and ignores one of under 127, so a slow return would stop
# short of rest. Keeping this gap beside the rest and each end makes the last step a whole one.
_GAP = const(512)
_WRAP = const(0x3FFFFFFF)


@micropython.viper
def pack_values(report: ptr8, link: object) -> object:
    """Each link has a control, its frame, its axis's first bit in the output, and a byte."""
    while link:
        control, frame_at, first_bit, first_byte, link = link
        frame = ptr32(uint(frame_at))
        if frame[_NEEDS_CONTROL]:
            control._before_output()
        value = ((frame[_OUTPUT] >> int(first_bit) & 0xFFFF) ^ 0x8000) - 0x8000
        size = value if value > 0 else 0 - value
        if size < _GAP:
            size = _GAP if size > _GAP >> 1 else 0
        elif size > _FULL - _GAP:
            size = _FULL if size > _FULL - (_GAP >> 1) else _FULL - _GAP
        value = size if value > 0 else 0 - size
        place = int(first_byte)
        report[place] = value & 0xFF
        report[place + 1] = value >> 8 & 0xFF


@micropython.viper
def pack_switches(report: ptr8, told: ptr32, link: object, is_afresh: bool) -> object:
    """Tell of one press or release a report, so that no click is too short to be seen.

    Each link has a switch's `edges` and its bit. `told` has the edges that the host knows of.
    """
    number = 0
    while link:
        count_edges, bit_number, link = link
        edges = int(count_edges())
        if is_afresh:
            told[number] = edges
        elif edges != told[number]:
            told[number] = (told[number] + 1) & _WRAP
        bit = int(bit_number)
        mask = 1 << (bit & 7)
        byte = report[bit >> 3] | mask
        report[bit >> 3] = byte if told[number] & 1 else byte ^ mask
        number += 1
