"""What one axis of a recording shows: its noise, bursts, hum, tremor, drift, clipping and ends."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from steadystick import rules
from steadystick.calibration import rest
from steadystick.rails import rail_fault

from .measures import Stillness, burst_median_size, find_stillness, running_median
from .signals import Floats, Ints
from .wander import Drift, Tremor, find_drift, find_tremor, without

_CALM_SAMPLES = 7
_COARSEST = 264  # the step of an 8-bit source
_NEIGHBOURS = 4  # samples on each side, or ms if that is more
_WILD_SIGMAS = 6
_LONG_BURST_MS = 50  # too long for a control to hold back, but no hand's
_SLOWEST_FOR_LONG_BURSTS_HZ = 500
_NOISE_CHANGE = 1.7  # times


@dataclass
class Diagnosis:
    stillness: Stillness
    mended: Ints  # the readings without their spikes and bursts
    calm: Floats  # and without any tremor, or most of their noise
    noise: float
    noise_range: tuple[float, float] | None  # the least and the most, if it changed
    spikes: int  # of one sample
    bursts: list[slice]
    longest_burst_ms: float
    tremor: Tremor | None
    drift: Drift | None
    hum: tuple[int, float] | None  # its frequency and RMS
    clipped: float  # the share of samples at a rail
    low: int
    high: int

    @property
    def loudest(self) -> float:
        return self.noise_range[1] if self.noise_range else self.noise

    def wiring_fault(self) -> str | None:
        settled = self.calm[len(self.calm) // 20 :]  # a log may begin as the wire comes off
        if self.clipped > 0.9 and np.ptp(settled) < rules.RAIL:
            level = round(np.median(self.calm))
            return f"is stuck at {level}: likely {rail_fault(level)}"
        if self.loudest > rules.NOISIEST or (self.hum and self.hum[1] > rules.NOISIEST):
            return "never keeps still: the pin is likely floating, so check the wiper's wire"
        return None


def _noise_range(stillness: Stillness) -> tuple[float, float] | None:
    noises = np.array([each.noise for each in stillness.rests if not each.at_rail])
    parts = min(len(noises) // 3, 8)
    levels = [float(np.median(part)) for part in np.array_split(noises, parts)] if parts else [0.0]
    return (min(levels), max(levels)) if max(levels) > _NOISE_CHANGE * min(levels) + 32 else None


def _wild_runs(readings: Ints, calm: Floats, noise: float, rate_hz: int) -> list[slice]:
    steps = np.abs(np.diff(readings, prepend=readings[0]))
    grain = steps[steps > 0].min(initial=_COARSEST)  # a flicker is no spike
    # In motion, the median is off by a few samples' travel.
    travel = running_median(steps, max(burst_median_size(rate_hz), 15))
    offsets = np.abs(readings - calm)
    wild = offsets > _WILD_SIGMAS * noise + 5 * travel + max(2 * grain, 32)
    edges = np.flatnonzero(np.diff(np.r_[0, wild, 0]))
    starts, stops = edges[::2], edges[1::2]
    # A burst leaves its neighbours be. A ring's peak does not, nor a flick at a low rate.
    gaps = range(_NEIGHBOURS * max(rate_hz // 1000, 1))
    beside = [at for gap in gaps for at in (starts - 2 - gap, stops + 1 + gap)]
    beside_offsets = offsets[np.clip(beside, 0, len(readings) - 1)].max(axis=0)
    heights = np.maximum.reduceat(offsets * wild, starts) if len(starts) else starts
    keep = beside_offsets < np.maximum(heights / 5, 5 * noise)
    # In a fast move a burst drags the median with it, so only the deep part of a run is its own.
    deep = (
        start + np.flatnonzero(offsets[start:stop] > height / 4)
        for start, stop, height in zip(starts[keep], stops[keep], heights[keep], strict=True)
    )
    runs = [slice(int(places[0]), int(places[-1]) + 1) for places in deep]
    return [run for run in runs if run.stop - run.start <= burst_median_size(rate_hz) // 2]


def _long_bursts(readings: Ints, noise: float, rate_hz: int) -> list[slice]:
    """Return each run that begins with a jump, and ends with a jump back."""
    steps = np.diff(readings)
    beside = np.maximum(np.abs(np.r_[0, steps[:-1]]), np.abs(np.r_[steps[1:], 0]))
    jumps = np.flatnonzero(np.abs(steps) > 2 * _WILD_SIGMAS * noise + 3 * beside + _COARSEST)
    runs: list[slice] = []
    for out, back in pairwise(jumps.tolist() if rate_hz >= _SLOWEST_FOR_LONG_BURSTS_HZ else []):
        is_new = not runs or out >= runs[-1].stop
        is_undone = abs(steps[out] + steps[back]) < abs(steps[out]) / 3
        if is_new and is_undone and back - out <= _LONG_BURST_MS * rate_hz / 1000:
            runs.append(slice(out + 1, back + 1))
    return runs


def _hum(readings: Ints, stillness: Stillness, rate_hz: int) -> tuple[int, float] | None:
    size = min(rate_hz * rest.WATCH_MS // 1000, len(readings))
    if rate_hz <= 120:
        return None
    # With no still block at all, hum may be the reason.
    spans = stillness.blocks or [
        slice(at, at + size) for at in range(0, len(readings) - size + 1, size)
    ]
    blocks = np.array([readings[span] for span in spans[:3000]], dtype=float)
    blocks -= np.median(blocks, axis=1, keepdims=True)
    noise = float(np.median(blocks.std(axis=1))) if not stillness.blocks else stillness.noise
    blocks = np.clip(blocks, -5 * noise, 5 * noise)
    blocks = np.diff(blocks, 2, axis=1) if not stillness.blocks else blocks  # takes out a hand
    seconds = np.arange(blocks.shape[1]) / rate_hz

    def power(hertz: int) -> float:
        # The median, since hum is in every block, and a released stick's ring in only a few.
        amplitudes = np.abs(blocks @ np.exp(2j * np.pi * hertz * seconds)) / len(seconds)
        gain = 1 if stillness.blocks else 4 * np.sin(np.pi * hertz / rate_hz) ** 2
        return 2 * float(np.median(amplitudes) / gain) ** 2

    hertz = max((50, 60), key=power)
    chance = 2 * noise**2 / len(seconds)  # what white noise puts at any frequency
    if power(hertz) <= max(chance * (2 + 6 / np.sqrt(len(blocks))), 0.05 * noise**2):
        return None
    return hertz, float(np.sqrt(power(hertz) - chance))


def diagnose(readings: Ints, rate_hz: int) -> Diagnosis:
    median = running_median(readings, min(burst_median_size(rate_hz), len(readings) - 1 | 1))
    tremor = find_tremor(median.astype(np.int32), rate_hz)
    rough = find_stillness(without(tremor, readings, rate_hz) if tremor else readings, rate_hz)
    loudest = (_noise_range(rough) or [rough.noise])[-1]
    runs = _wild_runs(readings, median, loudest, rate_hz)
    mended = readings.copy()
    for run in runs:
        mended[run] = median[run]
    for run in _long_bursts(mended, loudest, rate_hz):
        mended[run] = mended[run.start - 1]
        runs.append(run)
    steadied = without(tremor, mended, rate_hz) if tremor else mended
    stillness = find_stillness(steadied, rate_hz)
    calm = running_median(steadied, _CALM_SAMPLES if rate_hz >= 100 else 3)
    bursts = sorted((run for run in runs if run.stop - run.start > 1), key=lambda run: run.start)
    return Diagnosis(
        stillness=stillness,
        mended=mended,
        calm=calm,
        noise=stillness.noise,
        noise_range=_noise_range(stillness),
        spikes=len(runs) - len(bursts),
        bursts=bursts,
        longest_burst_ms=max(
            (1000 * (run.stop - run.start) / rate_hz for run in bursts), default=0
        ),
        tremor=tremor,
        drift=find_drift(steadied, stillness.noise, rate_hz),
        hum=_hum(steadied, stillness, rate_hz),
        clipped=float(np.mean((calm <= rules.RAIL) | (calm >= 65535 - rules.RAIL))),
        low=round(calm.min()),
        high=round(calm.max()),
    )
