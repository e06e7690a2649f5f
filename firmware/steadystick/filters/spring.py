"""A critically damped spring, exact for any time step.

The spring is kept as its position and its *lead*: position + rate * T/2, for smoothing time T.
In those terms the exact step, with s = 2 * elapsed / T, is the same chase done twice:

    lead     moves `share` of the way to the goal
    position moves `share` of the way to (old lead + `blend` of the way to the goal)

where share = 1 - exp(-s) and blend = 1 - s * exp(-s) / share. Both lie in 0..1, so the
spring never leaves the span of what it was given, and nothing can overflow.
"""

from .._numbers import is_integer, number
from .._viper import address, const, micropython, object, ptr32, uint, words
from ._wide import multiply, scale
from .base import TimedFilter, clamped, within

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from .base import Update

_OUTPUT = const(0)
_LEAD = const(1)  # Q8 counts, biased
_POSITION = const(2)
_LEAD_CARRY = const(3)  # 15 more bits of each, so that tiny moves add up
_POSITION_CARRY = const(4)
_RIGID_HZ = const(5)  # the sample rate while T is 0, otherwise 0
_RATE_NUMERATOR = const(6)  # rate = (lead - position) * numerator / denominator
_RATE_DENOMINATOR = const(7)  # 2T in µs, unless T is 0
_SHARE = const(8)  # Q30
_BLEND = const(9)  # Q15
_GOAL_BIAS = const(10)  # the bias, plus target rate * T during a step()
_PERIOD_SHARE = const(11)  # what a step() leaves behind for update()
_PERIOD_BLEND = const(12)
_SHORT_US = const(13)  # steps below this, T/8, are short
_STRIDE_HIGH = const(14)  # s for one µs: Q30, and 12 more bits
_STRIDE_LOW = const(15)
_AHEAD = const(16)  # T, as Q8 counts for a rate of one, in Q15
_MODEST_RATE = const(17)  # up to this, rate * T is within reach
_WORDS = const(18)

_OUTPUT_BIAS = const(1 << 22)  # a target's rate can take the value well past 65535
_BIAS = const(1 << 29)
_REACH = const(2_000_000 << 8)  # rates count for at most this, so gaps stay below 2^30
_ONE = const(1 << 15)
_LARGEST = const(0x3FFFFFFF)
_LONGEST_STEP_US = const(250_000_000)


def _spring(state_at: uint, admit: "Update", lowest: int, highest: int) -> "Update":
    @micropython.viper
    def update(sample: object) -> int:
        state = ptr32(uint(state_at))
        if sample > highest or sample < lowest or not state[_OUTPUT]:
            sample = admit(sample)
        target = int(sample)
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
            state[_OUTPUT] = target + _OUTPUT_BIAS
            return target

        # Each chase is a 30-bit gap times a 30-bit share, from four products below 2^30.
        # It is written out twice because a loop adds a quarter to the time.
        share_high = state[_SHARE] >> 15
        share_low = state[_SHARE] & 0x7FFF
        gap = goal - state[_LEAD]
        high = gap >> 15
        low = gap - (high << 15)
        gap = state[_LEAD] + high * state[_BLEND] + (low * state[_BLEND] >> 15) - state[_POSITION]
        fine = high * share_low + low * share_high + (low * share_low >> 15) + state[_LEAD_CARRY]
        state[_LEAD_CARRY] = fine & 0x7FFF
        state[_LEAD] = state[_LEAD] + high * share_high + (fine >> 15)

        high = gap >> 15
        low = gap - (high << 15)
        fine = (
            high * share_low + low * share_high + (low * share_low >> 15) + state[_POSITION_CARRY]
        )
        state[_POSITION_CARRY] = fine & 0x7FFF
        state[_POSITION] = state[_POSITION] + high * share_high + (fine >> 15)
        value = (state[_POSITION] - _BIAS + 128) >> 8
        state[_OUTPUT] = value + _OUTPUT_BIAS
        state[_SHARE] = state[_PERIOD_SHARE]
        state[_BLEND] = state[_PERIOD_BLEND]
        state[_GOAL_BIAS] = _BIAS
        return value

    return update


@micropython.viper
def _set_time_step(state: ptr32, elapsed: int, smoothing: int) -> object:
    # Works out share and blend. Both times are in one unit, and 0 < smoothing < 2^29.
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
        left = _LARGEST - share
        share += int(multiply(share, left))
        swing = int(multiply(swing << 1, left))
    state[_SHARE] = share

    excess = share - swing
    while share >> 16:
        share >>= 1
        excess >>= 1
    state[_BLEND] = ((excess << 15) + (share >> 1)) // share if excess > 0 else 0


