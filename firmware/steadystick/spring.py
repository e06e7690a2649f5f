"""A critically damped spring, exact for any time step.

The spring is kept as its position and its *lead*: position + rate * T/2, for smoothing time T.
In those terms the exact step, with s = 2 * elapsed / T, is the same chase done twice:

    lead     moves `share` of the way to the goal
    position moves `share` of the way to (old lead + `blend` of the way to the goal)

where share = 1 - exp(-s) and blend = 1 - s * exp(-s) / share. Both lie in 0..1, so the
spring never leaves the span of what it was given, and nothing can overflow.
"""

from ._checks import is_integer, number, sample_rate
from ._viper import const, micropython, ptr32, words
from ._wide import multiply, scale
from .filter import Filter, within

_VALUE = const(0)
_LEAD = const(1)  # Q8 counts, biased
_POSITION = const(2)
_LEAD_CARRY = const(3)  # 15 more bits of each, so that tiny moves add up
_POSITION_CARRY = const(4)
_SHARE_HIGH = const(5)  # Q30, in halves of 15 bits
_SHARE_LOW = const(6)
_BLEND = const(7)  # Q15
_GOAL_BIAS = const(8)  # the bias, plus target rate * T during a step()
_RIGID_HZ = const(9)  # the sample rate while T is 0, otherwise 0
_RATE_NUMERATOR = const(10)  # rate = (lead - position) * numerator / denominator
_RATE_DENOMINATOR = const(11)  # 2T in µs, unless T is 0
_WORDS = const(12)

_BIAS = const(1 << 29)
_REACH = const(2_000_000 << 8)  # rates count for at most this, so gaps stay below 2^30
_ONE = const(1 << 15)
_LARGEST = const(0x3FFFFFFF)
_LONGEST_STEP_US = const(250_000_000)


@micropython.viper
def _advance(state: ptr32, target: int) -> int:
    goal = (target << 8) + state[_GOAL_BIAS]
    if state[_RIGID_HZ]:
        gap = goal - state[_POSITION]
        if gap > _REACH:
            gap = _REACH
        elif gap < -_REACH:
            gap = -_REACH
        state[_LEAD] = goal + gap
        state[_POSITION] = goal
        state[_RATE_NUMERATOR] = state[_RIGID_HZ]
        state[_RATE_DENOMINATOR] = 256
        state[_VALUE] = target
        return target

    # Each chase is a 30-bit gap times a 30-bit share, from four products below 2^30.
    # It is written out twice because a loop adds a quarter to the time.
    share_high = state[_SHARE_HIGH]
    share_low = state[_SHARE_LOW]
    gap = goal - state[_LEAD]
    high = gap >> 15
    low = gap - (high << 15)
    gap = state[_LEAD] + high * state[_BLEND] + (low * state[_BLEND] >> 15) - state[_POSITION]
    fine = high * share_low + low * share_high + (low * share_low >> 15) + state[_LEAD_CARRY]
    state[_LEAD_CARRY] = fine & 0x7FFF
    state[_LEAD] = state[_LEAD] + high * share_high + (fine >> 15)

    high = gap >> 15
    low = gap - (high << 15)
    fine = high * share_low + low * share_high + (low * share_low >> 15) + state[_POSITION_CARRY]
    state[_POSITION_CARRY] = fine & 0x7FFF
    state[_POSITION] = state[_POSITION] + high * share_high + (fine >> 15)
    value = (state[_POSITION] - _BIAS + 128) >> 8
    state[_VALUE] = value
    return value


@micropython.viper
def _set_time_step(state: ptr32, elapsed: int, smoothing: int):  # type: ignore[no-untyped-def]
    # Works out share and blend. Both times are in one unit, and 0 < smoothing < 2^29.
    if elapsed >> 4 >= smoothing:  # exp(-32) is nothing
        state[_SHARE_HIGH] = _ONE
        state[_SHARE_LOW] = 0
        state[_BLEND] = _ONE
        return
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
        left = _LARGEST - share
        share += int(multiply(share, left))
        swing = int(multiply(swing << 1, left))
    state[_SHARE_HIGH] = share >> 15
    state[_SHARE_LOW] = share & 0x7FFF

    excess = share - swing
    while share >> 16:
        share >>= 1
        excess >>= 1
    state[_BLEND] = ((excess << 15) + (share >> 1)) // share if excess > 0 else 0


