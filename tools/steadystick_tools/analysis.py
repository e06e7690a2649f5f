"""What can be measured in readings whose true motion is not known."""

from dataclasses import dataclass

import numpy as np

from steadystick.rest import Rest

from .signals import Floats, Ints

_SHORTEST_BLOCK = 20
_LONGEST_LAG_S = 4


@dataclass
class Stillness:
    """The fifths of a second in which an axis kept still, by the board's own test."""

    blocks: list[slice]
    rests: list[Rest]
    noise: float

    def settled_blocks(self) -> list[slice]:
        """Leave out the block after a move, in which a filter is still arriving."""
        pairs = zip(self.blocks, self.blocks[1:], self.rests, self.rests[1:], strict=False)
        return [
            block
            for before, block, earlier, rest in pairs
            if before.stop == block.start and abs(earlier.center - rest.center) <= rest.noise + 16
        ] or self.blocks


def find_stillness(readings: Ints, rate_hz: int) -> Stillness:
    size = max(min(rate_hz // 5, len(readings)), _SHORTEST_BLOCK)
    blocks = [slice(start, start + size) for start in range(0, len(readings) - size + 1, size)]
    measured = [(block, Rest(readings[block].tolist())) for block in blocks]
    still = [(block, rest) for block, rest in measured if rest.still]
    unclipped = [rest.noise for _, rest in still if not rest.at_rail]
    if unclipped:
        noise = float(np.median(unclipped))
    elif len(readings) > 2:  # second differences cancel steady motion, and hold sqrt(6) noises
        noise = float(np.median(np.abs(np.diff(readings, 2))) / 0.6745 / np.sqrt(6))
    else:
        noise = 0.0
    return Stillness([block for block, _ in still], [rest for _, rest in still], noise)


def jitter(output: Floats | Ints, stillness: Stillness) -> float | None:
    blocks = stillness.settled_blocks()
    return float(np.sqrt(np.mean([output[block].var() for block in blocks]))) if blocks else None


def running_median(readings: Ints, size: int) -> Floats:
    padded = np.pad(readings, size // 2, mode="reflect")
    medians: Floats = np.median(np.lib.stride_tricks.sliding_window_view(padded, size), axis=1)
    return medians


def has_motion(readings: Ints, noise: float) -> bool:
    return len(readings) >= 8 and bool(np.ptp(running_median(readings, 5)) > 20 * noise + 16)


def lag_samples(readings: Floats | Ints, output: Floats, rate_hz: int) -> float:
    """Return the delay at which the output first fits the readings best."""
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
