"""Real potentiometers behind the ADC's pins, which feel the pads' pulls.

This is a model, and has not been compared with a physical board. Levels are shares of 3V3.
"""

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass

_FULL_SCALE = 65535
_CODES = 4095
_PIN_FARADS = 20e-12
_LEAK_OHMS, _LEAK_LEVEL = 1e9, 0.2
_CLAMP = 1.1  # a pad's diode
_MAINS_HZ = 50
_PULL_UP, _PULL_DOWN = 8, 4

PullOhms = float | Callable[[float], float]  # or a function of the level across the pull


@dataclass
class _Move:
    start: float = 0.5
    end: float = 0.5
    began: float = 0
    seconds: float = 0

    def at(self, now: float) -> float:
        if now >= self.began + self.seconds:
            return self.end
        phase = (now - self.began) / self.seconds  # a hand moves with the least jerk
        return self.start + (self.end - self.start) * phase**3 * (10 - 15 * phase + 6 * phase**2)


class Wiring:
    """A stick's two potentiometers, or a knob's one. docs/testing.md describes it."""

    def __init__(
        self,
        axes: int,
        clock: Callable[[], float],
        *,
        ohms: float = 10_000,
        farads: float = 0,
        series_ohms: float = 0,
        volts: float = 3.3,
        pull_ohms: PullOhms = 60_000,
        noise: float = 0,
        hum: float = 0,
    ) -> None:
        if ohms <= 0 or min(farads, series_ohms, volts, noise, hum) < 0:
            raise ValueError("ohms must be over 0, and no other value of a stick may be negative")
        self._clock, self._now = clock, clock()
        self._ohms, self._series_ohms, self._supply = ohms, series_ohms, volts / 3.3
        self._farads = farads + _PIN_FARADS
        self._pull_ohms = pull_ohms if callable(pull_ohms) else lambda _across: pull_ohms
        self._noise, self._hum, self._random = noise, hum, random.Random(0)
        self._moves = [_Move() for _ in range(axes)]
        self._cut: set[str] = set()
        self._pads = [0] * axes
        self._levels = [self._supply / 2] * axes

    def move(self, *positions: float, ms: float = 0) -> None:
        """Start a move to -1..1 on each axis. It goes on as time passes."""
        if len(positions) != len(self._moves) or not all(-1 <= each <= 1 for each in positions):
            raise ValueError(f"move() takes -1..1 for each of {len(self._moves)}, got {positions}")
        self._advance()
        self._moves = [
            _Move(move.at(self._now), (position + 1) / 2, self._now, ms / 1000)
            for move, position in zip(self._moves, positions, strict=True)
        ]

    def cut(self, wire: str) -> None:
        self._advance()
        self._cut.add(self._checked(wire))

    def mend(self, wire: str | None = None) -> None:
        """Join one wire again, or all of them."""
        self._advance()
        self._cut -= {self._checked(wire)} if wire else set(self._cut)

    def _checked(self, wire: str) -> str:
        names = ("ground", "supply", *"xy"[: len(self._moves)])
        if wire not in names:
            raise ValueError(f"a wire is one of {names}, got {wire!r}")
        return wire

    def _is_floating(self, axis: int) -> bool:
        return "xy"[axis] in self._cut or {"ground", "supply"} <= self._cut

    def _source(self, axis: int, now: float) -> tuple[float, float]:
        """Return the level and the resistance behind one pin."""
        if self._is_floating(axis):
            return _LEAK_LEVEL, _LEAK_OHMS
        position = self._moves[axis].at(now)
        if not self._cut & {"ground", "supply"}:
            return position * self._supply, position * (1 - position) * self._ohms
        level, to_live_end = (
            (self._supply, 1 - position) if "ground" in self._cut else (0, position)
        )
        if len(self._moves) == 2:  # the long way round, through the other track, is in parallel
            to_live_end *= 1 - to_live_end / 2
        return level, to_live_end * self._ohms

    def _advance(self) -> None:
        now = self._clock()
        for axis, pad in enumerate(self._pads if now > self._now else ()):
            level, ohms = self._source(axis, now)
            ohms = max(ohms + self._series_ohms, 1)
            if pad & (_PULL_UP | _PULL_DOWN):
                rail = int(bool(pad & _PULL_UP))
                share = ohms / (ohms + self._pull_ohms(abs(rail - self._levels[axis])))
                level, ohms = level + (rail - level) * share, ohms * (1 - share)
            left = math.exp((self._now - now) / (ohms * self._farads))
            self._levels[axis] = min(level + (self._levels[axis] - level) * left, _CLAMP)
        self._now = now

    def set_pad(self, axis: int, pad: int) -> None:
        self._advance()
        self._pads[axis] = pad

    def share_charge(self, axis: int, counts: float) -> None:
        """Switch a multiplexer to this axis, from a channel that was at `counts`."""
        self._advance()
        self._levels[axis] += (counts / _FULL_SCALE - self._levels[axis]) * (
            _PIN_FARADS / self._farads
        )

    def counts(self, axis: int) -> int:
        """Return what the ADC reads now."""
        self._advance()
        counts = self._levels[axis] * _FULL_SCALE
        if self._noise:
            counts += self._random.gauss(0, self._noise)
        if self._hum and self._is_floating(axis):
            size = self._hum * _PIN_FARADS / self._farads
            counts += size * math.sin(2 * math.pi * _MAINS_HZ * self._now)
        code = min(max(round(counts * _CODES / _FULL_SCALE), 0), _CODES)
        return code << 4 | code >> 8


class Circuit:
    """Which potentiometer each ADC pin is joined to now, and each pad's register."""

    def __init__(self, clock: Callable[[], float], is_high: Callable[[int], bool]) -> None:
        self._clock, self._is_high = clock, is_high
        self.pads: dict[int, int] = {}
        self._select: dict[int, Sequence[int]] = {}
        self._inputs: dict[tuple[int, int], tuple[Wiring, int]] = {}  # by pin and channel
        self._joined: dict[int, tuple[Wiring, int] | None] = {}

    def add(self, places: Sequence[int | str], select: Sequence[int], **parts: float) -> Wiring:
        if not 1 <= len(places) <= 2:
            raise ValueError(f"a stick has one pin or two, got {places}")
        wiring = Wiring(len(places), self._clock, **parts)
        for axis, place in enumerate(places):
            pin, _, channel = str(place).partition(":")
            if pin not in ("26", "27", "28") or bool(channel) != bool(select):
                raise ValueError(
                    f'a pin is 26, 27 or 28, or with select=, one like "26:0", got {place!r}'
                )
            self._select[int(pin)] = select
            self._inputs[int(pin), int(channel or 0)] = wiring, axis
        self.rejoin()
        return wiring

    def rejoin(self) -> None:
        """Follow a change of a pad, or of a multiplexer's select pins."""
        for pin, select in self._select.items():
            channel = sum(self._is_high(each) << bit for bit, each in enumerate(select))
            before, after = self._joined.get(pin), self._inputs.get((pin, channel))
            if before and before != after:
                before[0].set_pad(before[1], 0)
                if after and select:
                    after[0].share_charge(after[1], before[0].counts(before[1]))
            if after:
                after[0].set_pad(after[1], self.pads.get(pin, 0))
            self._joined[pin] = after

    def is_wired(self, pin: int) -> bool:
        return self._joined.get(pin) is not None

    def counts(self, pin: int) -> int:
        joined = self._joined[pin]
        assert joined
        return joined[0].counts(joined[1])