@micropython.viper
def _set_short_step(state_at: uint, target: object, target_rate: int, dt_us: int) -> bool:
    # The usual case, by series: s is at most 1/4, so its Q17 products stay within 2^31.
    int(target)  # refuses a float before anything has changed
    state = ptr32(state_at)
    size = target_rate if target_rate > 0 else 0 - target_rate
    if dt_us >= state[_SHORT_US] or size > state[_MODEST_RATE] or not state[_OUTPUT]:
        return False
    stride = dt_us * state[_STRIDE_HIGH] + (dt_us * state[_STRIDE_LOW] >> 12)
    s = (stride + 4096) >> 13
    # share = s (1 - s/2 + s^2/6 - s^3/24 + s^4/120), and blend = s/2 - s^2/12 + s^4/720
    shortfall = s * (65535 - (s * (21845 - (s * (5461 - (s >> 7)) >> 17)) >> 17)) >> 15
    state[_SHARE] = stride - ((stride >> 13) * shortfall >> 6)
    state[_BLEND] = (s * (32768 - (s * 5458 >> 17)) + 131072) >> 18
    low = state[_AHEAD] & 0x7FFF
    fine = (target_rate >> 15) * low + ((target_rate & 0x7FFF) * low >> 15)
    state[_GOAL_BIAS] = _BIAS + target_rate * (state[_AHEAD] >> 15) + fine
    return True


class Spring(TimedFilter):
    """Follows a target smoothly, `smoothing_ms` behind a steady move, with no overshoot."""

    _output_bias = _OUTPUT_BIAS

    def __init__(
        self, smoothing_ms: float, rate_hz: "int | None" = None, initial: "int | None" = None
    ) -> None:
        self._start_rate(rate_hz)
        state = words(_WORDS)
        state[_LEAD] = state[_POSITION] = state[_GOAL_BIAS] = _BIAS
        state[_RATE_DENOMINATOR] = 1
        super().__init__(state, _spring, initial)
        self._stepping = (_set_short_step, self._update, address(state))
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
        state[_RIGID_HZ] = 0 if smoothing_us else self.rate_hz
        state[_SHORT_US] = smoothing_us // 8
        if not smoothing_us:
            return
        # Big integers are fine here. 15625 / 2T is (2 * 10^6 / T) / 256.
        ahead = (state[_LEAD] - state[_POSITION]) * state[_RATE_NUMERATOR] * 2 * smoothing_us
        ahead //= state[_RATE_DENOMINATOR] * 15625
        state[_LEAD] = _BIAS + within(state[_POSITION] + ahead - _BIAS, _REACH)
        state[_RATE_NUMERATOR] = 15625
        state[_RATE_DENOMINATOR] = 2 * smoothing_us
        # Time in units of 1/rate_hz µs makes a period exactly 10^6, which 64 divides.
        smoothing = smoothing_us * self.rate_hz
        shift = 6 if smoothing >> 26 else 0
        _set_time_step(state, 1_000_000 >> shift, smoothing >> shift)
        state[_PERIOD_SHARE], state[_PERIOD_BLEND] = state[_SHARE], state[_BLEND]
        if state[_SHORT_US]:
            state[_STRIDE_HIGH], state[_STRIDE_LOW] = divmod((1 << 43) // smoothing_us, 1 << 12)
            state[_AHEAD] = ((smoothing_us << 23) + 500_000) // 1_000_000
            state[_MODEST_RATE] = min((_REACH << 15) // state[_AHEAD], 1 << 24)

    @micropython.native
    def step(self, target: int, target_rate: int, dt_us: int) -> int:
        """Advance by `dt_us` toward a target that moves at `target_rate` counts a second."""
        short_step, advance, state_at = self._stepping
        if (
            -_LARGEST <= target_rate <= _LARGEST
            and 0 <= dt_us <= _LONGEST_STEP_US
            and short_step(state_at, target, target_rate, dt_us)
        ):
            return advance(target)
        return self._any_step(target, target_rate, dt_us)

    @micropython.native  # bytecode keeps this many variables on the heap
    def _any_step(self, target: int, target_rate: int, dt_us: int) -> int:
        target = clamped(target)
        if not (is_integer(target_rate) and is_integer(dt_us)):
            raise TypeError(f"target_rate and dt_us must be integers: {target_rate}, {dt_us}")
        if dt_us < 0:
            raise ValueError(f"dt_us must be 0 or more, got {dt_us}")
        dt_us = within(dt_us, _LONGEST_STEP_US)
        state = self._state
        if state[_RIGID_HZ]:
            self._update(target)
            state[_RATE_NUMERATOR] = 15625 if dt_us else 0
            state[_RATE_DENOMINATOR] = 4 * dt_us if dt_us else 1
            return target
        smoothing_us = state[_RATE_DENOMINATOR] >> 1
        ahead = scale(within(target_rate, _LARGEST), 4 * smoothing_us, 15625)
        state[_GOAL_BIAS] = _BIAS + within(ahead, _REACH)
        _set_time_step(state, dt_us, smoothing_us)
        return self._update(target)

    def _retime(self) -> None:
        self.smoothing_ms = self._smoothing_ms

    def _fill(self, value: int) -> None:
        state = self._state
        state[_LEAD] = state[_POSITION] = _BIAS + (value << 8)
        state[_LEAD_CARRY] = state[_POSITION_CARRY] = 0
