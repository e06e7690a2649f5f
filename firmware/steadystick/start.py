"""A first look at a control's sources: how quick they are, where each axis is, and how noisy.

Only a centre that nobody has calibrated is worth waiting for. Medians keep spikes and bursts out.
A board forgets this file once a control is made.
"""

import os
import time
from typing import Any

from .assembly.options import check
from .filters.tracker import READING
from .inputs.channel import (
    Channel,
    are_on_pins,
    labels_of,
    open_channels,
    probes,
    reader,
    wire_check,
)
from .inputs.hardware import SAVED_PATH, clock, has_clock
from .inputs.pins import open_switch, pin_number
from .samplers.job import SPARE_US
from .settings import Rig, Settings
from .support.numbers import USUAL_OVERSAMPLE, USUAL_RATE_HZ
from .support.rules import (
    FARTHEST_REST,
    MIDDLE,
    NOISIEST,
    RAIL,
    TOP,
    USUAL_NOISE,
    is_still,
)
from .support.steps import Step, records
from .support.types import Say, Source
from .support.words import WRAP

_WATCH_MS = 100  # whole cycles of mains hum
_WATCH_READINGS = _WATCH_MS  # one each ms
_QUICK_READINGS = 16
_FEWEST_READINGS = 4
_FAR = 12000  # further out, a thumb or a 5 V supply is the likelier cause
_FARTHEST_ON_5_V = 21000
_OWN_WORK_US = 150  # in a sample, apart from reading
_SLOW_READ_US = 1000
_KNOB_NOISE = 400  # a knob is often left at an end, where noise cannot be measured
_SOFTNESS_READS = 4


def first_look(sources: tuple[Source, ...], settings: Settings, is_knob: bool, warn: Say) -> Rig:
    """Check the settings, add any calibration that is saved, and open the sources."""
    check(settings, len(sources))
    channels = open_channels(sources)
    rig = Rig()
    if settings.button is not None:
        rig.button = _open_button(settings.button, channels)
    rig.sources, rig.is_knob, rig.labels = sources, is_knob, labels_of(channels, settings.name)
    rig.keys = [channel.key or channel.adc for channel in channels]
    rig.is_on_pins = are_on_pins(channels)
    _fit(rig, channels, settings)
    rig.reader = reader(channels, rig.oversample, settings.settle_reads)
    rig.wires = wire_check(channels) if settings.check_wires else None
    if rig.wires and settings.failsafe:
        rig.probes = probes(channels, _SOFTNESS_READS)
    settings.calibration = settings.calibration or _saved(channels, settings.name, is_knob, warn)
    _watch(rig, settings, warn)
    return rig


def _open_button(button: object, channels: list[Channel]) -> object:
    pin = pin_number(button)
    for channel in channels:
        select_pins = channel.mux.select_mask if channel.mux else 0
        if pin is not None and (pin == channel.adc_pin or (pin >= 0 and select_pins >> pin & 1)):
            owner = "the Mux" if channel.mux else "an axis"
            raise ValueError(f"button needs a pin of its own, and {owner} has GP{pin}")
    return open_switch(button)


def _watch(rig: Rig, settings: Settings, warn: Say) -> None:
    """Find each axis's place, guess its travel, and measure their noise."""
    is_broken = rig.wires and rig.wires.look()
    needs_center = settings.centered and not settings.calibration and not is_broken
    # One that tracks its centre can put a wrong one right, so it believes an unlikely one.
    is_bold = settings.track_center and not settings.failsafe
    count, apart_us = (_WATCH_READINGS, 1000) if needs_center else (_QUICK_READINGS, 0)
    columns = _readings(rig.reader, len(rig.keys), count, apart_us)
    rig.guess, rig.places, noises = [], [], []
    for name, readings in zip(rig.labels, columns):
        place, noise, kept_still = _measure(readings)
        readings.clear()  # or a stale pointer to them could keep their memory
        off = abs(place - MIDDLE)
        if kept_still and off < MIDDLE - RAIL and not is_broken:  # a rail clips the noise
            noises.append(noise)
        if needs_center and not kept_still:
            warn(f"{name} was moving at start, or its pin is floating, so its centre is a guess")
        elif needs_center and off > _FAR:
            warn(
                f"{name} read {place} at start, far from the middle: if it was not held there, "
                "check that it runs on 3V3, or calibrate (an axis with no spring, such as a "
                "throttle or a knob, needs Axis(centered=False))"
            )
        is_rest = kept_still and off <= (_FARTHEST_ON_5_V if is_bold else FARTHEST_REST)
        rig.guess.append((0, place if needs_center and is_rest else MIDDLE, TOP))
        rig.places.append(place)
    rig.noise = max(noises or [_KNOB_NOISE if rig.is_knob else USUAL_NOISE])


def _fit(rig: Rig, channels: list[Channel], settings: Settings) -> None:
    """Choose any `oversample` or rate that was not given, so that a timer has time for it."""
    is_plain = are_on_pins(channels) and not any(channel.mux for channel in channels)
    read_us = _read_us(channels) if has_clock() and not is_plain else 0  # plain pins are quick
    rig.is_slow = read_us > _SLOW_READ_US
    spare_us = SPARE_US // (settings.rate_hz or USUAL_RATE_HZ) - _OWN_WORK_US
    most_reads = spare_us // read_us - settings.settle_reads if read_us else USUAL_OVERSAMPLE
    rig.oversample = settings.oversample or min(max(most_reads, 1), USUAL_OVERSAMPLE)
    sample_us = read_us * (rig.oversample + settings.settle_reads) + _OWN_WORK_US
    rig.rate_hz = settings.rate_hz or min(max(SPARE_US // sample_us, 1), USUAL_RATE_HZ)


def _read_us(channels: list[Channel]) -> int:
    """Return the usual time of one read of each.

    The first read may find a reading waiting, and the second may find one nearly due.
    """
    read, frame = reader(channels, 1), records(len(channels), READING + 1)[0]
    ticks_us, times = clock(), []
    for _ in range(4):
        began = ticks_us()
        read.function(frame, read.argument)
        times.append((ticks_us() - began) & WRAP)
    return min(times[2:])  # since an interrupt may have lengthened one


def _saved(channels: list[Channel], name: str | None, is_knob: bool, warn: Say) -> Any:
    try:
        os.stat(SAVED_PATH)
    except OSError:  # none is saved
        return None
    from .calibration.finding import find

    return find([channel.key for channel in channels], name, is_knob, warn)


def _readings(read: Step, axes: int, count: int, apart_us: int) -> list[list[int]]:
    """Return each axis's readings. A slow source gives fewer, and takes no longer."""
    frame = records(axes, READING + 1)
    columns: list[list[int]] = [[] for _ in frame]
    ticks_us = clock()
    began = ticks_us()
    for taken in range(count):
        spent_us = (ticks_us() - began) & WRAP
        if taken >= _FEWEST_READINGS and spent_us > 1000 * _WATCH_MS:
            break
        if hasattr(time, "sleep_us") and taken * apart_us > spent_us:
            time.sleep_us(taken * apart_us - spent_us)
        read.function(frame[0], read.argument)
        for column, axis in zip(columns, frame):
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
