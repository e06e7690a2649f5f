"""A first look at a control: where each axis is, and how noisy.

Only a centre that nobody has calibrated is worth waiting for. Medians keep spikes and bursts out.
"""

import os
import time
from typing import Any

from .filters.tracker import READING
from .inputs.channel import Channel, are_on_pins, reader
from .inputs.hardware import clock, has_clock
from .messages import WAS_FAR_OUT, WAS_MOVING
from .samplers.trial import SPARE_US
from .stages.frame import FAULT
from .support.numbers import message
from .support.rules import (
    FARTHEST_REST,
    MIDDLE,
    NOISIEST,
    RAIL,
    SAVED_PATH,
    TOP,
    USUAL_NOISE,
    is_still,
)
from .support.types import Options, Say, Step, Travel
from .support.viper import ptr32
from .support.words import WRAP, records

_WATCH_MS = 100  # whole cycles of mains hum, at a reading each ms
_QUICK_READINGS = 16
_FEWEST_READINGS = 4
_FAR = 12000  # further out, a thumb or a 5 V supply is the likelier cause
_FARTHEST_ON_5_V = 21000
_OWN_WORK_US = 150  # in a sample, apart from reading
_SLOW_READ_US = 1000
_KNOB_NOISE = 400  # a knob is often left at an end, where noise cannot be measured


def _read_us(channels: list[Channel]) -> int:
    """Return the usual time of one read of each. The first may find a reading waiting."""
    convert, run, _kept = reader([Channel(channel.source, 1, 0) for channel in channels])
    frame, ticks_us, times = records(len(channels), READING + 1)[0], clock(), []
    for _ in range(3):
        began = ticks_us()
        convert(frame, run)
        times.append((ticks_us() - began) & WRAP)
    return sorted(times)[1]


def fit_to_sources(channels: list[Channel], settings: Options, given: Options) -> bool:
    """Lower any `oversample` or rate that was not given, to fit. Tell whether reads are slow."""
    is_on_a_mux = any(channel.mux for channel in channels)
    if not has_clock() or (are_on_pins(channels) and not is_on_a_mux):
        return False
    read_us = _read_us(channels) + 1
    if "oversample" not in given:
        reads = (SPARE_US // settings["rate_hz"] - _OWN_WORK_US) // read_us - settings[
            "settle_reads"
        ]
        settings["oversample"] = min(max(reads, 1), settings["oversample"])
        for channel in channels:
            channel.oversample = settings["oversample"]
    if "rate_hz" not in given:
        sample_us = read_us * (settings["oversample"] + settings["settle_reads"]) + _OWN_WORK_US
        settings["rate_hz"] = min(max(SPARE_US // sample_us, 1), settings["rate_hz"])
    return read_us > _SLOW_READ_US


def _watch(axes: list[ptr32], read: Step, count: int, apart_us: int) -> list[list[int]]:
    """Return each axis's readings. A slow source gives fewer, and takes no longer."""
    columns: Any = [[], []][: len(axes)]
    ticks_us = clock()
    began = ticks_us()
    for taken in range(count):
        spent_us = (ticks_us() - began) & WRAP
        if taken >= _FEWEST_READINGS and spent_us > 1000 * _WATCH_MS:
            break
        getattr(time, "sleep_us", int)(max(taken * apart_us - spent_us, 0))
        read[0](axes[0], read[1])
        for column, axis in zip(columns, axes):
            column.append(axis[READING])
    return columns


def _measure(readings: list[int]) -> tuple[int, int, bool]:
    """Return their middle, their RMS noise, and whether they kept still."""
    count = len(readings)
    middle = sorted(readings)[count // 6 : count - count // 6]  # which spans ±1σ
    noise = (middle[-1] - middle[0]) // 2
    half = count // 2
    moved = sorted(readings[:half])[half // 2] - sorted(readings[-half:])[half // 2]
    return sum(middle) // len(middle), noise, noise <= NOISIEST and is_still(moved, noise // 2)


def first_look(
    channels: list[Channel], axes: list[ptr32], read: Step, settings: Options, warn: Say
) -> tuple[list[Travel], list[int], int]:
    """Return the travels that it has if uncalibrated, where each axis is, and their noise."""
    try:
        if not settings["calibration"] and os.stat(SAVED_PATH):
            from .calibration.saved import find

            settings["calibration"] = find(channels, settings["name"], warn)
    except OSError:  # none is saved
        pass
    is_broken = axes[0][FAULT]
    needs_center = settings["centered"] and not settings["calibration"] and not is_broken
    # A control that tracks its centre can put a wrong one right, so it believes an unlikely one.
    is_bold = settings["track_center"] and not settings["failsafe"]
    travels, places, noises = [], [], []
    count, apart_us = (_WATCH_MS, 1000) if needs_center else (_QUICK_READINGS, 0)
    for name, readings in zip("xy", _watch(axes, read, count, apart_us)):
        place, noise, kept_still = _measure(readings)
        readings.clear()  # or a stale pointer to them could keep their memory
        off = abs(place - MIDDLE)
        if kept_still and off < MIDDLE - RAIL and not is_broken:  # a rail clips the noise
            noises.append(noise)
        if needs_center and not kept_still:
            warn(message(WAS_MOVING, name))
        elif needs_center and off > _FAR:
            warn(message(WAS_FAR_OUT, name, place))
        is_rest = kept_still and off <= (_FARTHEST_ON_5_V if is_bold else FARTHEST_REST)
        travels.append((0, place if needs_center and is_rest else MIDDLE, TOP))
        places.append(place)
    unmeasured = _KNOB_NOISE if settings["is_knob"] else USUAL_NOISE
    return travels, places, max(noises or [unmeasured])
