"""A critically damped spring, exact for any time step.

The spring is kept as its position and its *lead*: position + rate * T/2, for smoothing time T.
In those terms the exact step, with s = 2 * elapsed / T, is the same chase done twice:

    lead     moves `share` of the way to the goal
    position moves `share` of the way to (old lead + `blend` of the way to the goal)

where share = 1 - exp(-s) and blend = 1 - s * exp(-s) / share. Both lie in 0..1, so the
spring never leaves the span of what it was given, and nothing can overflow.
"""

from typing import Any

from ..support.numbers import is_integer, number
from ..support.viper import address, micropython, object, ptr32, uint
from ..support.words import words
from .base import FILTER_WORDS, IN_INTEGERS, LARGEST_SAMPLE, VALUE, TimedFilter, is_small, within
from .wide import LARGEST, multiply, scale

LEAD = FILTER_WORDS  # Q8 counts
POSITION = LEAD + 1
LEAD_CARRY = LEAD + 2  # 15 more bits of each, so that tiny moves add up
POSITION_CARRY = LEAD + 3
RIGID_HZ = LEAD + 4  # the sample rate while T is 0, otherwise 0
_RATE_NUMERATOR = LEAD + 5  # rate = (lead - position) * numerator / denominator
_RATE_DENOMINATOR = LEAD + 6  # 2T in a unit that fits, unless T is 0
_SHARE = LEAD + 7  # Q30
_BLEND = LEAD + 8  # Q15
_AHEAD = LEAD + 9  # from the target to the goal: its rate * T during a step(), otherwise 0
_PERIOD_SHARE = LEAD + 10  # what a step() leaves behind for update()
_PERIOD_BLEND = LEAD + 11
_SHORT_US = LEAD + 12  # steps below this, T/8, are short
_STRIDE_HIGH = LEAD + 13  # s for one µs: Q30, and 12 more bits
_STRIDE_LOW = LEAD + 14
_AHEAD_GAIN = LEAD + 15  # Q15: _AHEAD for a rate of one
_MODEST_RATE = LEAD + 16  # up to this, rate * T is within reach
SPRING_WORDS = LEAD + 17

_REACH = 2_000_000 << 8  # rates count for at most this, so gaps stay below 2^30
_ONE = 1 << 15
_LONGEST_MS = 3_600_000
_SHORT_SMOOTHING_US = 2_000_000  # the short step's words have room for this
_LONG_SMOOTHING_US = 250_000_000  # above this, 4T in µs would not fit
_RATE_SCALE = 15625  # 2 * 10^6 / T in µs, over Q8's 256, is this / 2T


@micropython.viper
def chase(state: ptr32, target: int) -> int:
    goal = (target << 8) + state[_AHEAD]
    if state[RIGID_HZ]:
        gap = goal - state[POSITION]
        if gap > _REACH:
            gap = _REACH
        elif gap < -_REACH:
            gap = -_REACH
        state[LEAD] = goal + gap
        state[POSITION] = goal
        state[_RATE_NUMERATOR] = state[RIGID_HZ]
        state[_RATE_DENOMINATOR] = 256
        state[VALUE] = target
        return target

    # Each chase is a 30-bit gap times a 30-bit share, from four products below 2^30.
    # It is written out twice because a loop adds a quarter to the time.
    share_high = state[_SHARE] >> 15
    share_low = state[_SHARE] & 0x7FFF
    gap = goal - state[LEAD]
    high = gap >> 15
    low = gap & 0x7FFF
    gap = state[LEAD] + high * state[_BLEND] + (low * state[_BLEND] >> 15) - state[POSITION]
    fine = high * share_low + low * share_high + (low * share_low >> 15) + state[LEAD_CARRY]
    state[LEAD_CARRY] = fine & 0x7FFF
    state[LEAD] = state[LEAD] + high * share_high + (fine >> 15)

    high = gap >> 15
    low = gap & 0x7FFF
    fine = high * share_low + low * share_high + (low * share_low >> 15) + state[POSITION_CARRY]
    state[POSITION_CARRY] = fine & 0x7FFF
    state[POSITION] = state[POSITION] + high * share_high + (fine >> 15)
    state[VALUE] = (state[POSITION] + 128) >> 8
    state[_SHARE] = state[_PERIOD_SHARE]
    state[_BLEND] = state[_PERIOD_BLEND]
    state[_AHEAD] = 0
    return state[VALUE]


