"""Getting to know each wire at start: whether it is sound, and how it sags when it is."""

from .._viper import const
from ..faults import HIGH, OF_Y, OPEN_SUPPLY, OPEN_WIPER, describe
from ..inputs import hardware
from ..inputs.channel import Channel
from ..inputs.wire import LEAST_SAG, LONGEST_PULL_US, Wire
from ..rules import at_rail
from .rest import pause_ms

_TOP = const(65535)
_STIFF_PULL_US = const(1024)  # even 1 µF has moved by then
_LONG_PULL_US = const(4096)
_NEAR_END = const(4096)  # here a wiper's resistance says nothing of its track's
_CHARGING_MS = const(30)
_STEADY = const(100)  # in a ms
_HAND = const(250)  # the least move that spoils a measurement

# What a pull does in time.
_NOTHING = const(0)
_SETTLES = const(1)
_TOO_SLOW = const(2)


def _open(channel: Channel) -> "Wire | None":
    pad = hardware.pad(channel.adc_pin) if channel.adc_pin else 0
    if not pad:
        return None
    careful_reads = min(max(4 * channel.oversample, 16), 64)
    quick, careful = (Channel(channel.source, reads, 0).reader for reads in (1, careful_reads))
    wire = Wire(pad, quick, careful)
    for _ in range(_CHARGING_MS):  # a capacitor may not have reached its level yet
        wire.aim()
        pause_ms(1)
        if abs(wire.moved(wire.read())) < _STEADY:
            break
    steps = sorted(abs(wire.read() - wire.read()) for _ in range(9))
    wire.noise = 3 * steps[5] // 2
    return wire


def _pull_and_undo(wire: Wire, pull_us: int) -> int:
    """Return how far it moves. A capacitor could take long to recover, so it is pulled back."""
    level = wire.level = wire.read()
    moved = wire.pull(_TOP, pull_us, _TOP)
    if wire.moved(wire.read()) > wire.blur():
        wire.level, wire.is_up = wire.read(), not wire.is_up
        wire.pull(abs(wire.level - level), pull_us, _TOP)
        wire.level, wire.is_up = level, not wire.is_up
        pause_ms(pull_us // 1000 + 1)
    return moved


def _median_move(wire: Wire) -> int:
    count = 3 if wire.has_capacitor else 15
    return sorted(_pull_and_undo(wire, wire.pull_us) for _ in range(count))[count // 2]


def _time_the_pull(wire: Wire) -> int:
    """Double a pull's time until it settles, and give the wire that time. Return what it did."""
    wire.comes_back(0, 1)  # one reading with no pull, to time it
    pull_us = look_us = wire.spent_us()
    before = 0
    while True:
        moved = _pull_and_undo(wire, pull_us - look_us // 2)
        is_seen, is_clear = moved > wire.blur() + 16, moved > 3 * (wire.blur() + 16)
        wire.has_capacitor = pull_us > 2 * look_us
        if (pull_us >= _STIFF_PULL_US and not is_seen) or (
            pull_us >= LONGEST_PULL_US and not is_clear
        ):
            wire.has_capacitor = False
            return _NOTHING
        # The second half of a pull adds under a seventh after 3.6 time constants.
        has_settled = is_clear and 7 * (moved - before) < moved
        # It adds 70% after 0.7 of one, and 40% after 1.8.
        if pull_us >= _LONG_PULL_US and 10 * (moved - wire.blur()) > 17 * before:
            return _TOO_SLOW
        if pull_us >= LONGEST_PULL_US and 10 * (moved - wire.noise) > 14 * before:
            return _TOO_SLOW
        if has_settled or pull_us >= LONGEST_PULL_US:
            wire.pull_us = pull_us
            return _SETTLES
        pull_us, before = min(2 * pull_us, LONGEST_PULL_US), moved


def _learn(wire: Wire) -> None:
    """Teach it how far a sound source sags. At an end, `first_move` has all that can be told."""
    level = wire.aim()
    response = _time_the_pull(wire)
    if response != _TOO_SLOW and not _NEAR_END < level < _TOP - _NEAR_END:
        wire.first_move = wire.share(_median_move(wire)) if response == _SETTLES else 0
        wire.most_sag = [min(2 * (wire.first_move + LEAST_SAG), _TOP)] * 2  # one pull is stronger
        return
    for wire.is_up in (False, True):
        if response == _TOO_SLOW:
            wire.give_up()
            continue
        moved = _median_move(wire) if response == _SETTLES else 3 * wire.blur()  # at the most
        if abs(wire.level - level) < 2 * wire.blur() + _HAND:
            wire.learn(moved + (wire.noise if wire.has_capacitor else wire.noise // 2))
    wire.has_sagged &= response == _SETTLES


def _is_open(wire: Wire) -> bool:
    wire.nudge(False)
    while wire.residue:
        pause_ms(1)
        wire.track_residue(wire.read(), 1000)
    return wire.is_open


def survey(channels: "list[Channel]", centered: bool) -> "tuple[list[Wire], list[int]]":
    """Return each channel's wire, or none if any cannot be asked, and the faults that they have.

    There is no rest to compare with yet. So a supply is open if the control has a centre, and yet
    every axis is soft at the same rail.
    """
    wires = [wire for wire in map(_open, channels) if wire]
    if len(wires) < len(channels):
        return [], []
    faults = []
    for axis, wire in enumerate(wires):
        if _is_open(wire):
            faults.append(OPEN_WIPER + OF_Y * axis)
        else:
            _learn(wire)
    is_soft = all(
        at_rail(each.level) and each.first_move > LEAST_SAG + each.blur() for each in wires
    )
    if centered and is_soft and wires[0].is_up == wires[-1].is_up:
        faults.append(OPEN_SUPPLY + (0 if wires[0].is_up else HIGH))
    return wires, faults


def messages(channels: "list[Channel]", faults: "list[int]") -> "list[str]":
    labels = [channel.label(axis) for axis, channel in enumerate(channels)]
    return [describe(fault, labels) for fault in faults]
