"""Noise as it really is: stillness through the whole control, and what that costs in motion."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from steadystick import AdaptiveSpring, Axis, Calibration
from steadystick_tools.analysis.playback import Playback
from steadystick_tools.analysis.signals import Floats, Motion, quantized, smoothed
from steadystick_tools.console import markdown_table

from .figures import Run

START_NOISE = 80
_LEAD = 2000  # samples at rest under the starting noise
_SETTLING = 5000
_SEEDS = (21, 22, 23)  # none of them used in fitting


def _white(size: float) -> Callable[[int, int], Floats]:
    return lambda count, seed: np.random.default_rng(seed).normal(0, size, count)


def _pink(count: int, seed: int) -> Floats:
    """Return 1/f noise from 0.5 Hz up, of 80 RMS."""
    hertz = np.fft.rfftfreq(count, 0.001)
    spectrum = np.fft.rfft(_white(1)(count, seed + 100)) * (hertz >= 0.5) / np.sqrt(hertz + 1e-9)
    noise = np.fft.irfft(spectrum, count)
    return np.asarray(80 * noise / noise.std())


def _tone(hertz: float, size: float, white: float) -> Callable[[int, int], Floats]:
    def noise(count: int, seed: int) -> Floats:
        phase = 2 * np.pi * hertz * np.arange(count) / 1000 + seed
        return np.asarray(size * np.sin(phase) + _white(white)(count, seed))

    return noise


NOISES: dict[str, Callable[[int, int], Floats]] = {
    "white, unchanged": _white(80),
    "white, a third": _white(80 / 3),
    "white, twice": _white(160),
    "white, three times": _white(240),
    "white, ten times": _white(800),
    "1/f": _pink,
    "half 1/f, half white": lambda n, seed: (_pink(n, seed) + _white(80)(n, seed)) / np.sqrt(2),
    "7 Hz beat of 105, on white 28": _tone(7, 105, 28),
    "50 Hz hum of 320, on white 80": _tone(50, 320, 80),
}


def through_axis(levels: Floats, noise: float, rate_hz: int = 1000) -> tuple[Floats, Axis]:
    """Return what an `Axis` with no deadzone gives, in counts, starting from `noise`."""
    readings = quantized(levels)
    calibration = Calibration((1, 32768, 65535), noise=noise)
    options: dict[str, Any] = {"calibration": calibration, "deadzone": 0, "margin": 0}
    playback = Playback([readings[:1].tolist()], rate_hz=rate_hz, **options)
    return playback.run(readings[:, np.newaxis])[:, 0].astype(float) + 32768, playback.control


def told_the_truth(levels: Floats, noise: float) -> Floats:
    """Return what a control gives whose noise is fixed: the filter, and then the hold."""
    output = smoothed(AdaptiveSpring(noise), quantized(levels))
    anchor, awake = output[0], 200
    for place, level in enumerate(output.tolist()):
        if abs(level - anchor) > 1.25 * noise:
            anchor, awake = level, 200
        elif awake:
            awake -= 1
            anchor = anchor if awake else level
        else:
            output[place] = anchor
    return output


def _after_a_rest(truth: Floats, noise: Floats, before: float) -> Floats:
    return np.concatenate([truth[0] + _white(before)(_LEAD, 0), truth + noise])


def _error(output: Floats, truth: Floats) -> float:
    return float(np.sqrt(np.mean((output[_LEAD:] - truth) ** 2)))


def tracking_ratio(truth: Floats, noise: Floats, before: float) -> float:
    """Return our error over that of a control told the true noise, new as the motion begins."""
    levels = _after_a_rest(truth, noise, before)
    ours, _ = through_axis(levels, before)
    return _error(ours, truth) / _error(told_the_truth(levels, float(noise.std())), truth)


def _rounded(run: Run, levels: Floats) -> Floats:
    return np.rint(run(quantized(levels)))


def row(name: str, peers: dict[str, Run], motions: list[Motion], seconds: int) -> list[str]:
    """Return changes a second when held / tracking error, for us, a fixed noise and the peers."""
    entrants: list[Callable[[Floats], Floats]] = [
        lambda levels: through_axis(levels, START_NOISE)[0],
        lambda levels: told_the_truth(levels, START_NOISE),
    ]
    entrants += [partial(_rounded, run) for run in peers.values()]
    count = _SETTLING + 1000 * seconds // 3
    held = [
        _after_a_rest(np.full(count, 48000.0), NOISES[name](count, seed), START_NOISE)
        for seed in _SEEDS
    ]
    noises = [NOISES[name](len(each.truth), _SEEDS[0]) for each in motions]
    cells = []
    for entrant in entrants:
        changes = [np.diff(entrant(levels)[_LEAD + _SETTLING :]) != 0 for levels in held]
        errors = [
            _error(entrant(_after_a_rest(each.truth, noise, START_NOISE)), each.truth)
            for each, noise in zip(motions, noises, strict=True)
        ]
        cells.append(f"{1000 * np.mean(changes):.0f} / {np.sqrt(np.mean(np.square(errors))):.0f}")
    ratios = [
        tracking_ratio(each.truth, noise, START_NOISE)
        for each, noise in zip(motions, noises, strict=True)
    ]
    return [name, cells[0], f"{max(ratios):.2f}", *cells[1:]]


def table(rows: list[list[str]], peers: dict[str, Run]) -> str:
    return markdown_table(("noise becomes", "Axis", "ratio", "noise fixed", *peers), rows)
