"""A spring's `share` and `blend` for a step of any length, in integers. chase.py defines them."""

from ..support.viper import micropython, object, ptr32, uint
from .base import IN_INTEGERS, within
from .chase import (
    AHEAD,
    BLEND,
    CHASE_WORDS,
    LEAD,
    PERIOD_BLEND,
    PERIOD_SHARE,
    POSITION,
    RATE_DENOMINATOR,
    RATE_NUMERATOR,
    REACH,
    RIGID_HZ,
    SHARE,
)
from .wide import LARGEST, multiply, scale

_SHORT_US = CHASE_WORDS  # steps below this, T/8, are short
_STRIDE_HIGH = _SHORT_US + 1  # s for one µs: Q30, and 12 more bits
_STRIDE_LOW = _SHORT_US + 2
_AHEAD_GAIN = _SHORT_US + 3  # Q15: AHEAD for a rate of one
_MODEST_RATE = _SHORT_US + 4  # up to this, rate * T is within reach
SPRING_WORDS = _SHORT_US + 5

_ONE = 1 << 15
_SHORT_SMOOTHING_US = 2_000_000  # the short step's words have room for this
_LONG_SMOOTHING_US = 250_000_000  # above this, 4T in µs would not fit
_RATE_SCALE = 15625  # 2 * 10^6 / T in µs, over Q8's 256, is this / 2T


def set_smoothing(state: ptr32, smoothing_us: int, rate_hz: int, has_max_rate: bool) -> None:
    """Set T, and the step that `update()` takes, keeping the rate. Big integers are fine here."""
    state[RIGID_HZ] = 0 if smoothing_us else rate_hz
    has_short_steps = smoothing_us <= _SHORT_SMOOTHING_US and not has_max_rate
    state[_SHORT_US] = smoothing_us // 8 if has_short_steps else 0
    if not smoothing_us:
        return
    ahead = (state[LEAD] - state[POSITION]) * state[RATE_NUMERATOR] * 2 * smoothing_us
    ahead //= state[RATE_DENOMINATOR] * _RATE_SCALE
    state[LEAD] = within(state[POSITION] + ahead, REACH)
    unit_us = 25 if smoothing_us > _LONG_SMOOTHING_US else 1
    state[RATE_NUMERATOR] = _RATE_SCALE // unit_us
    state[RATE_DENOMINATOR] = 2 * smoothing_us // unit_us
    # Time in units of 1/rate_hz µs makes a period exactly 10^6, which 64 divides.
    smoothing = smoothing_us * rate_hz
    shift = 6 if smoothing >> 26 else 0
    _set_any_time_step(state, 1_000_000 >> shift, smoothing >> shift)
    state[PERIOD_SHARE], state[PERIOD_BLEND] = state[SHARE], state[BLEND]
    if state[_SHORT_US]:
        state[_STRIDE_HIGH], state[_STRIDE_LOW] = divmod((1 << 43) // smoothing_us, 1 << 12)
        state[_AHEAD_GAIN] = ((smoothing_us << 23) + 500_000) // 1_000_000
        state[_MODEST_RATE] = min((REACH << 15) // state[_AHEAD_GAIN], 1 << 24)


def set_step(state: ptr32, target_rate: int, dt_us: int, smoothing_us: int) -> None:
    """Make the next step this long, towards a target that moves. T must not be 0."""
    ahead = scale(target_rate, 2 * state[RATE_DENOMINATOR], state[RATE_NUMERATOR])
    state[AHEAD] = within(ahead, REACH)
    _set_any_time_step(state, dt_us, smoothing_us)


def set_rigid_rate(state: ptr32, dt_us: int) -> None:
    """While T is 0, the rate is the last move over the time that it took."""
    state[RATE_NUMERATOR] = _RATE_SCALE if dt_us else 0
    state[RATE_DENOMINATOR] = 4 * within(dt_us, LARGEST >> 2) if dt_us else 1


@micropython.viper
def _set_time_step(state: ptr32, elapsed: int, smoothing: int) -> object:
    # Works out share and blend. The times are in one unit, with elapsed < 2^25, smoothing < 2^29.
    if elapsed >> 4 >= smoothing:  # exp(-32) is nothing
        state[SHARE] = _ONE
        state[SHARE] <<= 15  # a literal this large would be an object
        state[BLEND] = _ONE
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
    state[SHARE] = share

    excess = share - swing
    while share >> 16:
        share >>= 1
        excess >>= 1
    state[BLEND] = ((excess << 15) + (share >> 1)) // share if excess > 0 else 0


def _set_any_time_step(state: ptr32, elapsed: int, smoothing: int) -> None:
    """Take both times down to a unit in which they fit."""
    fitted, rough = elapsed, smoothing
    while fitted >> 25 or rough >> 29:
        fitted, rough = fitted >> 1, rough >> 1
    if smoothing >> 29 and fitted:  # keep the ratio, though `fitted` has few bits left
        rough = min(smoothing * fitted // elapsed, (1 << 29) - 1)
    _set_time_step(state, fitted, rough)


@micropython.viper
def set_short_step(state_at: uint, _target: int, target_rate: int, dt_us: int) -> bool:
    # `set_step` for the usual case, if this is one. It takes the target only to refuse a float.
    # By series: s is at most 1/4, so its Q17 products stay within 2^31.
    state = ptr32(state_at)
    size = abs(target_rate)
    if dt_us >= state[_SHORT_US] or size > state[_MODEST_RATE] or not state[IN_INTEGERS]:
        return False
    stride = dt_us * state[_STRIDE_HIGH] + (dt_us * state[_STRIDE_LOW] >> 12)
    s = (stride + 4096) >> 13
    # share = s (1 - s/2 + s^2/6 - s^3/24 + s^4/120), and blend = s/2 - s^2/12 + s^4/720
    shortfall = s * (65535 - (s * (21845 - (s * (5461 - (s >> 7)) >> 17)) >> 17)) >> 15
    state[SHARE] = stride - ((stride >> 13) * shortfall >> 6)
    state[BLEND] = (s * (32768 - (s * 5458 >> 17)) + 131072) >> 18
    low = state[_AHEAD_GAIN] & 0x7FFF
    fine = (target_rate >> 15) * low + ((target_rate & 0x7FFF) * low >> 15)
    state[AHEAD] = target_rate * (state[_AHEAD_GAIN] >> 15) + fine
    return True