@micropython.viper
def _set_time_step(state: ptr32, elapsed: int, smoothing: int) -> object:
    # Works out share and blend. The times are in one unit, with elapsed < 2^25, smoothing < 2^29.
    if elapsed >> 4 >= smoothing:  # exp(-32) is nothing
        state[_SHARE] = _ONE
        state[_SHARE] <<= 15  # a literal this large would be an object
        state[_BLEND] = _ONE
        return None
    doublings = 0  # the series needs s <= 1/4, so a longer step is a short one, doubled
    while smoothing >> 3 < elapsed:
        smoothing <<= 1
        doublings += 1
    stride = 0  # s by long division; it and all below are Q30
    for _ in range(31):
        elapsed <<= 1
        stride <<= 1
        if elapsed >= smoothing:
            elapsed -= smoothing
            stride += 1

    share = 0
    term = 7 if stride >> 24 else 4
    while term:
        share = (stride - int(multiply(stride, share)) + (term >> 1)) // term
        term -= 1
    swing = stride - int(multiply(stride, share))  # s * exp(-s)
    for _ in range(doublings):
        left = LARGEST - share
        share += int(multiply(share, left))
        swing = int(multiply(swing << 1, left))
    state[_SHARE] = share

    excess = share - swing
    while share >> 16:
        share >>= 1
        excess >>= 1
    state[_BLEND] = ((excess << 15) + (share >> 1)) // share if excess > 0 else 0


