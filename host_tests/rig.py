"""A stand-in for a stick, ways to drive one, and the paths that tests share."""

import itertools
import random
import subprocess
import sys
import time
from pathlib import Path
from unittest import mock

import numpy as np
import pytest

import steadystick

ROOT = Path(__file__).resolve().parent.parent
FULL = 32767
TICKS = 1 << 30


def shared_trace(name):
    path = ROOT.parent / "shared" / "traces" / name
    if not path.exists():
        pytest.skip(f"the public recording {name} is not in ../shared/traces")
    return path


def cpython_output(script):
    run = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True)
    return run.stdout.splitlines()


class Source:
    """An analog input at `level`, or running through a pattern, with Gaussian noise."""

    def __init__(self, level=32768, noise=0, seed=0):
        self.level, self.noise, self.reads = level, noise, 0
        self._pattern = None
        self._random = random.Random(seed)

    def play(self, pattern):
        self._pattern = itertools.cycle(pattern)
        return self

    def hold(self, level):
        self._pattern, self.level = None, level

    def read_u16(self):
        self.reads += 1
        level = next(self._pattern) if self._pattern else self.level
        level = self._random.gauss(level, self.noise) if self.noise else level
        return min(max(round(level), 0), 65535)

    def __call__(self, _seconds):  # so that it can be one of `pico.adc`
        return self.read_u16()


def under_a_pull(level, pad):
    """Return what a 10 kΩ track at `level` reads on an emulated pad, whose pulls are 50 kΩ."""
    sag_at_the_middle = 2.5 / 52.5
    track = 4 * level * (65535 - level) / 65535**2
    return level + 32768 * sag_at_the_middle * track * (pad.pullup_enabled - pad.pulldown_enabled)


def run(stick, samples=600):
    """Update a stick, and return each position."""
    return [(stick.update(), stick.position)[1] for _ in range(samples)]


def settled(stick, samples=300):
    """Return the set of positions that a stick gives once it has had time to settle."""
    return set(run(stick, 600 + samples)[600:])


EVEN = (1, 32768, 65535)


def plain(library, kind="Stick", travel=EVEN, noise=0, **options):
    """Return a control that reads as its sources do, less 32768, and then those sources."""
    sources = [Source(travel[1], noise, seed) for seed in range(2 if kind == "Stick" else 1)]
    calibration = library.Calibration(travel, travel, noise)
    defaults = {"calibration": calibration, "oversample": 1, "deadzone": 0, "margin": 0}
    return getattr(library, kind)(*sources, **(defaults | options)), *sources


def drive(control, sources, levels):
    """Take a sample at each row of `levels`, and return the outputs."""
    outputs = []
    for row in np.rint(levels).astype(int).reshape(len(levels), -1).tolist():
        for source, level in zip(sources, row, strict=True):
            source.level = level
        control.update()
        outputs.append(control.position if len(row) == 2 else control.value)
    return np.array(outputs)


def glide(start, end, samples):
    """A hand's move, with minimum jerk."""
    phase = np.arange(1, samples + 1) / samples
    ease = phase**3 * (10 - 15 * phase + 6 * phase**2)
    return start + np.multiply.outer(ease, np.subtract(end, start))


def ring(hertz, bounce=0.5):
    """A release from 1, at each ms."""
    phase = 2 * hertz * np.arange(1, 301) / 1000  # in half cycles
    decay = -np.log(bounce)
    return np.exp(-decay * phase) * (np.cos(np.pi * phase) + decay / np.pi * np.sin(np.pi * phase))


def hand_motion():
    """A pilot's x and y at each ms."""
    return np.loadtxt(shared_trace("hand_motion.csv"), delimiter=",", skiprows=1)[:, -2:]


class Loop:
    """A program that calls a Stick's update() every `gap_ms`, while a hand moves x.

    Places are shares of the travel from the middle. Use it in a `with` block, which lends a clock.
    """

    def __init__(self, gap_ms, place=0, noise=80, **options):
        self._gap_ms, self._now_ms, self._options = gap_ms, 0, options
        self.place, self._x = place, Source(32768 * (1 + place), noise)
        self._y = Source(noise=noise, seed=1)
        self._clock = mock.patch.object(time, "ticks_us", lambda: 1000 * self._now_ms, create=True)

    def __enter__(self):
        self._clock.start()
        self.stick = steadystick.Stick(self._x, self._y, **self._options)
        return self

    def __exit__(self, *_):
        self._clock.stop()

    def follow(self, places):
        """Take a place for each ms, and return the x that each sample gave."""
        outputs = []
        for self.place in places:
            self._now_ms += 1
            if self._now_ms % self._gap_ms == 0:
                self._x.level = 32768 * (1 + self.place)
                self.stick.update()
                outputs.append(self.stick.x / FULL)
        return outputs

    def move(self, place, duration_ms):
        return self.follow(glide(self.place, place, duration_ms))

    def hold(self, duration_ms):
        """Keep still for so long, or for one sample if that is longer."""
        return self.follow([self.place] * max(duration_ms, self._gap_ms))
