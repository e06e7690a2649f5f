"""Simulated hands on simulated sticks.

A play is about half a minute of one stick in use, from power-on. Each stick and hand is drawn from
a seed: where it rests, how it rings, whether it clips, whether y has a spring, whether a thumb is
on it at power-on. Positions are fractions of the way from the middle of the range to a rail.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from steadystick.support.rules import MIDDLE, TOP
from steadystick_tools.analysis.signals import Floats, Ints

SETTLE_MS = 600  # a stick that is let go must read 0 by then
_ARRIVING_MS = 150  # and one that is held must read where it is
RING_MS = 200
_PUSHES = 14


@dataclass
class Play:
    rest: Floats
    calibrated_rest: Floats | None
    noise: float  # RMS counts in a sample
    has_y_spring: bool
    path: Floats = field(default_factory=lambda: np.empty((0, 2)))  # one row a ms, unclipped
    marks: list[tuple[str, int, int]] = field(default_factory=list)  # kind, first ms, end

    def readings(self, path: Floats, seed: int) -> Ints:
        noise = np.random.default_rng(seed).normal(0, self.noise, path.shape)
        return np.asarray(np.clip(np.round(MIDDLE * (1 + path) + noise), 0, TOP).astype(int))


class Hand:
    """Adds moves to a play's path. `at` is the distance from the rest."""

    def __init__(self, play: Play, random: np.random.Generator) -> None:
        self.play, self.random = play, random
        self.at: Floats = np.zeros(2)
        self.hertz, self.bounce = random.uniform(35, 100), random.uniform(0.15, 0.7)
        self.throw = random.choice([1, 1, 1.15, 1.6])  # above 1, it clips before it meets its gate

    def add(self, moves: Floats, kind: str = "", skip_ms: int = 0) -> None:
        start = len(self.play.path)
        self.play.path = np.concatenate([self.play.path, self.play.rest + moves])
        self.at = moves[-1]
        if kind:
            self.play.marks.append((kind, start + skip_ms, len(self.play.path)))

    def somewhere(self, least: float, most: float) -> Floats:
        random = self.random
        angle = random.choice([random.uniform(0, 4), float(random.integers(4))]) * np.pi / 2
        return np.asarray(random.uniform(least, most) * np.array([np.cos(angle), np.sin(angle)]))

    def move(self, to: Floats, duration_ms: float, kind: str = "") -> None:
        phase = np.linspace(0, 1, int(duration_ms))[:, np.newaxis]
        self.add(self.at + (to - self.at) * phase**3 * (10 - 15 * phase + 6 * phase * phase), kind)

    def hold(self, duration_ms: float, kind: str = "hold") -> None:
        seconds = np.arange(int(duration_ms))[:, np.newaxis] / 1000
        size = self.random.choice([0, 0.002, 0.006])
        wander = size * np.sin(self.random.uniform(2, 20, 2) * seconds)
        self.add(self.at + wander, kind, _ARRIVING_MS)

    def ring(self, wave: Callable[[Floats], Floats]) -> Floats:
        turns = self.hertz * np.arange(RING_MS)[:, np.newaxis] / 1000
        return np.asarray(self.bounce ** (2 * turns) * wave(2 * np.pi * turns))

    def knock(self) -> None:
        self.add(self.at + self.somewhere(0.1, 0.5) * self.ring(np.sin))

    def let_go(self, springs_back: bool) -> None:
        has_y_spring = self.play.has_y_spring
        home = np.where([True, has_y_spring], self.random.uniform(-0.004, 0.004, 2), self.at)
        if springs_back:
            lead = -np.log(self.bounce) / np.pi
            free = self.ring(lambda angle: np.cos(angle) + lead * np.sin(angle))
            self.add(home + (self.at - home) * free, "release" if has_y_spring else "")
        else:
            self.move(home, self.random.uniform(100, 200))
        rest_ms = int(self.random.uniform(700, 1500))
        self.add(np.tile(home, (rest_ms, 1)), "rest", SETTLE_MS - RING_MS)

    def tap_twice(self) -> None:
        start, to, uniform = self.at, self.somewhere(0.7, 1), self.random.uniform
        for kind in ("", "tap"):
            self.move(to, uniform(15, 40), kind)
            self.hold(uniform(20, 60), "")
            self.move(start, uniform(15, 40))
            self.hold(uniform(10, 60), "")

    def push(self) -> None:
        is_light = self.random.random() < 0.35
        to = self.somewhere(0.08, 0.2) if is_light else self.somewhere(0.2, self.throw)
        self.move(to, self.random.uniform(30, 400))
        if self.random.random() < 0.15:
            self.knock()
        self.hold(self.random.uniform(300, 1500))


def make_play(seed: int) -> Play:
    random = np.random.default_rng(seed)
    rest = random.uniform(-1, 1, 2) * random.choice([0.03, 0.03, 0.06, 0.12])
    has_y_spring, is_calibrated = random.random() > 0.15, random.random() < 0.4
    is_cold, has_thumb = is_calibrated and random.random() < 0.3, random.random() < 0.3
    drift = is_cold * random.uniform(-0.08, 0.08, 2) * [1, has_y_spring]
    calibrated_rest = rest + drift if is_calibrated or not has_y_spring else None
    play = Play(rest, calibrated_rest, random.uniform(20, 200), has_y_spring)
    hand = Hand(play, random)
    if has_thumb:
        hand.at = hand.somewhere(0.08, random.choice([0.4, hand.throw]))
        hand.hold(random.uniform(500, 2000), "")
        hand.let_go(random.random() < 0.5)
    else:
        hand.add(np.zeros((1000, 2)), "rest", SETTLE_MS)
    for _ in range(_PUSHES):
        if has_y_spring and random.random() < 0.15:
            hand.tap_twice()
        for _ in range(random.integers(1, 3)):
            hand.push()
        hand.let_go(random.random() < 0.6)
    return play
