"""Stand-ins for a stick and a board, and the paths that tests share."""

import itertools
import random
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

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
        return min(max(round(self._random.gauss(level, self.noise)), 0), 65535)


def run(stick, samples=600):
    """Update a stick, and return each position."""
    return [(stick.update(), stick.position)[1] for _ in range(samples)]


def settled(stick, samples=300):
    """Return the set of positions that a stick gives once it has had time to settle."""
    return set(run(stick, 600 + samples)[600:])


class FakeBoard:
    """Enough of `machine` and of MicroPython's `time` for the library, on a clock of its own."""

    def __init__(self):
        self.now_us = 0
        self.adcs = {pin: Source(seed=pin) for pin in (26, 27, 28, 29)}
        self.levels, self.pulls, self.duties = {}, {}, {}
        self.timers = []
        self.has_hard_timers = True
        self.on_sleep = lambda: None
        board = self

        class Pin:
            IN, PULL_UP = "in", "up"

            def __init__(self, number):
                if not 0 <= number < 30:
                    raise ValueError("invalid pin")
                self.number = number

            def __eq__(self, other):
                return self.number == other.number

            def init(self, mode, pull):
                board.pulls[self.number] = pull

            def value(self):
                return board.levels.get(self.number, 1)

        class Timer:
            def __init__(self, _number):
                self.hard = False

            def init(self, *, freq, callback, **hard):
                if hard and not board.has_hard_timers:
                    raise TypeError("extra keyword arguments given")
                self.hard, self.callback, self.period = bool(hard), callback, 1_000_000 // freq
                self.due = board.now_us + self.period
                board.timers.append(self)

            def deinit(self):
                board.timers.remove(self)

        def pwm(pin, freq, duty_u16):
            board.duties[pin.number] = duty_u16
            return SimpleNamespace(duty_u16=lambda duty: board.duties.update({pin.number: duty}))

        self.machine = SimpleNamespace(
            Pin=Pin, Timer=Timer, PWM=pwm, ADC=lambda pin: board.adcs[pin.number]
        )
        self.time = {
            "ticks_us": lambda: board.now_us % TICKS,
            "ticks_diff": lambda end, start: (end - start + TICKS // 2) % TICKS - TICKS // 2,
            "sleep_us": self.sleep_us,
            "sleep_ms": lambda duration: self.sleep_us(1000 * duration),
        }

    def sleep_us(self, duration):
        end = self.now_us + duration
        while self.timers and (timer := min(self.timers, key=lambda each: each.due)).due <= end:
            self.now_us = max(self.now_us, timer.due)
            timer.due += timer.period
            timer.callback(timer)
        self.now_us = end
        self.on_sleep()

    def stall_us(self, duration):
        """Let time pass with callbacks held back, as a collection does. They then come at once."""
        self.now_us += duration
