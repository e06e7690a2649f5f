"""Slow loops and bursts: a default `Stick` as programs really run it, beside tuned peers."""

import itertools
import time
from collections.abc import Callable, Iterator
from typing import Any
from unittest import mock

import numpy as np

from steadystick import Calibration, Stick
from steadystick_tools.analysis.signals import Floats, Ints, noisy, quantized
from steadystick_tools.console import markdown_table

from .peers import PEERS, Peer

READ_NOISE = 160  # so a sample of four reads has 80
BURST_NOISE = 40
LOOPS_MS = (5, 20, 100)
_TRAVEL = (1, 32768, 65535)
_HELD_AT = 45000
_FIRST_S = 1000  # samples in which a burst is still new
_TRIES = 400


class _Source:
    """Every read has noise of its own."""

    def __init__(self, noise: float, seed: int) -> None:
        self.level = 32768.0
        self._noise: Iterator[float] = itertools.cycle(
            np.random.default_rng(seed).normal(0, noise, 100_003).tolist()
        )

    def read_u16(self) -> int:
        return 16 * round((self.level + next(self._noise)) / 16)


def in_a_loop(levels: Floats, times_ms: Ints, noise: float, **options: Any) -> Floats:
    """Return, in counts, what a `Stick` with no deadzone reads after an `update()` at each time.

    `levels` has a row of x and y for each ms, and `noise` is that of one read.
    """
    sources = [_Source(noise, seed) for seed in (1, 2)]
    now_us = 0
    sources[0].level, sources[1].level = levels[0].tolist()
    options.update(deadzone=0, margin=0, shape="square")
    with mock.patch.object(time, "ticks_us", lambda: now_us % 2**30, create=True):
        calibration = Calibration(_TRAVEL, _TRAVEL, noise / 2)
        stick = Stick(sources[0], sources[1], calibration=calibration, **options)
    outputs = []
    for time_ms, row in zip(times_ms.tolist(), levels[times_ms].tolist(), strict=True):
        now_us = 1000 * time_ms
        sources[0].level, sources[1].level = row
        stick.update()
        outputs.append(stick.position)
    return np.asarray(np.array(outputs, dtype=float) + 32768)


def _rms(errors: Floats) -> float:
    return float(np.sqrt(np.mean(errors**2)))


def _at_its_best(peer: Peer, truth: Floats, noise: float, rate_hz: int) -> Floats:
    """Return a peer's output, tuned on this very motion for the least error, however it jitters."""
    low, high = np.log(list(peer.ranges.values())).T
    settings = np.exp(np.random.default_rng(0).uniform(low, high, (_TRIES, len(low))))
    readings = [noisy(axis, noise, seed) for seed, axis in enumerate(truth.T)]
    errors = sum(
        ((peer.bank(each, settings, rate_hz).T - axis) ** 2).sum(axis=1)
        for each, axis in zip(readings, truth.T, strict=True)
    )
    return np.column_stack(
        [peer.run(each, settings[np.argmin(errors)], rate_hz) for each in readings]
    )


def loop_table(motion: Floats) -> str:
    """Each cell is the RMS error, and then the worst."""
    rows: dict[str, list[str]] = {}
    for loop_ms in LOOPS_MS:
        times, rate_hz = np.arange(loop_ms, len(motion), loop_ms), 1000 // loop_ms
        truth = motion[times]
        outputs = {
            "one raw read": noisy(truth.ravel(), READ_NOISE, 0).reshape(truth.shape).astype(float),
            **{
                peer.name: _at_its_best(peer, truth, READ_NOISE / 2, rate_hz) for peer in PEERS[-2:]
            },
            "Stick": in_a_loop(motion, times, READ_NOISE),
            "Stick, told the rate": in_a_loop(motion, times, READ_NOISE, rate_hz=rate_hz),
        }
        for name, output in outputs.items():
            errors = output - truth
            rows.setdefault(name, [name]).append(f"{_rms(errors):.0f} / {abs(errors).max():.0f}")
    return markdown_table(
        ("update() every", *(f"{each} ms" for each in LOOPS_MS)), list(rows.values())
    )


def sags(
    depth: float, length_ms: int, every_ms: int, rounding_ms: float = 0
) -> Callable[[Floats], Floats]:
    """Return what pulls the levels down as a radio does. A capacitor rounds the edges."""

    def spoil(levels: Floats) -> Floats:
        # The radio's clock is not ours, so an edge may fall anywhere between two samples.
        phase_ms = (np.arange(len(levels)) * 1.0007 + every_ms / 2) % every_ms
        share = (phase_ms < length_ms).astype(float)
        if rounding_ms:
            share = 1 - np.exp(-np.minimum(phase_ms, length_ms) / rounding_ms)
            share *= np.exp(-np.maximum(phase_ms - length_ms, 0) / rounding_ms)
        return np.asarray(levels - depth * share[:, np.newaxis])

    return spoil


def dropouts(levels: Floats) -> Floats:
    """A worn track reads 0 for 2 to 8 ms, four times a second."""
    random, spoiled = np.random.default_rng(4), levels.copy()
    for start in range(100, len(levels), 250):
        start += int(random.integers(200))
        spoiled[start : start + random.integers(2, 9)] = 0
    return spoiled


BURSTS: dict[str, Callable[[Floats], Floats]] = {
    "none": lambda levels: levels,
    "2500 down for 3 ms in each 102": sags(2500, 3, 102),
    "the same, through a capacitor": sags(2500, 3, 102, rounding_ms=0.5),
    "dropouts of 2 to 8 ms, four a second": dropouts,
    "770 down for 4 ms in each 20": sags(770, 4, 20),
}


def burst_row(name: str, peers: dict[str, Callable[[Ints], Floats]], motion: Floats) -> list[str]:
    """Each cell is the RMS error when held, and then in motion."""

    def through_stick(levels: Floats) -> Floats:
        return in_a_loop(levels, np.arange(len(levels)), 2 * BURST_NOISE)

    def through(run: Callable[[Ints], Floats]) -> Callable[[Floats], Floats]:
        noise = np.random.default_rng(0).normal(0, BURST_NOISE, len(motion))
        return lambda levels: np.column_stack([run(quantized(each + noise)) for each in levels.T])

    truths = (np.full_like(motion, _HELD_AT), motion)
    cells = [
        " / ".join(
            f"{_rms((entrant(BURSTS[name](each)) - each)[_FIRST_S:]):.0f}" for each in truths
        )
        for entrant in (through_stick, *map(through, peers.values()))
    ]
    return [name, *cells]
