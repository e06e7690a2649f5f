"""What one axis of a recording shows: its noise, spikes, hum, clipping and ends."""

from dataclasses import dataclass

import numpy as np

from steadystick import rules
from steadystick.calibration import rest

from .measures import Stillness, find_stillness, running_median
from .signals import Floats, Ints

_CALM_SAMPLES = 7


@dataclass
class Diagnosis:
    stillness: Stillness
    calm: Floats  # the readings without their spikes
    noise: float
    noise_range: tuple[float, float] | None  # the least and the most, if it changed
    spikes: int
    longest_spike: int  # in samples
    hum: tuple[int, float] | None  # its frequency and RMS
    clipped: float  # the share of samples at a rail
    low: int
    high: int

    @property
    def loudest(self) -> float:
        return self.noise_range[1] if self.noise_range else self.noise

    def wiring_fault(self) -> str | None:
        if self.clipped > 0.9 and np.ptp(np.percentile(self.calm, (5, 95))) < rules.RAIL:
            level = round(np.median(self.calm))
            return f"is stuck at {level}: likely {rules.rail_fault(level)}"
        if self.loudest > rules.NOISIEST or (self.hum and self.hum[1] > rules.NOISIEST):
            return "never keeps still: the pin is likely floating, so check the wiper's wire"
        return None


def _noise_range(stillness: Stillness) -> tuple[float, float] | None:
    noises = np.array([each.noise for each in stillness.rests if not each.at_rail])
    parts = min(len(noises) // 3, 8)
    levels = [float(np.median(part)) for part in np.array_split(noises, parts)] if parts else [0.0]
    return (min(levels), max(levels)) if max(levels) > 1.7 * min(levels) + 32 else None


def _spike_lengths(readings: Ints, calm: Floats, noise: float) -> Ints:
    steps = np.abs(np.diff(readings, prepend=readings[0]))
    grain = steps[steps > 0].min(initial=rules.COARSEST)  # a flicker is no spike
    # In motion, the median is off by a few samples' travel.
    travel = running_median(steps, 15)
    wild = np.abs(readings - calm) > 6 * noise + 5 * travel + max(2 * grain, 32)
    edges = np.flatnonzero(np.diff(np.r_[0, wild, 0]))
    starts, stops = edges[::2], edges[1::2]
    # A spike leaves its neighbours be. A ring's peak does not, nor a flick at a low rate.
    last = len(readings) - 1
    around = [np.clip(at, 0, last) for at in (starts - 2, starts - 1, stops, stops + 1)]
    height = np.abs(readings - calm)[starts]
    alone = np.ptp(readings[np.array(around)], axis=0) < np.maximum(height / 3, 6 * noise)
    lengths: Ints = (stops - starts)[alone]
    return lengths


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
    stillness = find_stillness(readings, rate_hz)
    calm = running_median(readings, _CALM_SAMPLES if rate_hz >= 100 else 3)
    noise_range = _noise_range(stillness)
    spikes = _spike_lengths(readings, calm, noise_range[1] if noise_range else stillness.noise)
    return Diagnosis(
        stillness,
        calm,
        stillness.noise,
        noise_range,
        len(spikes),
        int(spikes.max(initial=0)),
        _hum(readings, stillness, rate_hz),
        float(np.mean((calm <= rules.RAIL) | (calm >= 65535 - rules.RAIL))),
        round(calm.min()),
        round(calm.max()),
    )
