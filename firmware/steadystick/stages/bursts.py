"""Bursts: keep short runs of wild readings away from the filter.

A radio or a servo pulls the reading down for a few ms, and a worn track drops out. To a filter that
is a step. But a hand never steps: once it moves, it keeps going.

    reading  ─────┐        ┌─────     ─────╮          ─────┐
                  └────────┘                ╲              └───────────────
    state    CALM JUMPED AWAY CALM     JUMPED AWAY CALM    JUMPED AWAY      CALM
                  a burst, which arms       a hand         a step, after 12 ms

This is the one place that decides that a reading has jumped. While an axis is armed, the filter is
given what it expected for as long as a jump could be a burst. So a clean rig pays nothing.

All is in whole counts and µs, and below 2^25.
"""

from ..filters.tracker import ESTIMATE, FRACTION_BITS, OUTLIER, RATE, READING
from ..support.viper import micropython, object, ptr32, uint
from ..support.words import NEXT
from .frame import (
    FINE_GAP_US,
    GAP_US,
    JUMP,
    JUMP_AGE_US,
    LIMIT,
    RAW,
)

_STATE = 1
_ACTIVITY = 2  # how far readings have lately been from what was expected
ARMED_US = 3  # how long it stays armed, counted from the start of the last jump
IS_HOLDING = 4  # not 0 while the filter is given the reading that it expected
_WAY = 5  # of the jump: 1 or -1
_BEFORE = 6  # what was expected as it began
_DEPTH = 7  # the furthest that it has been from there
BURST_WORDS = 8

_CALM, _JUMPED, _AWAY = 0, 1, 2

LONGEST_BURST_US = 12_000
_LONGEST_TAIL_US = 18_000  # with its way back, which a capacitor may have rounded
_SHORTEST_BURST_US = 2000  # the filter ignores a lone spike anyway
STAYS_ARMED_US = 4_000_000


@micropython.viper
def _while_calm(axis: ptr32, state: ptr32, step: int, gap_us: int) -> object:
    """Take a step that is too large for noise. It is a jump, unless the stick was moving so."""
    expected = (axis[ESTIMATE] + axis[RATE]) >> FRACTION_BITS
    way = 1 if step > 0 else -1
    depth = (axis[RAW] - expected) * way
    is_surprise = depth > axis[LIMIT] + 3 * state[_ACTIVITY]
    has_overshot = depth > 2 * abs(step)  # so it is the filter that is wild, and not the reading
    if not is_surprise or has_overshot or gap_us > FINE_GAP_US:
        if abs(depth) > state[_ACTIVITY]:
            state[_ACTIVITY] = abs(depth)
        return None
    armed_us = state[ARMED_US] - axis[JUMP_AGE_US]
    state[ARMED_US] = max(armed_us, 0)
    state[IS_HOLDING] = 1 if armed_us > 0 else 0
    state[_STATE] = _JUMPED
    state[_WAY] = way
    state[_BEFORE] = expected
    state[_DEPTH] = depth
    axis[JUMP] = abs(step)
    axis[JUMP_AGE_US] = 0


@micropython.viper
def _while_away(axis: ptr32, state: ptr32, step: int) -> object:
    """Take a reading that follows a jump, and end the jump once it is clear what it was."""
    origin = state[_BEFORE]
    if state[IS_HOLDING]:  # the filter coasts, so what it expects follows a moving stick
        origin = (axis[ESTIMATE] + axis[RATE]) >> FRACTION_BITS
    depth = (axis[RAW] - origin) * state[_WAY]
    outward = step * state[_WAY]
    is_near = 4 * abs(depth) < state[_DEPTH] + axis[LIMIT]
    is_back = is_near and abs(step) < axis[LIMIT] + (state[_DEPTH] >> 4)
    # A rounded edge can be steepest at its second reading, so the third decides.
    is_hand = state[_STATE] == _AWAY and 8 * outward >= 7 * axis[JUMP]
    is_returning = is_near or outward + axis[LIMIT] < 0
    is_step = axis[JUMP_AGE_US] >= (_LONGEST_TAIL_US if is_returning else LONGEST_BURST_US)

    if not (is_back or is_hand or is_step):
        state[_STATE] = _AWAY
        if outward > axis[JUMP]:
            axis[JUMP] = outward
        if depth > state[_DEPTH]:
            state[_DEPTH] = depth
        return None
    if is_back and _SHORTEST_BURST_US < axis[JUMP_AGE_US] <= _LONGEST_TAIL_US:
        state[ARMED_US] = STAYS_ARMED_US
    if is_back or is_hand:
        axis[JUMP] = 0
    if state[IS_HOLDING] and not is_back:
        # Mark the last reading as an outlier, so that the filter believes this one at once.
        axis[OUTLIER] = ((axis[RAW] - step) << FRACTION_BITS) + 1
    state[_ACTIVITY] = abs(depth)
    state[_STATE] = _CALM
    state[IS_HOLDING] = 0


@micropython.viper
def hold_back(axis: ptr32, state: ptr32) -> bool:
    """Tell whether any axis is in the middle of a jump."""
    frame = axis
    is_jumping = False
    while True:
        step = axis[READING] - axis[RAW]
        axis[RAW] = axis[READING]
        if axis[JUMP_AGE_US] < STAYS_ARMED_US:
            axis[JUMP_AGE_US] += frame[GAP_US]
        state[_ACTIVITY] = state[_ACTIVITY] * 3 >> 2
        if state[_STATE] != _CALM:
            _while_away(axis, state, step)
        elif abs(step) > axis[LIMIT]:
            _while_calm(axis, state, step, frame[GAP_US])
        if state[IS_HOLDING]:
            axis[READING] = (axis[ESTIMATE] + axis[RATE]) >> FRACTION_BITS
        if state[_STATE] != _CALM:
            is_jumping = True
        if not axis[NEXT]:
            return is_jumping
        axis = ptr32(uint(axis) + axis[NEXT])
        state = ptr32(uint(state) + state[NEXT])
