"""What can be measured in readings whose true motion is not known."""

from dataclasses import dataclass

import numpy as np

from steadystick.calibration.rest import WATCH_MS, Rest
from steadystick.sample.bursts import LONGEST_BURST_US

from .signals import Floats, Ints

LONGEST_BURST_MS = LONGEST_BURST_US // 1000
_COARSE_STEP = 64  # of a 10-bit ADC
_SHORTEST_BLOCK = 20
_MOST_BLOCKS = 20_000  # over an hour
_LONGEST_LAG_S = 4
_WINDOW = 1 << 18  # samples: enough to measure by, and few enough to keep memory small


@dataclass
class Stillness:
    """The fifths of a second in which an axis kept still, by the board's own test."""

    blocks: list[slice]
    rests: list[Rest]
    noise: float

    def settled_blocks(self) -> list[slice]:
        """Leave out each block beside a move, which may have begun, or a filter not yet ended."""
        pairs = zip(self.blocks, self.blocks[1:], self.rests, self.rests[1:], strict=False)
        joins = [
            before.stop == block.start and abs(earlier.center - rest.center) <= rest.noise + 16
            for before, block, earlier, rest in pairs
        ]
        inner = zip(self.blocks[1:], self.rests[1:], joins, joins[1:], strict=False)
        settled = [(block, rest) for block, rest, before, after in inner if before and after]
        unclipped = [block for block, rest in settled if not rest.at_rail]
        followers = [block for block, join in zip(self.blocks[1:], joins, strict=True) if join]
        return unclipped or [block for block, _ in settled] or followers or self.blocks


def burst_median_size(rate_hz: int) -> int:
    """Return the size of a median that removes any burst that a control would hold back."""
    return 2 * max(LONGEST_BURST_MS * rate_hz // 1000, 1) + 1


def _is_still(readings: Ints, rest: Rest, rate_hz: int) -> bool:
    """The board's test forgives a short move, as it would a burst. A recording need not."""
    if not rest.still:
        return False
    calm = running_median(readings, min(burst_median_size(rate_hz), len(readings) - 1 | 1))
    return bool(np.abs(calm - rest.center).max() <= 4 * rest.noise + _COARSE_STEP)


def find_stillness(readings: Ints, rate_hz: int) -> Stillness:
    size = max(min(rate_hz * WATCH_MS // 1000, len(readings)), _SHORTEST_BLOCK)
    starts = range(0, len(readings) - size + 1, size)[:_MOST_BLOCKS]
    blocks = [slice(start, start + size) for start in starts]
    measured = [(block, Rest(readings[block].tolist())) for block in blocks]
    still = [each for each in measured if _is_still(readings[each[0]], each[1], rate_hz)]
    unclipped = [rest.noise for _, rest in still if not rest.at_rail]
    if unclipped:
        noise = float(np.median(unclipped))
    elif len(readings) > 2:  # second differences cancel steady motion, and hold sqrt(6) noises
        noise = float(np.median(np.abs(np.diff(readings[:_WINDOW], 2))) / 0.6745 / np.sqrt(6))
    else:
        noise = 0.0
    return Stillness([block for block, _ in still], [rest for _, rest in still], noise)


def jitter(output: Floats | Ints, stillness: Stillness) -> float | None:
    blocks = stillness.settled_blocks()
    return float(np.sqrt(np.mean([output[block].var() for block in blocks]))) if blocks else None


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
