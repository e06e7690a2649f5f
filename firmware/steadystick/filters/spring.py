"""`Spring`. Its formula is in chase.py."""

from typing import Any

from ..support.numbers import is_integer, number
from ..support.types import Smoother
from ..support.viper import address, micropython
from ..support.words import words
from .base import IN_INTEGERS, LARGEST_SAMPLE, TimedFilter, is_small, within
from .chase import (
    LEAD,
    LEAD_CARRY,
    POSITION,
    POSITION_CARRY,
    RATE_DENOMINATOR,
    RATE_NUMERATOR,
    RIGID_HZ,
    chase,
)
from .time_step import SPRING_WORDS, set_rigid_rate, set_short_step, set_smoothing, set_step
from .wide import LARGEST, scale

_LONGEST_MS = 3_600_000


class Spring(TimedFilter):
    """Follows a target smoothly, `smoothing_ms` behind a steady move, with no overshoot.

    It moves at most `max_rate` units a second. With `wrap`, it takes the short way round that
    period, and its value is at least 0 and less than `wrap`. From rest, in integers, it lands
    exactly within 8 smoothing times.
    """

    _shown = ("smoothing_ms", "rate_hz", "value")

    def __init__(
        self,
        smoothing_ms: float,
        rate_hz: int | None = None,
        initial: float | None = None,
        *,
        max_rate: float | None = None,
        wrap: float | None = None,
    ) -> None:
        self._start_rate(rate_hz)
        self._max_rate, self._wrap = max_rate, wrap
        self._limits: Any = None
        self._stopwatch: Any = None
        if max_rate is None and wrap is None:
            state, formula = words(SPRING_WORDS), chase
        else:
            from .spring_limits import Limits

            self._limits = Limits(max_rate, wrap)
            state, formula = self._limits.state, self._limits.formula
        state[RATE_DENOMINATOR] = 1
        super().__init__(state, formula, None)
        self._stepping: Any = (set_short_step, formula, address(state))
        self.smoothing_ms = smoothing_ms
        if initial is not None:
            self.reset(initial)

    def _refuse(self, _value: Any) -> None:
        raise AttributeError("max_rate and wrap are fixed: give them when the Spring is made")

    max_rate = property(lambda self: self._max_rate, _refuse)
    wrap = property(lambda self: self._wrap, _refuse)

    def reset(self, value: float) -> None:
        super().reset(value)
        if self._stopwatch:
            self._stopwatch.has_begun = False

    @property
    def rate(self) -> Any:
        """How fast the value is moving, in units a second."""
        if self._twin:
            return self._twin.rate
        state = self._state
        ahead = state[LEAD] - state[POSITION]
        return scale(ahead, state[RATE_NUMERATOR], state[RATE_DENOMINATOR])

    @property
    def smoothing_ms(self) -> float:
        """The smoothing time. Changing it keeps the value and the rate."""
        return self._smoothing_ms

    @smoothing_ms.setter
    def smoothing_ms(self, smoothing_ms: float) -> None:
        smoothing_us = number("smoothing_ms", smoothing_ms, 0, _LONGEST_MS, 1000)
        self._smoothing_ms, self._smoothing_us = smoothing_ms, smoothing_us
        self._retime()

    def _retime(self) -> None:
        set_smoothing(self._state, self._smoothing_us, self.rate_hz, bool(self._max_rate))
        if self._limits:
            self._limits.retime(self._smoothing_us, self.rate_hz)
        if self._twin:
            self._twin.retime(self._smoothing_ms / 1000, 1 / self.rate_hz)

    @micropython.native
    def step(self, target: Any, target_rate: Any = 0, dt_us: Any = None) -> Any:
        """Advance toward a target that moves at `target_rate` units a second.

        With no `dt_us`, it advances by the time since the last such step.
        """
        if dt_us is None:
            dt_us = self._lap_us()
        short_step, formula, state_at = self._stepping
        try:
            is_short = (
                -LARGEST <= target_rate <= LARGEST
                and 0 <= dt_us <= LARGEST
                and -LARGEST_SAMPLE <= target <= LARGEST_SAMPLE
                and short_step(state_at, target, target_rate, dt_us)
            )
        except TypeError:  # viper refuses a float
            is_short = False
        return formula(state_at, target) if is_short else self._any_step(target, target_rate, dt_us)

    def _lap_us(self) -> Any:
        if not self._stopwatch:
            from .stopwatch import Stopwatch

            self._stopwatch = Stopwatch()
        return self._stopwatch.lap_us()

    @micropython.native  # bytecode keeps this many variables on the heap
    def _any_step(self, target: Any, target_rate: Any, dt_us: Any) -> Any:
        if not dt_us >= 0:
            raise ValueError(f"dt_us must be 0 or more, got {dt_us}")
        state = self._state
        if not self._twin and is_small(target) and not state[IN_INTEGERS]:
            self._start(int(target))
        if self._twin:
            return self._twin.step(target, target_rate, dt_us)
        if not (is_small(target) and is_integer(target_rate) and is_integer(dt_us)):
            return self._in_floats(target, target_rate, dt_us).step(target, target_rate, dt_us)
        target_rate, dt_us = int(within(target_rate, LARGEST)), int(dt_us)
        if self._limits:
            self._limits.allow_for(dt_us)
        if state[RIGID_HZ]:
            value = self._update(target)
            set_rigid_rate(state, dt_us)
            return value
        set_step(state, target_rate, dt_us, self._smoothing_us)
        return self._update(target)

    def _start(self, value: int) -> None:
        if not self._wrap:
            super()._start(value)
        elif self._limits.wrap:
            super()._start(value % self._limits.wrap)
        else:  # such as 2π, which only floats can take
            self._in_floats(value).reset(float(value))

    def _fill(self, value: int) -> None:
        state = self._state
        state[LEAD] = state[POSITION] = value << 8
        state[LEAD_CARRY] = state[POSITION_CARRY] = 0

    def _new_twin(self) -> Smoother:
        from .float_spring import FloatSpring

        twin = FloatSpring(
            self._state[POSITION] / 256, float(self.rate), self._max_rate, self._wrap
        )
        twin.retime(self._smoothing_ms / 1000, 1 / self.rate_hz)
        return twin
