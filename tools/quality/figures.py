"""The figures of merit, for an output whose true motion is known."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from steadystick_tools.analysis.signals import Floats, Ints, Motion, noisy

Run = Callable[[Ints], Floats]


class Figures(NamedTuple):
    """Each is one number, or one for each column of a many-column output."""

    jitter: Floats
    hold_error: Floats
    tracking_error: Floats


def score(output: Floats, motion: Motion) -> Figures:
    error = (output.T - motion.truth).T
    held = np.zeros(len(error), dtype=bool)
    for hold in motion.holds:
        held[hold] = True
    tracking = np.sqrt(np.mean(error[~held] ** 2, axis=0))
    if not motion.holds:
        return Figures(tracking * np.nan, tracking * np.nan, tracking)
    jitter = np.sqrt(np.mean([output[hold].var(axis=0) for hold in motion.holds], axis=0))
    return Figures(jitter, np.sqrt(np.mean(error[held] ** 2, axis=0)), tracking)


def step_response(run: Run, size: int, noise: float) -> tuple[float, float]:
    """Return the ms to 90% and the overshoot in counts, at 1 kHz, as medians over ten seeds."""
    rest, start = 1500, 16000
    truth = np.r_[np.full(rest, start), np.full(1000, start + size)].astype(np.float64)
    rises, overshoots = [], []
    for seed in range(10):
        after = run(noisy(truth, noise, seed))[rest:] - start
        reached = np.flatnonzero(after >= 0.9 * size)
        rises.append(reached[0] + 1 if len(reached) else np.inf)
        overshoots.append(max(after.max() - size, 0))
    return float(np.median(rises)), float(np.median(overshoots))


def recorded_error(run: Run, recorded: list[Motion], noise: float, seed: int) -> float:
    errors = [score(run(noisy(each.truth, noise, seed)), each).tracking_error for each in recorded]
    return float(np.sqrt(np.mean(np.square(errors))))
