"""The critically damped spring of docs/filters.md, in floats. Times are in seconds."""

import math
from typing import TypeAlias

from ..support.viper import micropython
from .floats import finite

_Shares: TypeAlias = tuple[float, float, float, float] | None  # none if it is rigid


class FloatSpring:
    """`value` and `rate` each keep what their last sum lost to rounding, as Kahan's sum does."""

    def __init__(
        self, value: float, rate: float, max_rate: float | None, wrap: float | None
    ) -> None:
        self._max_rate, self._wrap = max_rate, wrap
        self.reset(value)
        self.rate = rate

    def reset(self, value: float) -> None:
        self.value, self.rate = _wrapped(value, self._wrap) if self._wrap else value, 0.0
        self._value_lost = self._rate_lost = 0.0

    def retime(self, smoothing: float, period: float) -> None:
        self._smoothing, self._period = smoothing, period
        self._period_shares = self._shares(period)

    def _shares(self, elapsed: float) -> _Shares:
        """Return the exact step: what the error and the rate add to the value, then to the rate."""
        if not self._smoothing:
            return None
        omega = 2 / self._smoothing
        faded, swing = math.expm1(-omega * elapsed), elapsed * math.exp(-omega * elapsed)
        return faded + omega * swing, swing, -omega * omega * swing, faded - omega * swing

    def update(self, sample: float) -> float:
        return self._advance(finite(sample), 0, self._period, self._period_shares)

    def step(self, target: float, target_rate: float, dt_us: float) -> float:
        ahead, elapsed = finite(target_rate) * self._smoothing, finite(dt_us) / 1e6
        return self._advance(finite(target), ahead, elapsed, self._shares(elapsed))

    @micropython.native  # bytecode keeps this many variables on the heap
    def _advance(self, target: float, ahead: float, elapsed: float, shares: _Shares) -> float:
        error = self.value - target + self._value_lost
        if self._wrap and abs(error) > self._wrap / 2:
            error = (error + self._wrap / 2) % self._wrap - self._wrap / 2
        if ahead:
            error -= ahead
        if shares:
            error_to_value, rate_to_value, error_to_rate, rate_to_rate = shares
            rate = self.rate
            move = error * error_to_value + rate * rate_to_value
            change = error * error_to_rate + rate * rate_to_rate + self._rate_lost
            self.rate = rate + change
            self._rate_lost = change - (self.rate - rate)
        else:
            move = -error
            self.rate = move / elapsed if elapsed else 0.0
        if self._max_rate:
            move = self._limited(move, self._max_rate, elapsed)
        if move == -error and not ahead:  # it has landed
            value, self._value_lost = target, 0.0
        else:
            move += self._value_lost
            value = self.value + move
            self._value_lost = move - (value - self.value)
        self.value = _wrapped(value, self._wrap) if self._wrap else value
        return self.value

    def _limited(self, move: float, max_rate: float, elapsed: float) -> float:
        """As in spring_limits.py, what the move is held back by goes into the rate."""
        allowed = min(max(move, -max_rate * elapsed), max_rate * elapsed)
        if self._smoothing:
            self.rate += (move - allowed) * 2 / self._smoothing
        self.rate = min(max(self.rate, -max_rate), max_rate)
        return allowed


def _wrapped(value: float, wrap: float) -> float:
    return value % wrap % wrap  # the first can round a tiny -x up to `wrap`
