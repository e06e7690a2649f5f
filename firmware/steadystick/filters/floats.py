"""Each filter's twin in floats, which is loaded when a sample is not a small integer.

A Pico's floats have seven digits. So where a small change to a large value could be rounded away,
these work with differences, or keep what the rounding lost.
"""

import math
from typing import Any

from ..support.viper import ptr32
from .base import IN_INTEGERS
from .spring import POSITION
from .tracker import ESTIMATE, FRACTION_BITS, RATE, SLOW_HZ, STIFFNESS, TREND, USUAL_ERROR
from .window import NEWEST, RING, SIZE

_OUTSIZED = 64  # times the mean: taking such a sample from a sum leaves few digits


def _finite(number: Any) -> float:
    if not (isinstance(number, (int, float)) or hasattr(number, "__float__")):
        raise TypeError(f"a sample must be a number, got {repr(number)}")
    if not math.isfinite(number):  # it would spoil every output after it
        raise ValueError(f"a sample must be finite, got {number}")
    return float(number)


def twin_of(original: Any, values: tuple[Any, ...]) -> Any:
    """Return a twin that goes on from where the integers got to, or else from the first value."""
    for value in values:
        _finite(value)
    twin = globals()[original._twin_name](original, original._state)
    if not original._state[IN_INTEGERS]:
        twin.reset(values[0])
    return twin


class FloatFilter:
    value = 0.0

    def update(self, sample: float) -> float:
        return self._update(_finite(sample))

    def reset(self, value: float) -> None:
        self._reset(_finite(value))

    def _update(self, sample: float) -> float:
        raise NotImplementedError

    def _reset(self, value: float) -> None:
        raise NotImplementedError


class Window(FloatFilter):
    """One whose value depends only on the latest samples, which it keeps newest first."""

    def __init__(self, _original: object, state: ptr32) -> None:
        size, newest = state[SIZE], state[NEWEST] - RING
        self._samples: list[float] = [state[RING + (newest + age) % size] for age in range(size)]

    def _take(self, sample: float) -> float:
        """Keep a sample, and return the one that it pushes out."""
        leaving: float = self._samples.pop()
        self._samples.insert(0, sample)
        return leaving

    def _reset(self, value: float) -> None:
        self._samples = [value] * len(self._samples)
        self.value = value