@micropython.viper
def _step(parts, target, target_rate: int, dt_us: int) -> int:  # type: ignore[no-untyped-def]
    array, update = parts
    state = ptr32(array)
    int(target)  # refuses a float before anything has changed
    if state[_RIGID_HZ]:
        update(target)
        state[_RATE_NUMERATOR] = 15625 if dt_us else 0
        state[_RATE_DENOMINATOR] = 4 * dt_us if dt_us else 1
        return (state[_POSITION] - _BIAS) >> 8

    # Lend update() this step's goal and coefficients, then give it its own back.
    share_high = state[_SHARE_HIGH]
    share_low = state[_SHARE_LOW]
    blend = state[_BLEND]
    smoothing_us = state[_RATE_DENOMINATOR] >> 1
    if target_rate:
        ahead = int(scale(target_rate, 4 * smoothing_us, 15625))
        if ahead > _REACH:
            ahead = _REACH
        elif ahead < -_REACH:
            ahead = -_REACH
        state[_GOAL_BIAS] = _BIAS + ahead
    _set_time_step(array, dt_us, smoothing_us)
    value = int(update(target))
    state[_GOAL_BIAS] = _BIAS
    state[_SHARE_HIGH] = share_high
    state[_SHARE_LOW] = share_low
    state[_BLEND] = blend
    return value


class Spring(Filter):
    """Follows a target smoothly, `smoothing_ms` behind a steady move, with no overshoot."""

    def __init__(
        self, smoothing_ms: float, rate_hz: int = 1000, initial: "int | None" = None
    ) -> None:
        self._rate_hz = sample_rate(rate_hz)
        state = words(_WORDS)
        state[_LEAD] = state[_POSITION] = state[_GOAL_BIAS] = _BIAS
        state[_RATE_DENOMINATOR] = 1
        super().__init__(_advance, state, initial)
        self._parts = (state, self._update)
        self.smoothing_ms = smoothing_ms

    @property
    def rate(self) -> int:
        """How fast the value is moving, in counts a second."""
        state = self._state
        ahead = state[_LEAD] - state[_POSITION]
        return scale(ahead, state[_RATE_NUMERATOR], state[_RATE_DENOMINATOR])

    @property
    def smoothing_ms(self) -> float:
        """The smoothing time. Changing it keeps the value and the rate."""
        return self._smoothing_ms

    @smoothing_ms.setter
    def smoothing_ms(self, smoothing_ms: float) -> None:
        smoothing_us = number("smoothing_ms", smoothing_ms, 0, 2000, 1000)
        self._smoothing_ms = smoothing_ms
        state = self._state
        state[_RIGID_HZ] = 0 if smoothing_us else self._rate_hz
        if not smoothing_us:
            return
        # Big integers are fine here. 15625 / 2T is (2 * 10^6 / T) / 256.
        ahead = (state[_LEAD] - state[_POSITION]) * state[_RATE_NUMERATOR] * 2 * smoothing_us
        ahead //= state[_RATE_DENOMINATOR] * 15625
        state[_LEAD] = _BIAS + within(state[_POSITION] + ahead - _BIAS, _REACH)
        state[_RATE_NUMERATOR] = 15625
        state[_RATE_DENOMINATOR] = 2 * smoothing_us
        # Time in units of 1/rate_hz µs makes a period exactly 10^6, which 64 divides.
        smoothing = smoothing_us * self._rate_hz
        shift = 6 if smoothing >> 26 else 0
        _set_time_step(state, 1_000_000 >> shift, smoothing >> shift)

    def step(self, target: int, target_rate: int, dt_us: int) -> int:
        """Advance by `dt_us` toward a target that moves at `target_rate` counts a second."""
        if not (-_LARGEST <= target_rate <= _LARGEST and 0 <= dt_us <= _LONGEST_STEP_US):
            if not (is_integer(target_rate) and is_integer(dt_us)):
                raise TypeError(f"target_rate and dt_us must be integers: {target_rate}, {dt_us}")
            if dt_us < 0:
                raise ValueError(f"dt_us must be 0 or more, got {dt_us}")
            target_rate = within(target_rate, _LARGEST)
            dt_us = within(dt_us, _LONGEST_STEP_US)
        return _step(self._parts, target, target_rate, dt_us)

    def _fill(self, value: int) -> None:
        state = self._state
        state[_LEAD] = state[_POSITION] = _BIAS + (value << 8)
        state[_LEAD_CARRY] = state[_POSITION_CARRY] = 0
