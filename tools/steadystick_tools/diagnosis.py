"""What one axis of a recording shows: noise, spikes, hum, clipping and where it rests."""

from dataclasses import dataclass

import numpy as np

from .analysis import Stillness, find_stillness, running_median
from .signals import Floats, Ints

_RAIL = 480  # real boards read up to 19 codes at ground, and from 4079 at full scale
_SAME_REST = 3300  # a tenth of the travel on one side
_FAR_OUT = 16000  # half of it


@dataclass
class Diagnosis:
    noise: float
    spikes: int
    longest_spike: int  # in samples
    hum: tuple[int, float] | None  # its frequency and RMS
    clipped: float  # the share of samples at a rail
    low: int
    high: int
    center: int | None
    scatter: int  # how far from the centre it has come to rest when let go


def _spike_lengths(readings: Ints, calm: Floats, noise: float) -> Ints:
    # In motion, the median is off by a few samples' travel.
    travel = running_median(np.abs(np.diff(readings, prepend=readings[0])), 15)
    wild = np.abs(readings - calm) > 6 * noise + 5 * travel + 32
    edges = np.flatnonzero(np.diff(np.r_[0, wild, 0]))
    return (edges[1::2] - edges[::2]).astype(np.int64)


def _hum(readings: Ints, stillness: Stillness, rate_hz: int) -> tuple[int, float] | None:
    if rate_hz <= 120 or not stillness.blocks:
        return None
    blocks = np.array([readings[block] for block in stillness.blocks], dtype=float)
    blocks -= np.median(blocks, axis=1, keepdims=True)
    blocks = np.clip(blocks, -5 * stillness.noise, 5 * stillness.noise)
    seconds = np.arange(blocks.shape[1]) / rate_hz
    powers = {
        hertz: 2
        * np.mean(np.abs(blocks @ np.exp(2j * np.pi * hertz * seconds) / len(seconds)) ** 2)
        for hertz in (50, 60)
    }
    hertz = max(powers, key=lambda each: powers[each])
    chance = 2 * stillness.noise**2 / len(seconds)  # what white noise puts at any frequency
    if powers[hertz] <= max(chance * (2 + 6 / np.sqrt(len(blocks))), 0.05 * stillness.noise**2):
        return None
    return hertz, float(np.sqrt(powers[hertz] - chance))


def _rest(calm: Floats, stillness: Stillness, rate_hz: int) -> tuple[int | None, int]:
    """Return where the stick comes back to most, and how far its returns scatter."""
    places = np.array([rest.center for rest in stillness.rests if not rest.at_rail])
    if not len(places):
        return None, 0
    # Count visits, not time: one long hold off centre is not the rest.
    visits = places[np.r_[True, np.abs(np.diff(places)) > stillness.noise + 16]]
    ordered = np.sort(visits)
    near = np.searchsorted(ordered, visits + _SAME_REST) - np.searchsorted(
        ordered, visits - _SAME_REST
    )
    home = visits[np.argmax(near)]  # on a tie, the first: recordings start at rest
    center = round(np.median(places[np.abs(places - home) <= _SAME_REST]))
    # A rest just after being far out is a release. Any other may be a gentle hold.
    misses = [
        abs(rest.center - center)
        for block, rest in zip(stillness.blocks, stillness.rests, strict=True)
        if np.any(
            np.abs(calm[max(block.start - rate_hz // 2, 0) : block.start] - center) > _FAR_OUT
        )
    ]
    return center, max((miss for miss in misses if miss <= _SAME_REST), default=0)


def diagnose(readings: Ints, rate_hz: int) -> Diagnosis:
    stillness = find_stillness(readings, rate_hz)
    calm = running_median(readings, 7)
    spikes = _spike_lengths(readings, calm, stillness.noise)
    return Diagnosis(
        stillness.noise,
        len(spikes),
        int(spikes.max(initial=0)),
        _hum(readings, stillness, rate_hz),
        float(np.mean((calm <= _RAIL) | (calm >= 65535 - _RAIL))),
        round(calm.min()),
        round(calm.max()),
        *_rest(calm, stillness, rate_hz),
    )
