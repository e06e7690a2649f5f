"""A first look at a control's sources: how quick they are, where each axis is, and how noisy.

Only a centre that nobody has calibrated is worth waiting for. Medians keep spikes and bursts out.
A board forgets this file once a control is made.
"""

import os
import time
from typing import Any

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
from .inputs.hardware import clock, has_clock
from .samplers.job import SPARE_US
from .settings import Rig, Settings
from .support.memory import forget
from .support.numbers import USUAL_OVERSAMPLE, USUAL_RATE_HZ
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
from .support.steps import Step, records
from .support.types import Say, Source
from .support.words import WRAP

_WATCH_MS = 100  # whole cycles of mains hum, at a reading each ms
_QUICK_READINGS = 16
_FEWEST_READINGS = 4
_FAR = 12000  # further out, a thumb or a 5 V supply is the likelier cause
_FARTHEST_ON_5_V = 21000
_OWN_WORK_US = 150  # in a sample, apart from reading
_SLOW_READ_US = 1000
_KNOB_NOISE = 400  # a knob is often left at an end, where noise cannot be measured
_SOFTNESS_READS = 4


class FirstLook:
    """Opens the sources. `rig` is what lasts, and the rest is for making the first steps."""

    def __init__(
        self, sources: tuple[Source, ...], settings: Settings, is_knob: bool, warn: Say
    ) -> None:
        channels = open_channels(sources)
        self.keys = [channel.key or channel.adc for channel in channels]
        self.is_on_pins = are_on_pins(channels)
        self.rig = rig = Rig()
        rig.sources, rig.labels, rig.is_knob = sources, labels_of(channels), is_knob
        _fit(rig, channels, settings)
        self.reader = reader(channels, rig.oversample, settings.settle_reads)
        self.wires = wire_check(channels) if settings.check_wires else None
        self.probes = probes(channels, _SOFTNESS_READS) if self.wires and settings.failsafe else []
        settings.calibration = settings.calibration or _saved(channels, settings.name, warn)
        self.places: list[int] = []
        self.noise = self._watch(settings, warn)

    def _watch(self, settings: Settings, warn: Say) -> int:
        """Find each axis's place, guess its travel, and return their noise."""
        is_broken = self.wires and self.wires.look()
        needs_center = settings.centered and not settings.calibration and not is_broken
        # One that tracks its centre can put a wrong one right, so it believes an unlikely one.
        is_bold = settings.track_center and not settings.failsafe
        count, apart_us = (_WATCH_MS, 1000) if needs_center else (_QUICK_READINGS, 0)
        columns = _readings(self.reader, len(self.keys), count, apart_us)
        self.rig.guess, noises = [], []
        for name, readings in zip("xy", columns):
            place, noise, kept_still = _measure(readings)
            readings.clear()  # or a stale pointer to them could keep their memory
            off = abs(place - MIDDLE)
            if kept_still and off < MIDDLE - RAIL and not is_broken:  # a rail clips the noise
                noises.append(noise)
            if needs_center and not kept_still:
                warn(
                    f"{name} was moving at start, or its pin is floating, so its centre is a guess"
                )
            elif needs_center and off > _FAR:
                warn(
                    f"{name} read {place} at start, far from the middle: if it was not held there, "
                    "check that it runs on 3V3, or calibrate (an axis with no spring, such as a "
                    "throttle or a knob, needs Axis(centered=False))"
                )
            is_rest = kept_still and off <= (_FARTHEST_ON_5_V if is_bold else FARTHEST_REST)
            self.rig.guess.append((0, place if needs_center and is_rest else MIDDLE, TOP))
            self.places.append(place)
        return max(noises or [_KNOB_NOISE if self.rig.is_knob else USUAL_NOISE])


def _fit(rig: Rig, channels: list[Channel], settings: Settings) -> None:
    """Choose any `oversample` or rate that was not given, so that a timer has time for it."""
    is_plain = are_on_pins(channels) and not any(channel.mux for channel in channels)
    read_us = 1 if is_plain or not has_clock() else _read_us(channels) + 1
    rig.is_slow = read_us > _SLOW_READ_US
    spare_us = SPARE_US // (settings.rate_hz or USUAL_RATE_HZ) - _OWN_WORK_US
    most_reads = USUAL_OVERSAMPLE if read_us == 1 else spare_us // read_us - settings.settle_reads
    rig.oversample = settings.oversample or min(max(most_reads, 1), USUAL_OVERSAMPLE)
    sample_us = read_us * (rig.oversample + settings.settle_reads) + _OWN_WORK_US
    rig.rate_hz = settings.rate_hz or min(max(SPARE_US // sample_us, 1), USUAL_RATE_HZ)


def _read_us(channels: list[Channel]) -> int:
    """Return the usual time of one read of each. The first may find a reading waiting."""
    read, frame = reader(channels, 1), records(len(channels), READING + 1)[0]
    ticks_us, times = clock(), []
    for _ in range(3):
        began = ticks_us()
        read.function(frame, read.argument)
        times.append((ticks_us() - began) & WRAP)
    return sorted(times)[1]


def _saved(channels: list[Channel], name: str | None, warn: Say) -> Any:
    try:
        os.stat(SAVED_PATH)
    except OSError:  # none is saved
        return None
    from .calibration.saved import find

    forget(find)
    return find([channel.key for channel in channels], name, warn)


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
        if has_clock() and taken * apart_us > spent_us:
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
