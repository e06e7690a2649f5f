"""A critically damped spring, exact for any time step.

The spring is kept as its position and its *lead*: position + rate * T/2, for smoothing time T.
In those terms the exact step, with s = 2 * elapsed / T, is the same chase done twice:

    lead     moves `share` of the way to the goal
    position moves `share` of the way to (old lead + `blend` of the way to the goal)

where share = 1 - exp(-s) and blend = 1 - s * exp(-s) / share. Both lie in 0..1, so the
spring never leaves the span of what it was given, and nothing can overflow.
time_step.py works those two out.
"""

from ..support.viper import micropython, ptr32
from .base import FILTER_WORDS, VALUE

LEAD = FILTER_WORDS  # Q8 counts
POSITION = LEAD + 1
LEAD_CARRY = LEAD + 2  # 15 more bits of each, so that tiny moves add up
POSITION_CARRY = LEAD + 3
RIGID_HZ = LEAD + 4  # the sample rate while T is 0, otherwise 0
RATE_NUMERATOR = LEAD + 5  # rate = (lead - position) * numerator / denominator
RATE_DENOMINATOR = LEAD + 6  # 2T in a unit that fits, unless T is 0
SHARE = LEAD + 7  # Q30
BLEND = LEAD + 8  # Q15
AHEAD = LEAD + 9  # from the target to the goal: its rate * T during a step(), otherwise 0
PERIOD_SHARE = LEAD + 10  # what a step() leaves behind for update()
PERIOD_BLEND = LEAD + 11
CHASE_WORDS = LEAD + 12

REACH = 2_000_000 << 8  # rates count for at most this, so gaps stay below 2^30


@micropython.viper
def chase(state: ptr32, target: int) -> int:
    goal = (target << 8) + state[AHEAD]
    if state[RIGID_HZ]:
        gap = goal - state[POSITION]
        if gap > REACH:
            gap = REACH
        elif gap < -REACH:
            gap = -REACH
        state[LEAD] = goal + gap
        state[POSITION] = goal
        state[RATE_NUMERATOR] = state[RIGID_HZ]
        state[RATE_DENOMINATOR] = 256
        state[VALUE] = target
        return target

    # Each chase is a 30-bit gap times a 30-bit share, from four products below 2^30.
    # It is written out twice because a loop adds a quarter to the time.
    share_high = state[SHARE] >> 15
    share_low = state[SHARE] & 0x7FFF
    gap = goal - state[LEAD]
    high = gap >> 15
    low = gap & 0x7FFF
    gap = state[LEAD] + high * state[BLEND] + (low * state[BLEND] >> 15) - state[POSITION]
    fine = high * share_low + low * share_high + (low * share_low >> 15) + state[LEAD_CARRY]
    state[LEAD_CARRY] = fine & 0x7FFF
    state[LEAD] = state[LEAD] + high * share_high + (fine >> 15)

    high = gap >> 15
    low = gap & 0x7FFF
    fine = high * share_low + low * share_high + (low * share_low >> 15) + state[POSITION_CARRY]
    state[POSITION_CARRY] = fine & 0x7FFF
    state[POSITION] = state[POSITION] + high * share_high + (fine >> 15)
    state[VALUE] = (state[POSITION] + 128) >> 8
    state[SHARE] = state[PERIOD_SHARE]
    state[BLEND] = state[PERIOD_BLEND]
    state[AHEAD] = 0
    return state[VALUE]
