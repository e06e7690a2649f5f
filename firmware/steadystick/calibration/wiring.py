"""Getting to know each wire at start: whether it is sound, and how it sags when it is."""

from .._viper import const
from ..faults import CUT, HIGH, LOOSE, OF_Y, describe
from ..inputs import hardware
from ..inputs.channel import Channel
from ..inputs.wire import Wire
from ..rules import RAIL, at_rail
from .rest import pause_ms

_TOP = const(65535)
_MIDDLE = const(32768)
_STIFF_PULL_US = const(1024)  # even 1 µF has moved by then
_LONG_PULL_US = const(4096)
_LONGEST_PULL_US = const(8192)
_NEAR_END = const(4096)  # here a wiper's resistance says nothing of its track's
_SOFT = const(1000)  # the least sag that is evidence


def _open(channel: Channel) -> "Wire | None":
    pad = hardware.pad(channel.adc_pin) if channel.adc_pin else 0
    if not pad:
        return None
    careful_reads = min(max(4 * channel.oversample, 16), 64)
    quick, careful = (Channel(channel.source, reads, 0).reader for reads in (1, careful_reads))
    wire = Wire(pad, quick, careful)
    # A careful reading has half of a sample's noise.
    steps = sorted(abs(wire.look() - wire.look()) for _ in range(9))
    wire.noise = 3 * steps[5] // 2
    return wire


def _pull_and_undo(wire: Wire, is_up: bool, pull_us: int) -> int:
    """Return how far it moves. A capacitor could take long to recover, so it is pulled back."""
    level, wire.is_up = wire.look(), is_up
    moved = wire.pull(_TOP, pull_us, _TOP)
    left = (wire.look() - level) * (1 if is_up else -1)
    if left > 2 * wire.noise + 16:
        wire.is_up = not is_up
        wire.pull(left, pull_us, _TOP)
        pause_ms(pull_us // 1000 + 1)
    wire.level, wire.is_up = level, is_up
    return moved


def _median_move(wire: Wire, is_up: bool, pull_us: int) -> int:
    count = 15 if not wire.has_capacitor else 3
    return sorted(_pull_and_undo(wire, is_up, pull_us) for _ in range(count))[count // 2]


def _settling_us(wire: Wire, is_up: bool) -> "int | None":
    """Return how long a pull takes to settle: 0 if it does nothing, or None if it is too slow."""
    wire.comes_back(0, 1)  # one reading with no pull, to time it
    pull_us = look_us = wire.spent_us()
    before, clear = 0, 4 * wire.noise + 64
    while pull_us < _LONGEST_PULL_US:
        moved = _pull_and_undo(wire, is_up, pull_us - look_us // 2)
        wire.has_capacitor = pull_us > 2 * look_us
        if moved > 3 * clear // 2 and 7 * (moved - before) < moved:
            return pull_us
        if pull_us >= _STIFF_PULL_US and moved < clear // 2:
            wire.has_capacitor = False
            return 0
        if pull_us >= _LONG_PULL_US and 10 * moved > 17 * before:
            return None
        pull_us, before = 2 * pull_us, moved
    return _LONGEST_PULL_US


def _learn(wire: Wire) -> int:
    """Teach it what a sound source does. Return its sag, if it is too near an end for that."""
    level = wire.look()
    is_up = level < _MIDDLE
    pull_us = _settling_us(wire, is_up)
    if pull_us is None:  # nothing that is quick enough would tell
        wire.learned_at = [_MIDDLE, _MIDDLE]
        return 0
    if not _NEAR_END < level < _TOP - _NEAR_END:
        sag = wire.share(_median_move(wire, is_up, wire.pull_us[is_up])) if pull_us else 0
        wire.most_sag = [min(2 * sag + 2 * _SOFT, _TOP)] * 2  # one pull may be the stronger
        return sag
    if pull_us:
        wire.pull_us = [pull_us, pull_us]
    for is_up in (False, True):
        wire.is_up = is_up
        moved = _median_move(wire, is_up, pull_us) if pull_us else 0
        if abs(wire.level - level) < 4 * wire.noise + RAIL // 4:  # or else a hand is moving it
            wire.learn(moved + wire.noise * (2 if wire.has_capacitor else 1) // 2)
    return 0


def _is_loose(wire: Wire) -> bool:
    wire.nudge(False)
    while wire.offset:
        level = wire.level
        pause_ms(1)
        reading, wire.level = wire.look(), level
        wire.follow(reading, 1000)
    return wire.is_loose


def survey(channels: "list[Channel]", centered: bool) -> "tuple[list[Wire], list[int]]":
    """Return each channel's wire, or none if any cannot be asked, and the faults that they have.

    There is no rest to compare with yet. So it is cut if it has a centre, and yet every axis is
    soft at the same rail.
    """
    wires = [wire for wire in map(_open, channels) if wire]
    if len(wires) < len(channels):
        return [], []
    faults = [LOOSE + OF_Y * axis for axis, wire in enumerate(wires) if _is_loose(wire)]
    sags = [0 if wire.is_loose else _learn(wire) for wire in wires]
    rails = {at_rail(wire.level) and (1 if wire.level > _MIDDLE else -1) for wire in wires}
    if centered and rails in ({1}, {-1}) and min(sags) > _SOFT + 2 * wires[0].noise:
        faults.append(CUT + HIGH * (rails == {1}))
    return wires, faults


def messages(channels: "list[Channel]", faults: "list[int]") -> "list[str]":
    labels = [channel.label(axis) for axis, channel in enumerate(channels)]
    return [describe(fault, labels) for fault in faults]
