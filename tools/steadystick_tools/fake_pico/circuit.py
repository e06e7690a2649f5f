"""What a Pico's ADC pins see of a control: its tracks, its capacitors, and the pads' own pulls.

Levels are shares of 3V3, and times are in seconds. This is a model, and has not been compared with
a physical board.
"""

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

_VOLTS = 3.3
_FULL_SCALE = 65535
_CODES = 4095
_LEAK_OHMS, _LEAK_LEVEL = 1e9, 0.2
_CLAMP = 1.1  # a pad's diode
_MAINS_HZ = 50
_PULL_UP, _PULL_DOWN = 8, 4
_SAMPLING_S = 0.5e-6  # a source has this long to refill the ADC's capacitor
_STEPS = 8  # for a time in which a pull is on

# Volts and amperes of one RP2040's pull-down, from issue 18 of FilipDominec/rp2daq. The last is
# extrapolated.
_MEASURED = (
    (0, 0),
    (0.85, 33e-6),
    (1.15, 42e-6),
    (1.63, 50e-6),
    (2.74, 55e-6),
    (3.01, 60e-6),
    (3.3, 60.5e-6),
)

PullOhms = float | Callable[[float], float]  # or a function of the level across the pull
Sensor = Callable[[float], tuple[float, float]]  # from a position, 0..1, to a level and its ohms


def measured_pull(across: float) -> float:
    """Return the resistance of a real pull, which is nearly a current source above 1.6 V."""
    volts = min(max(across, 0.01), 1) * _VOLTS
    for (volts_0, amps_0), (volts_1, amps_1) in pairwise(_MEASURED):
        if volts <= volts_1:
            return volts / (amps_0 + (amps_1 - amps_0) * (volts - volts_0) / (volts_1 - volts_0))
    raise AssertionError(across)