def _set_any_time_step(state: ptr32, elapsed: int, smoothing: int) -> None:
    """Take both times down to a unit in which they fit."""
    fitted, rough = elapsed, smoothing
    while fitted >> 25 or rough >> 29:
        fitted, rough = fitted >> 1, rough >> 1
    if smoothing >> 29 and fitted:  # keep the ratio, though `fitted` has few bits left
        rough = min(smoothing * fitted // elapsed, (1 << 29) - 1)
    _set_time_step(state, fitted, rough)


@micropython.viper
def _set_short_step(state_at: uint, _target: int, target_rate: int, dt_us: int) -> bool:
    # The usual case, by series: s is at most 1/4, so its Q17 products stay within 2^31.
    state = ptr32(state_at)
    size = abs(target_rate)
    if dt_us >= state[_SHORT_US] or size > state[_MODEST_RATE] or not state[IN_INTEGERS]:
        return False
    stride = dt_us * state[_STRIDE_HIGH] + (dt_us * state[_STRIDE_LOW] >> 12)
    s = (stride + 4096) >> 13
    # share = s (1 - s/2 + s^2/6 - s^3/24 + s^4/120), and blend = s/2 - s^2/12 + s^4/720
    shortfall = s * (65535 - (s * (21845 - (s * (5461 - (s >> 7)) >> 17)) >> 17)) >> 15
    state[_SHARE] = stride - ((stride >> 13) * shortfall >> 6)
    state[_BLEND] = (s * (32768 - (s * 5458 >> 17)) + 131072) >> 18
    low = state[_AHEAD_GAIN] & 0x7FFF
    fine = (target_rate >> 15) * low + ((target_rate & 0x7FFF) * low >> 15)
    state[_AHEAD] = target_rate * (state[_AHEAD_GAIN] >> 15) + fine
    return True


class Spring(TimedFilter):
    """Follows a target smoothly, `smoothing_ms` behind a steady move, with no overshoot.

    It moves at most `max_rate` units a second. With `wrap`, it takes the short way round that
    period, and its value is at least 0 and less than `wrap`. From rest, in integers, it lands
    exactly within 8 smoothing times.
    """

    _twin_name = "FloatSpring"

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
        state[_RATE_DENOMINATOR] = 1
        super().__init__(state, formula, None)
        self._stepping: Any = (_set_short_step, formula, address(state))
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
        return scale(ahead, state[_RATE_NUMERATOR], state[_RATE_DENOMINATOR])

    @property
    def smoothing_ms(self) -> float:
        """The smoothing time. Changing it keeps the value and the rate."""
        return self._smoothing_ms

    @smoothing_ms.setter
    def smoothing_ms(self, smoothing_ms: float) -> None:
        smoothing_us = number("smoothing_ms", smoothing_ms, 0, _LONGEST_MS, 1000)
        self._smoothing_ms, self._smoothing_us = smoothing_ms, smoothing_us
        state = self._state
        state[RIGID_HZ] = 0 if smoothing_us else self.rate_hz
        has_short_steps = smoothing_us <= _SHORT_SMOOTHING_US and not self._max_rate
        state[_SHORT_US] = smoothing_us // 8 if has_short_steps else 0
        if self._limits:
            self._limits.retime(smoothing_us, self.rate_hz)
        if not smoothing_us:
            return
        # Big integers are fine here.
        ahead = (state[LEAD] - state[POSITION]) * state[_RATE_NUMERATOR] * 2 * smoothing_us
        ahead //= state[_RATE_DENOMINATOR] * _RATE_SCALE
        state[LEAD] = within(state[POSITION] + ahead, _REACH)
        unit_us = 25 if smoothing_us > _LONG_SMOOTHING_US else 1
        state[_RATE_NUMERATOR] = _RATE_SCALE // unit_us
        state[_RATE_DENOMINATOR] = 2 * smoothing_us // unit_us
        # Time in units of 1/rate_hz µs makes a period exactly 10^6, which 64 divides.
        smoothing = smoothing_us * self.rate_hz
        shift = 6 if smoothing >> 26 else 0
        _set_any_time_step(state, 1_000_000 >> shift, smoothing >> shift)
        state[_PERIOD_SHARE], state[_PERIOD_BLEND] = state[_SHARE], state[_BLEND]
        if state[_SHORT_US]:
            state[_STRIDE_HIGH], state[_STRIDE_LOW] = divmod((1 << 43) // smoothing_us, 1 << 12)
            state[_AHEAD_GAIN] = ((smoothing_us << 23) + 500_000) // 1_000_000
            state[_MODEST_RATE] = min((_REACH << 15) // state[_AHEAD_GAIN], 1 << 24)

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
        if self._twin or not (is_small(target) and is_integer(target_rate) and is_integer(dt_us)):
            return self._in_floats(target, target_rate, dt_us).step(target, target_rate, dt_us)
        target_rate, dt_us = int(within(target_rate, LARGEST)), int(dt_us)
        if self._limits:
            self._limits.allow_for(dt_us)
        if state[RIGID_HZ]:
            value = self._update(target)
            state[_RATE_NUMERATOR] = _RATE_SCALE if dt_us else 0
            state[_RATE_DENOMINATOR] = 4 * within(dt_us, LARGEST >> 2) if dt_us else 1
            return value
        ahead = scale(target_rate, 2 * state[_RATE_DENOMINATOR], state[_RATE_NUMERATOR])
        state[_AHEAD] = within(ahead, _REACH)
        _set_any_time_step(state, dt_us, self._smoothing_us)
        return self._update(target)

    def _retime(self) -> None:
        self.smoothing_ms = self._smoothing_ms

    def _start(self, value: int) -> None:
        if not self._wrap:
            super()._start(value)
        elif self._limits.wrap:
            super()._start(value % self._limits.wrap)
        else:  # such as 2π, which only floats can take
            self._in_floats(value).reset(value)

    def _fill(self, value: int) -> None:
        state = self._state
        state[LEAD] = state[POSITION] = value << 8
        state[LEAD_CARRY] = state[POSITION_CARRY] = 0
