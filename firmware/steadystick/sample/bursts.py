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

from .._viper import micropython, object, ptr32, uint
from .._words import NEXT
from ..filters.tracker import ESTIMATE, FRACTION_BITS, OUTLIER, RATE, READING
from .frame import (
    FINE_GAP_US,
    GAP_US,
    IS_RESTLESS,
    JUMP,
    JUMP_AGE_US,
    LEAP,
    LIMIT,
    RAW,
    WIRES_DUE_US,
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
_RESTLESS_US = 140_000


@micropython.viper
def _follow(axis: ptr32, state: ptr32, step: int, gap_us: int) -> object:
    """Take a reading that may begin a jump, or is part of one."""
    expected = (axis[ESTIMATE] + axis[RATE]) >> FRACTION_BITS
    age_us = axis[JUMP_AGE_US]
    if state[_STATE] == _CALM:
        way = 1 if step > 0 else -1
        size = (axis[RAW] - expected) * way
        if size <= axis[LIMIT] + 3 * state[_ACTIVITY] or gap_us > FINE_GAP_US:
            size *= size >> 31 | 1
            if size > state[_ACTIVITY]:
                state[_ACTIVITY] = size
            return None
        state[ARMED_US] = state[ARMED_US] - age_us if state[ARMED_US] > age_us else 0
        state[IS_HOLDING] = state[ARMED_US]
        state[_STATE] = _JUMPED
        state[_WAY] = way
        state[_BEFORE] = expected
        state[_DEPTH] = size
        axis[IS_RESTLESS] = 1 if axis[JUMP] >= LEAP and age_us < _RESTLESS_US else 0
        axis[JUMP] = step * way
        axis[JUMP_AGE_US] = 0
    else:
        way = state[_WAY]
        step *= way
        # While the filter coasts, what it expects follows a moving stick.
        coasted = expected - state[_BEFORE] if state[IS_HOLDING] else 0
        size = (axis[RAW] - state[_BEFORE] - coasted) * way
        distance = size * (size >> 31 | 1)
        is_near = distance * 4 < state[_DEPTH] + axis[LIMIT]
        is_back = is_near and step * (step >> 31 | 1) < axis[LIMIT] + (state[_DEPTH] >> 4)
        # A rounded edge can be steepest at its second reading, so the third decides.
        is_hand = state[_STATE] == _AWAY and step * 8 >= axis[JUMP] * 7
        # No hand speeds up eightfold in a sample. Noise began this jump, and the real one is now.
        if step > axis[JUMP] * 8:
            is_hand = False
        if size < 0 and not is_near:  # it has swung through, as a ring does
            is_hand = True
        longest_us = _LONGEST_TAIL_US if is_near or step + axis[LIMIT] < 0 else LONGEST_BURST_US
        is_lost = coasted * (coasted >> 31 | 1) > axis[JUMP] or gap_us > FINE_GAP_US
        if is_hand or is_back or is_lost or age_us >= longest_us:
            if is_back and age_us > _SHORTEST_BURST_US and not is_lost:
                state[ARMED_US] = STAYS_ARMED_US
            if is_hand or is_back:
                axis[JUMP] = 0
            if state[IS_HOLDING] and not is_back:
                # Mark the last reading as an outlier, so that the filter believes this one at once.
                axis[OUTLIER] = (axis[RAW] - step * way << FRACTION_BITS) + 1
            state[_ACTIVITY] = distance
            state[_STATE] = _CALM
            state[IS_HOLDING] = 0
            return None
        state[_STATE] = _AWAY
        if step > axis[JUMP]:
            axis[JUMP] = step
        if size > state[_DEPTH]:
            state[_DEPTH] = size
    if state[IS_HOLDING]:
        axis[READING] = expected


@micropython.viper
def hold_back(axis: ptr32, state: ptr32) -> object:
    frame = axis
    while True:
        step = axis[READING] - axis[RAW]
        axis[RAW] = axis[READING]
        if axis[JUMP_AGE_US] < STAYS_ARMED_US:
            axis[JUMP_AGE_US] = axis[JUMP_AGE_US] + frame[GAP_US]
        state[_ACTIVITY] = state[_ACTIVITY] * 3 >> 2
        if state[_STATE] or step * (step >> 31 | 1) > axis[LIMIT]:
            _follow(axis, state, step, frame[GAP_US])
            if state[_STATE]:
                frame[WIRES_DUE_US] = 0  # a broken wire is a jump too
        if not axis[NEXT]:
            break
        axis = ptr32(uint(axis) + axis[NEXT])
        state = ptr32(uint(state) + state[NEXT])