class FloatMedian(Window):
    def _update(self, sample: float) -> float:
        self._take(sample)
        self.value = float(sorted(self._samples)[len(self._samples) // 2])
        return self.value


class FloatWeightedAverage(Window):
    def __init__(self, original: object, state: ptr32) -> None:
        super().__init__(original, state)
        weights = list(state[RING + state[SIZE] :])
        self._weights, self._total = weights, sum(weights)
        self._heaviest = weights.index(max(weights))

    def _update(self, sample: float) -> float:
        self._take(sample)
        base = self._samples[self._heaviest]
        offsets = (weight * (each - base) for weight, each in zip(self._weights, self._samples))
        self.value = base + sum(offsets) / self._total
        return self.value


class FloatSlidingAverage(Window):
    """Its running sum is of offsets from a base. Both are made afresh each lap, so none drifts."""

    _base = _offsets = 0.0
    _lap_left = 0

    def _update(self, sample: float) -> float:
        size, leaving = len(self._samples), self._take(sample)
        self._offsets += sample - leaving
        self._lap_left -= 1
        self.value = self._base + self._offsets / size
        if self._lap_left <= 0 or abs(leaving) > _OUTSIZED * abs(self.value):
            self._base, self._lap_left = sample, size
            self._offsets = sum(each - sample for each in self._samples)
            self.value = sample + self._offsets / size
        return self.value

    def _reset(self, value: float) -> None:
        super()._reset(value)
        self._lap_left = 0


def _added(total: float, lost: float, change: float) -> tuple[float, float]:
    """Add to a total, and keep what rounding loses: Kahan's sum."""
    change += lost
    new_total = total + change
    return new_total, change - (new_total - total)


class FloatSpring(FloatFilter):
    """The critically damped spring of docs/filters.md. It reads its settings from `spring`."""

    def __init__(self, spring: Any, state: ptr32) -> None:
        self._spring = spring
        self._reset(state[POSITION] / 256)
        self.rate = float(spring.rate)

    def _reset(self, value: float) -> None:
        self.value, self.rate = value, 0.0
        self._value_lost = self._rate_lost = 0.0
        self._wrap_around()

    def _update(self, sample: float) -> float:
        return self._advance(sample, 0.0, 1 / self._spring.rate_hz)

    def step(self, target: float, target_rate: float, dt_us: float) -> float:
        return self._advance(_finite(target), _finite(target_rate), _finite(dt_us) / 1e6)

    def _advance(self, target: float, target_rate: float, elapsed: float) -> float:
        spring = self._spring
        smoothing, max_rate, wrap = spring.smoothing_ms / 1000, spring.max_rate, spring.wrap
        error = self.value - target + self._value_lost
        if wrap and abs(error) > wrap / 2:
            error = (error + wrap / 2) % wrap - wrap / 2
        if smoothing:
            omega = 2 / smoothing
            error -= target_rate * smoothing
            share, decay = -math.expm1(-omega * elapsed), math.exp(-omega * elapsed)
            swing = (self.rate + omega * error) * elapsed * decay
            move = swing - error * share
            change = -self.rate * share - omega * swing
            self.rate, self._rate_lost = _added(self.rate, self._rate_lost, change)
        else:
            move = -error
            self.rate = move / elapsed if elapsed else 0.0
        if max_rate and abs(move) > max_rate * elapsed:
            move, self.rate = math.copysign(max_rate * elapsed, move), math.copysign(max_rate, move)
        elif max_rate and abs(self.rate) > max_rate:
            self.rate = math.copysign(max_rate, self.rate)
        if move == -error and not (smoothing and target_rate):  # it has landed
            self.value, self._value_lost = target, 0.0
        else:
            self.value, self._value_lost = _added(self.value, self._value_lost, move)
        self._wrap_around()
        return self.value

    def _wrap_around(self) -> None:
        wrap = self._spring.wrap
        if wrap:
            self.value = self.value % wrap % wrap  # the first can round a tiny -x up to `wrap`


class FloatAdaptiveSpring(FloatFilter):
    """The formula at the top of tracker.py, with the same numbers.

    Its position is kept as an offset from the last reading.
    """

    def __init__(self, spring: Any, _state: ptr32) -> None:
        self._spring, self._steadiness = spring, spring._steadiness / 100
        state, count = spring._tracker, 1 << FRACTION_BITS
        self._reset(state[ESTIMATE] / count)
        self._rate, self._trend = state[RATE] / count, state[TREND] / count
        self._usual_error, self._stiffness = state[USUAL_ERROR] / count, state[STIFFNESS] / 2**30

    def _reset(self, value: float) -> None:
        self.value = self._last = value
        self._offset = self._rate = self._trend = self._usual_error = 0.0
        self._stiffness = self._slackest()
        self._was_outlier = False

    def _slackest(self) -> float:
        slackest: float = 4 / (self._spring.rate_hz + 300) / self._steadiness
        return min(slackest, 1 / 64)

    def _update(self, sample: float) -> float:
        # A float's last digit is a noise too.
        sigma = max(self._spring.noise * self._steadiness, 1e-7 * abs(sample), 1e-30)
        moved, self._last = sample - self._last, sample
        self._offset += self._rate - moved
        is_outlier = abs(self._offset) > 3 * sigma + 4 * self._usual_error
        if not is_outlier:
            output = self._correct(-self._offset, sigma)
        elif self._was_outlier:
            output, is_outlier = self._start_afresh(moved, sigma), False
        elif self._offset * self._rate > 0:  # coast, though not past a signal that has stopped
            start = self._offset - self._rate
            output = start if start * self._rate > 0 else 0.0
        else:
            output = self._offset
        self._was_outlier = is_outlier
        self.value = sample + output
        return self.value

    def _correct(self, error: float, sigma: float) -> float:
        self._usual_error += (abs(error) - self._usual_error) / 8
        self._trend += (error - self._trend) / 16
        drive = max(abs(self._trend) / sigma - 17 / 32, 0) + abs(self._rate) / (8 * sigma)
        k = self._stiffness + min(drive, 8) / 8 - 3 * self._stiffness**2 / 8
        k = self._stiffness = min(max(k, self._slackest()), 5 / 8)
        self._offset += (2 * k - k * k) * error
        self._rate += k * k * error
        if k <= 1 / 64:
            self._rate -= self._rate / 16
            return self._offset
        output = self._offset + self._trend / 4
        is_ahead = self._rate > sigma if output > 0 else -self._rate > sigma
        return 0.0 if is_ahead and self._spring.rate_hz <= SLOW_HZ else output

    def _start_afresh(self, moved: float, sigma: float) -> float:
        is_noise = abs(moved) < 4 * sigma
        self._offset, self._rate = (-moved / 2, 0.0) if is_noise else (0.0, moved)
        self._usual_error += (abs(moved) - self._usual_error) / 8
        self._trend, self._stiffness = 0.0, 1 / 8
        return self._offset
