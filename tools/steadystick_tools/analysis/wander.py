"""Slow motion that nobody meant: a hand's tremor, and a pin's drift."""

from dataclasses import dataclass

import numpy as np

from .signals import Floats, Ints

_TREMOR_HZ = (3, 13)
_TREMOR_COUNTS = (150, 6000)  # each way; any more was meant
_MAINS_HZ = (50, 60)
_TREMOR_WINDOW_S = 1.5
_MOST_WINDOWS = 400
_DRIFT_BLOCK_S = 0.2
_FASTEST_DRIFT = 1200  # counts in a block
_SHORTEST_DRIFT_S = 3
_DRIFT_COUNTS = (1000, 12000)  # any less is within the deadzone, and any more is a slow hand


@dataclass
class Tremor:
    hertz: float
    size: float  # counts, either way


@dataclass
class Drift:
    span: slice
    counts: float


def find_tremor(readings: Ints, rate_hz: int) -> Tremor | None:
    """Return the one frequency that stands out for most of the time, if any does."""
    size = round(_TREMOR_WINDOW_S * rate_hz)
    if rate_hz < 2.5 * _TREMOR_HZ[1] or len(readings) < size:
        return None
    windows = np.lib.stride_tricks.sliding_window_view(readings, size)[:: size // 3][:_MOST_WINDOWS]
    place = np.linspace(-1, 1, size)
    trends = np.polynomial.polynomial.polyfit(place, windows.T, 2)
    wiggles = windows - np.polynomial.polynomial.polyval(place, trends)
    sizes = 4 * np.abs(np.fft.rfft(wiggles * np.hanning(size), 4 * size)) / size
    hertz = np.fft.rfftfreq(4 * size, 1 / rate_hz)
    band = (hertz >= _TREMOR_HZ[0] - 1) & (hertz <= _TREMOR_HZ[1] + 1)
    hertz, usual = hertz[band], np.percentile(sizes[:, band], 30, axis=0)
    peak = int(usual.argmax())
    # A move is strongest at the band's low edge, and noise is as strong all along it.
    others = usual[np.abs(hertz - hertz[peak]) > 1.5]
    stands_out = usual[peak] > max(_TREMOR_COUNTS[0], 2 * others.max())
    is_in_band = _TREMOR_HZ[0] < hertz[peak] < _TREMOR_HZ[1] and usual[peak] < _TREMOR_COUNTS[1]
    # A slow logger turns hum into a slow beat.
    beats = [abs(mains - rate_hz * round(mains / rate_hz)) for mains in _MAINS_HZ]
    if not (stands_out and is_in_band) or any(abs(hertz[peak] - beat) < 0.5 for beat in beats):
        return None
    return Tremor(float(hertz[peak]), float(usual[peak]))


def _mean_over(values: Floats | Ints, size: int) -> Floats:
    padded = np.pad(values, (size // 2, size - 1 - size // 2), mode="reflect")
    sums = np.cumsum(np.r_[0.0, padded])
    means: Floats = (sums[size:] - sums[:-size]) / size
    return means


def without(tremor: Tremor, readings: Ints, rate_hz: int) -> Ints:
    """Average over the tremor's period, and put back the noise that is far quicker."""
    period = round(rate_hz / tremor.hertz)
    slow = _mean_over(_mean_over(readings, period), period)
    quick = readings - _mean_over(readings, max(period // 16 | 1, 3))
    return np.clip(np.rint(slow + quick), 0, 65535).astype(np.int32)


def find_drift(readings: Ints, noise: float, rate_hz: int) -> Drift | None:
    """Return the longest stretch in which it crept one way, with no move or pause of a hand's."""
    size = max(round(_DRIFT_BLOCK_S * rate_hz), 1)
    levels = np.median(readings[: len(readings) // size * size].reshape(-1, size), axis=1)
    moves = np.flatnonzero(np.abs(np.diff(levels)) > _FASTEST_DRIFT)
    drifts = []
    # The block on each side of a move is partly in it.
    for start, stop in zip(np.r_[0, moves + 2], np.r_[moves, len(levels)], strict=True):
        if (stop - start) * size < _SHORTEST_DRIFT_S * rate_hz:
            continue
        steps = np.diff(levels[np.linspace(start, stop - 1, 5).astype(int)])
        counts = float(steps.sum())
        keeps_going = np.all(steps / (counts or 1) > 0.01)
        if keeps_going and max(_DRIFT_COUNTS[0], 5 * noise) < abs(counts) < _DRIFT_COUNTS[1]:
            drifts.append(Drift(slice(start * size, stop * size), counts))
    return max(drifts, key=lambda drift: drift.span.stop - drift.span.start, default=None)
