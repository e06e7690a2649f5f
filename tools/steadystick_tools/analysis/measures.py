"""What can be measured in readings whose true motion is not known."""

from typing import NamedTuple

import numpy as np

from steadystick.support.rules import is_still

from .signals import Floats, Ints
from .stops import look_size, looks_at, rows_in_a_burst, still_runs

_MOST_LOOKS = 20_000  # over an hour
_LONGEST_LAG_S = 4
_WINDOW = 1 << 18  # samples: enough to measure by, and few enough to keep memory small


class Stillness(NamedTuple):
    """The fifths of a second in which an axis kept still, by the library's test, and its noise."""

    blocks: list[slice]
    noise: float


def find_stillness(readings: Ints, rate_hz: int) -> Stillness:
    size = look_size(rate_hz)
    looks = looks_at(readings[: _MOST_LOOKS * size, np.newaxis], size)
    burst = rows_in_a_burst(rate_hz)
    still = []
    # In a run's first look a filter may not have arrived, and in its last a move may have begun.
    inner_looks = [at for run in still_runs(looks) for at in run[1:-1] or run[1:]]
    for at in inner_looks:
        block, (rest,) = slice(at * size, (at + 1) * size), looks[at]
        # A look can pass for still despite a short tap. Leave those out, since a tap is no jitter.
        calm = running_median(readings[block], 2 * burst + 1)
        if is_still(np.abs(calm - rest.center).max(), 3 * rest.noise):
            still.append((block, rest))
    if unclipped := [(block, rest) for block, rest in still if not rest.at_rail]:
        still, noise = unclipped, np.median([rest.noise for _, rest in unclipped])
    elif len(readings) > 2:
        # Second differences cancel steady motion, and have sqrt(6) times the noise. The median
        # size of Gaussian noise is 0.6745 of its RMS.
        noise = np.median(np.abs(np.diff(readings[:_WINDOW], 2))) / 0.6745 / np.sqrt(6)
    else:
        noise = np.float64(0)
    return Stillness([block for block, _ in still], float(noise))


def jitter(output: Floats | Ints, stillness: Stillness) -> float | None:
    variances = [output[block].var() for block in stillness.blocks]
    return float(np.sqrt(np.mean(variances))) if variances else None


def running_median(readings: Ints, size: int) -> Floats:
    padded = np.pad(readings, size // 2, mode="reflect")
    windows = np.lib.stride_tricks.sliding_window_view(padded, size)
    starts = range(0, len(windows), _WINDOW)
    return np.concatenate([np.median(windows[at : at + _WINDOW], axis=1) for at in starts])


def busiest(readings: Floats | Ints, size: int = _WINDOW) -> slice:
    """Return the stretch of up to `size` samples in which it moves most."""
    starts = range(0, max(len(readings) - size // 2, 1), size // 2)
    start = max(starts, key=lambda at: readings[at : at + size].var())
    return slice(start, start + size)


def has_motion(readings: Ints, noise: float) -> bool:
    return len(readings) >= 8 and bool(
        np.ptp(running_median(readings[busiest(readings)], 5)) > 20 * noise + 16
    )


def lag_samples(readings: Floats | Ints, output: Floats | Ints, rate_hz: int) -> float:
    """Return the delay at which the output first fits the readings best."""
    span = busiest(readings)
    readings, output = readings[span], output[span]
    count = len(readings)
    lags = np.arange(min(_LONGEST_LAG_S * rate_hz, count // 2) + 1)
    # The misfit is the mean squared difference at each lag. An FFT gives all the cross terms.
    earlier, later = readings - readings.mean(), output - readings.mean()
    size = 1 << (count + len(lags)).bit_length()
    overlap = np.fft.irfft(np.fft.rfft(later, size) * np.fft.rfft(earlier, size).conj())[lags]
    energy = np.cumsum(earlier**2)[count - 1 - lags] + np.cumsum(later[::-1] ** 2)[count - 1 - lags]
    misfit = (energy - 2 * overlap) / (count - lags)
    rising = np.flatnonzero(np.diff(misfit) > 0)
    if not len(rising):
        return float(lags[-1])
    # A parabola through three neighbours finds the fraction of a sample.
    middle = min(max(int(rising[0]), 1), len(lags) - 2)
    before, here, after = misfit[middle - 1 : middle + 2]
    bend = before - 2 * here + after
    return max(middle + float((before - after) / (2 * bend)), 0) if bend > 0 else float(rising[0])
