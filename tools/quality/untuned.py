"""Motion, noise and rates other than those that the peers are tuned on."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from steadystick_tools.analysis.signals import (
    SETTLING_S,
    Floats,
    Ints,
    Motion,
    MotionBuilder,
    noisy,
    quantized,
    simulated_motion,
)

from .tuning import SCORING_SEED

NOISE = 80


@dataclass
class Case:
    name: str
    motion: Motion
    readings: Ints
    told: float = NOISE  # the noise that AdaptiveSpring is given
    rate_hz: int = 1000


def _ramps() -> Motion:
    path = MotionBuilder(12000, 1000)
    path.hold(1)
    for counts_a_ms in (3, 10, 30, 100, 300, 1000):
        seconds = min(0.6, 30 / counts_a_ms)
        for direction in (1, -1):
            distance = direction * counts_a_ms * 1000 * seconds
            path.follow(path.position + distance * path.phases(seconds))
            path.hold(0.8)
    return path.motion()


def _waves(shape: str, frequencies_hz: tuple[float, ...]) -> Motion:
    path = MotionBuilder(32768, 1000)
    path.hold(1)
    for hertz in frequencies_hz:
        wave = np.sin(2 * np.pi * hertz * 2 * path.phases(2))
        path.follow(32768 + 20000 * (wave if shape == "sine" else np.arcsin(wave) * 2 / np.pi))
        path.hold(0.8)
    return path.motion()


def _with_hum(truth: Floats, hertz: int) -> Ints:
    """Half of the noise's power is hum."""
    hum = NOISE * np.sin(2 * np.pi * hertz * np.arange(len(truth)) / 1000)
    return noisy(truth + hum, NOISE / np.sqrt(2), SCORING_SEED)


def with_real_noise(truth: Floats, capture: Ints) -> Ints:
    """Add a fast capture of a resting ADC, scaled to NOISE, taking readings 351 apart."""
    picks = np.arange(len(truth)) * 351  # a millisecond, at the ADC's top rate
    unit_noise = (capture - capture.mean()) / capture.std()
    return quantized(truth + NOISE * unit_noise[(picks + picks // len(capture)) % len(capture)])


def cases(noise_capture: Ints | None, seconds: int = 60) -> Iterator[Case]:
    for name, motion in (
        ("ramps that stop dead", _ramps()),
        ("circles, 0.5 to 4 a second", _waves("sine", (0.5, 1, 2, 4))),
        ("reversals, 4 to 20 a second", _waves("triangle", (2, 5, 10))),
    ):
        yield Case(name, motion, noisy(motion.truth, NOISE, SCORING_SEED))
    usual = simulated_motion(SCORING_SEED, seconds)
    readings = noisy(usual.truth, NOISE, SCORING_SEED)
    if noise_capture is not None:
        yield Case("real ADC noise", usual, with_real_noise(usual.truth, noise_capture))
    for hertz in (50, 60):
        yield Case(f"{hertz} Hz hum", usual, _with_hum(usual.truth, hertz))
    spiky = readings.copy()
    spiky[250::500] = 65535
    yield Case("two spikes a second", usual, spiky)
    yield Case("told half the noise", usual, readings, told=NOISE / 2)
    yield Case("told twice the noise", usual, readings, told=NOISE * 2)
    for rate_hz in (50, 100, 250, 500, 2000):
        motion = simulated_motion(SCORING_SEED, seconds, rate_hz)
        yield Case(
            f"{rate_hz} Hz", motion, noisy(motion.truth, NOISE, SCORING_SEED), rate_hz=rate_hz
        )


def overshoot(output: Floats, motion: Motion, rate_hz: int) -> float:
    """Return the furthest that the output passes the end of any move."""
    worst = 0.0
    for hold in motion.holds[1:]:
        stop = hold.start - round(SETTLING_S * rate_hz)
        direction = np.sign(motion.truth[stop] - motion.truth[stop - 3])
        worst = max(worst, (direction * (output[stop : hold.start] - motion.truth[stop])).max())
    return worst