@dataclass
class Chip:
    """The ADC's side of the pins."""

    pin_farads: float = 15e-12
    sample_farads: float = 1e-12  # each conversion joins this to the pin
    sample_level: float | None = 0.18  # its charge; with None, it keeps the last input's
    short_codes: int = 0  # each rail reads so many 12-bit codes short
    last_level: float = 0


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
    """A stick's two potentiometers, on one supply, or a knob's one.

    ohms, volts     each track, and its supply
    farads          a capacitor from each pin to ground
    series_ohms     a resistor between the wiper and the pin
    feed_ohms       a resistor in the supply that both tracks share
    pull_ohms       the pad's pull; by default as measured on one RP2040, about 55 µA above 1.6 V
    noise, seed     RMS counts in each read, and their seed
    hum             the counts that a loose wiper picks up
    """

    def __init__(
        self,
        axes: int,
        clock: Callable[[], float],
        chip: Chip,
        *,
        ohms: float = 10_000,
        farads: float = 0,
        series_ohms: float = 0,
        feed_ohms: float = 0,
        volts: float = _VOLTS,
        pull_ohms: PullOhms = measured_pull,
        noise: float = 0,
        hum: float = 0,
        sensor: Sensor | None = None,
        track: Callable[[float], float] = float,  # from a position to a place on the track
        seed: int = 0,
    ) -> None:
        if ohms <= 0 or min(farads, series_ohms, feed_ohms, volts, noise, hum) < 0:
            raise ValueError("ohms must be over 0, and no other value of a stick may be negative")
        self._clock, self._now, self._chip = clock, clock(), chip
        self._ohms, self._series_ohms, self._feed_ohms = ohms, series_ohms, feed_ohms
        self._supply, self._sensor, self._track = volts / _VOLTS, sensor, track
        self._farads = farads + chip.pin_farads
        self._pull_ohms = pull_ohms if callable(pull_ohms) else lambda _across: pull_ohms
        self._noise, self._hum, self._random = noise, hum, random.Random(seed)
        self._moves = [_Move() for _ in range(axes)]
        self._cut: set[str] = set()
        self._pulls = [0] * axes
        self._rewire()
        self._levels = [min(level, _CLAMP) for level, _ in self._sources]

    def move(self, *positions: float, ms: float = 0) -> None:
        """Start a move to -1..1 on each axis. It goes on as time passes."""
        if len(positions) != len(self._moves) or not all(-1 <= each <= 1 for each in positions):
            raise ValueError(f"move() takes -1..1 for each of {len(self._moves)}, got {positions}")
        self._advance()
        self._moves = [
            _Move(move.at(self._now), (position + 1) / 2, self._now, ms / 1000)
            for move, position in zip(self._moves, positions, strict=True)
        ]
        self._rewire()

    def cut(self, wire: str) -> None:
        self._advance()
        self._cut.add(self._checked(wire))
        self._rewire()

    def mend(self, wire: str | None = None) -> None:
        """Join one wire again, or all of them."""
        self._advance()
        self._cut -= {self._checked(wire)} if wire else set(self._cut)
        self._rewire()

    def _checked(self, wire: str) -> str:
        names = (*(() if self._sensor else ("ground", "supply")), *"xy"[: len(self._moves)])
        if wire not in names:
            raise ValueError(f"a wire is one of {names}, got {wire!r}")
        return wire

    def _rewire(self) -> None:
        """Work out the level and the resistance behind each pin, and the resistance they share."""
        positions = [move.at(self._now) for move in self._moves]
        self._is_moving = self._now < self._moves[0].began + self._moves[0].seconds
        if self._sensor:
            sources, shared_ohms = [self._sensor(each) for each in positions], 0.0
        else:
            sources, shared_ohms = self._tracks([self._track(each) for each in positions])
        self._sources = [
            (_LEAK_LEVEL, _LEAK_OHMS) if name in self._cut else (level, ohms + self._series_ohms)
            for name, (level, ohms) in zip("xy", sources, strict=False)
        ]
        self._shared_ohms = 0 if len(positions) == 1 or self._cut & {"x", "y"} else shared_ohms

    def _tracks(self, places: list[float]) -> tuple[list[tuple[float, float]], float]:
        ohms, axes = self._ohms, len(places)
        if self._cut >= {"ground", "supply"}:  # the pins float, but the tracks join them
            between = ohms * sum(places) * (2 - sum(places)) / 2
            return [(_LEAK_LEVEL, _LEAK_OHMS + between / 2)] * axes, _LEAK_OHMS
        if self._cut & {"ground", "supply"}:
            # The far ends of the tracks are still joined, so each is a second way to the rail.
            level = self._supply if "ground" in self._cut else 0
            ways = [1 - place if "ground" in self._cut else place for place in places]
            sources = [(level, ohms * way * (1 - way + way / axes)) for way in ways]
            return sources, ohms * math.prod(ways) / 2
        kept = 1 / (1 + self._feed_ohms * axes / ohms)
        feed_ohms = self._feed_ohms * kept
        sources = [
            (place * self._supply * kept, place * (1 - place) * ohms + feed_ohms * place**2)
            for place in places
        ]
        return sources, feed_ohms * math.prod(places)

    def _advance(self) -> None:
        now = self._clock()
        seconds, self._now = now - self._now, now
        if seconds <= 0:
            return
        if self._is_moving:
            self._rewire()
        if self._hum:
            self._pick_up_hum(now - seconds, now)
        if self._shared_ohms or any(self._pulls):
            for _ in range(_STEPS):
                self._step(seconds / _STEPS)
            return
        for axis, (level, ohms) in enumerate(self._sources):
            left = math.exp(-seconds / ((ohms + 1) * self._farads))
            self._levels[axis] = min(level + (self._levels[axis] - level) * left, _CLAMP)

    def _pick_up_hum(self, before: float, now: float) -> None:
        """Mains reaches a loose pin through a stray capacitance, so it adds only its changes."""
        change = math.sin(2 * math.pi * _MAINS_HZ * now) - math.sin(
            2 * math.pi * _MAINS_HZ * before
        )
        size = self._hum / _FULL_SCALE * self._chip.pin_farads / self._farads
        for axis, (_, ohms) in enumerate(self._sources):
            if ohms >= _LEAK_OHMS:
                self._levels[axis] += size * change

    def _step(self, seconds: float) -> None:
        """Take a backward Euler step, in which each pin is fed `current - siemens × level`."""
        loads = []
        for level, pull in zip(self._levels, self._pulls, strict=True):
            siemens = self._farads / seconds
            current = siemens * level
            if pull:
                rail = int(pull == _PULL_UP)
                conductance = 1 / self._pull_ohms(abs(rail - level))
                siemens, current = siemens + conductance, current + conductance * rail
            loads.append((siemens, current))
        (siemens_x, current_x), (siemens_y, current_y) = loads[0], loads[-1]
        (level_x, ohms_x), (level_y, ohms_y) = self._sources[0], self._sources[-1]
        shared = self._shared_ohms
        # Solve a·x + b·y = e and c·x + d·y = f.
        a, b = 1 + ohms_x * siemens_x, shared * siemens_y
        c, d = shared * siemens_x, 1 + ohms_y * siemens_y
        e = level_x + ohms_x * current_x + shared * current_y
        f = level_y + ohms_y * current_y + shared * current_x
        x, y = (e * d - b * f) / (a * d - b * c), (a * f - c * e) / (a * d - b * c)
        self._levels = [min(x, _CLAMP), min(y, _CLAMP)][: len(loads)]

    def set_pad(self, axis: int, pad: int) -> None:
        self._advance()
        self._pulls[axis] = pad & (_PULL_UP | _PULL_DOWN)

    def level(self, axis: int) -> float:
        self._advance()
        return self._levels[axis]

    def share_charge(self, axis: int, level: float) -> None:
        """Switch a multiplexer to this axis, from a channel that was at `level`."""
        self._advance()
        self._levels[axis] += (level - self._levels[axis]) * self._chip.pin_farads / self._farads

    def counts(self, axis: int) -> int:
        """Take one conversion."""
        self._advance()
        chip, ohms = self._chip, self._sources[axis][1]
        charge = chip.last_level if chip.sample_level is None else chip.sample_level
        share = chip.sample_farads / (chip.sample_farads + self._farads)
        unfilled = math.exp(-_SAMPLING_S / ((ohms + 1) * self._farads))
        self._levels[axis] += (charge - self._levels[axis]) * share * unfilled
        chip.last_level = self._levels[axis]
        counts = chip.last_level * _FULL_SCALE
        if chip.short_codes:
            counts += 16 * chip.short_codes * (1 - 2 * counts / _FULL_SCALE)
        if self._noise:
            counts += self._random.gauss(0, self._noise)
        code = min(max(round(counts * _CODES / _FULL_SCALE), 0), _CODES)
        return code << 4 | code >> 8


class Circuit:
    """Which potentiometer each ADC pin is joined to now, and each pad's register."""

    def __init__(self, clock: Callable[[], float], is_high: Callable[[int], bool]) -> None:
        self._clock, self._is_high = clock, is_high
        self.chip = Chip()
        self.pads: dict[int, int] = {}
        self._select: dict[int, Sequence[int]] = {}
        self._inputs: dict[tuple[int, int], tuple[Wiring, int]] = {}  # by pin and channel
        self._joined: dict[int, tuple[Wiring, int] | None] = {}

    def add(self, places: Sequence[int | str], select: Sequence[int], **parts: Any) -> Wiring:
        if not 1 <= len(places) <= 2:
            raise ValueError(f"a stick has one pin or two, got {places}")
        wiring = Wiring(len(places), self._clock, self.chip, **parts)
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
                    after[0].share_charge(after[1], before[0].level(before[1]))
            if after:
                after[0].set_pad(after[1], self.pads.get(pin, 0))
            self._joined[pin] = after

    def is_wired(self, pin: int) -> bool:
        return self._joined.get(pin) is not None

    def counts(self, pin: int) -> int:
        joined = self._joined[pin]
        assert joined
        return joined[0].counts(joined[1])
