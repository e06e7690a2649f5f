"""Simulated sticks: true motion, and what a noisy ADC makes of it. All in read_u16 counts."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from steadystick.support.types import Smoother

Floats = NDArray[np.float64]
Ints = NDArray[np.signedinteger[Any]]

_LOWEST, _HIGHEST = 3000, 62000
SETTLING_S = 0.25
# Each kind of move: its distance in counts (None for anywhere), and its time in seconds.
_MOVES = (
    (None, (0.04, 0.12)),  # a flick
    (None, (0.25, 0.8)),  # a sweep
    ((300, 1500), (0.1, 0.4)),  # a nudge
    ((1000, 4000), (1.0, 2.0)),  # a creep
)


@dataclass
class Motion:
    truth: Floats
    holds: list[slice]  # each without its first 250 ms


class MotionBuilder:
    def __init__(self, start: float, rate_hz: int) -> None:
        self.position = start
        self.length = 0
        self._rate_hz = rate_hz
        self._parts: list[Floats] = []
        self._holds: list[slice] = []

    def follow(self, path: Floats) -> None:
        self._parts.append(path)
        self.length += len(path)
        self.position = float(path[-1])

    def hold(self, seconds: float) -> None:
        settled = self.length + round(SETTLING_S * self._rate_hz)
        self.follow(np.full(round(seconds * self._rate_hz), self.position))
        self._holds.append(slice(settled, self.length))

    def phases(self, seconds: float) -> Floats:
        count = round(seconds * self._rate_hz)
        return np.arange(1, count + 1, dtype=np.float64) / count

    def glide(self, end: float, seconds: float) -> None:
        """Move as a hand does, with minimum jerk."""
        phase = self.phases(seconds)
        ease = phase**3 * (10 - 15 * phase + 6 * phase**2)
        self.follow(self.position + (end - self.position) * ease)

    def motion(self, length: int | None = None) -> Motion:
        truth = np.concatenate(self._parts)[:length]
        holds = [slice(hold.start, min(hold.stop, len(truth))) for hold in self._holds]
        return Motion(truth, [hold for hold in holds if hold.stop - hold.start > 1])


def simulated_motion(seed: int, seconds: int = 60, rate_hz: int = 1000) -> Motion:
    random = np.random.default_rng(seed)
    path = MotionBuilder(32768, rate_hz)
    while path.length < seconds * rate_hz:
        path.hold(random.uniform(0.6, 1.2))
        distances, durations = _MOVES[random.integers(len(_MOVES))]
        if distances is None:
            end = random.uniform(_LOWEST, _HIGHEST)
        else:
            move = random.uniform(*distances) * random.choice((-1, 1))
            end = path.position + (move if _LOWEST <= path.position + move <= _HIGHEST else -move)
        path.glide(end, random.uniform(*durations))
    return path.motion(seconds * rate_hz)


def tour() -> tuple[Motion, Motion]:
    """Return x and y for a short showing at 1 kHz: rest, a flick, a circle and a release."""
    x, y = MotionBuilder(33400, 1000), MotionBuilder(32100, 1000)
    for path, reach, wave in ((x, 22000, np.cos), (y, 0, np.sin)):
        center = path.position
        path.hold(0.5)
        path.glide(center + reach, 0.08)
        path.hold(0.8)
        path.follow(center + 22000 * wave(np.pi * (1 - np.cos(np.pi * path.phases(1.0)))))
        path.glide(center, 0.06)
        path.hold(0.5)
    return x.motion(), y.motion()


def quantized(levels: Floats) -> Ints:
    return np.array(np.clip(16 * np.rint(levels / 16), 0, 65535), dtype=np.int64)


def noisy(truth: Floats, noise: float, seed: int) -> Ints:
    return quantized(truth + np.random.default_rng(seed).normal(0, noise, len(truth)))


def smoothed(smoother: "Smoother", readings: Ints) -> Floats:
    return np.fromiter(map(smoother.update, readings.tolist()), np.float64, len(readings))
