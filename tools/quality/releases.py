"""Simulated releases and deliberate moves, at 2 kHz, in fractions of full travel."""

from dataclasses import dataclass

import numpy as np

from steadystick_tools.analysis.signals import Floats

LEAD_MS = 120  # each case moves from centre to its start, and waits until then
_TIME_MS = np.arange(2 * (LEAD_MS + 200)) / 2
_SUBSTEPS = 20


@dataclass(frozen=True)
class Mechanism:
    """`hertz` and `bounce` describe the first swing past centre, after a clean, full release.

    A linear spring rings as a damped sine. A preloaded one pulls with constant force, and loses
    speed at each pass through centre, so its ring quickens as it dies, as real captures do.
    """

    hertz: float
    bounce: float
    is_preloaded: bool
    skew: float = 0  # x rings this much faster, and y this much slower
    overtravel: float = 1  # above 1, the reading clips before the stick meets its gate
    ripple: float = 0  # an uneven track: the most that it misreads by


@dataclass(frozen=True)
class Case:
    kind: str
    mechanism: Mechanism
    target: Floats  # where a move ends; for a release, the unit vector to the far side
    path: Floats


def _ease(time_ms: Floats, duration_ms: float) -> Floats:
    phase = np.clip(time_ms / duration_ms, 0, 1)[:, np.newaxis]
    return np.asarray(phase**3 * (10 - 15 * phase + 6 * phase**2))


def _case(kind: str, mechanism: Mechanism, target: Floats, path: Floats) -> Case:
    read = path + mechanism.ripple * np.sin(2 * np.pi * path / 0.4)
    return Case(kind, mechanism, target, np.clip(read, -1, 1))


def _sides(random: np.random.Generator, count: int) -> Floats:
    angles = random.uniform(0, 2 * np.pi, count)
    return np.asarray(np.c_[np.cos(angles), np.sin(angles)])


def releases(
    random: np.random.Generator, sticks: list[Mechanism], least: float = 0.5
) -> list[Case]:
    """Let each go at any angle, from `least` to full, by a thumb that slips off over 0 to 3 ms."""

    def column(name: str) -> Floats:
        return np.array([[getattr(stick, name)] for stick in sticks], dtype=float)

    sides = _sides(random, len(sticks))
    position = sides * random.uniform(least, 1, (len(sticks), 1))
    bounce, is_preloaded = column("bounce"), column("is_preloaded") > 0
    swing_ms = 500 / (column("hertz") * (1 + column("skew") * [1, -1]))
    decay = -np.log(bounce) / swing_ms
    stiffness, pull = (np.pi / swing_ms) ** 2 + decay**2, 8 * bounce / swing_ms**2 * np.abs(sides)
    begins, slip_ms = (
        LEAD_MS + random.uniform(0, 1, bounce.shape),
        random.uniform(0.01, 3, bounce.shape),
    )

    paths = position[:, np.newaxis] * _ease(_TIME_MS, 60)
    speed, step = np.zeros_like(position), 0.5 / _SUBSTEPS
    for place in range(2 * LEAD_MS, len(_TIME_MS)):
        paths[:, place] = position
        for time_ms in _TIME_MS[place] + step * np.arange(_SUBSTEPS):
            force = np.where(
                is_preloaded, pull * np.sign(position), stiffness * position + 2 * decay * speed
            )
            speed -= force * np.clip((time_ms - begins) / slip_ms, 0, 1) * step
            moved = position + speed * step
            speed *= np.where(is_preloaded & (moved * position < 0), bounce**0.5, 1)
            position = moved
    return [
        _case("release", stick, -side, path * stick.overtravel)
        for stick, side, path in zip(sticks, sides, paths, strict=True)
    ]


def make_cases(
    seed: int,
    count: int,
    hertz: tuple[float, float] = (30, 120),
    bounce: tuple[float, float] = (0.15, 0.6),
    overtravel: float = 1,
    ripple: float = 0,
) -> list[Case]:
    """Return four releases, and one of each deliberate move, for each of `count` sticks."""
    random = np.random.default_rng(seed)
    uniform = random.uniform
    sticks = [
        Mechanism(
            uniform(*hertz), uniform(*bounce), n % 2 == 1, uniform(-0.03, 0.03), overtravel, ripple
        )
        for n in range(count)
    ]
    cases = releases(random, 4 * sticks)
    for stick, side in zip(sticks, _sides(random, count), strict=True):
        for kind, start, end, duration_ms in (
            ("reversal", -side, side, uniform(15, 80)),
            ("from centre", 0 * side, side, uniform(8, 40)),
            ("part way", -side, side * uniform(0.2, 0.6), uniform(15, 80)),
        ):
            move = _ease(_TIME_MS - LEAD_MS - uniform(0, 1), duration_ms)
            cases.append(
                _case(kind, stick, end, start * _ease(_TIME_MS, 60) + (end - start) * move)
            )
    return cases
