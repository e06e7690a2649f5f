"""Snapback: hide the swing past centre that follows a release.

Let go of a stick, and each axis rings about its centre, which a program sees as a push the other
way. A filter would hide that only by delaying every move. Instead, once an axis has crossed the
centre, it reads 0 for as long as it stays under the arch that a free one would:

              ╭───────╮ height           height   = min(speed × T/π, bounce × amplitude)
              │ ╭───╮  ╰╮                duration = min(T, 4 × amplitude / speed)
    ──────────┼─┼───┼───┼── duration     T is the longest that a free stick stays past centre
             ╭──╯   ╰─╮
    ─────────╯ amplitude

The first sample over the arch is a hand's, and gets through. A free stick also comes in suddenly,
at over twice its mean speed of the last T, so a steady hand is not held up at all. An axis that was
at the end of its reading may have been much further out, as a KY-023's is.

Distances are counts, below 2^18, and shares are Q8 or Q12, so products stay below 2^31.
"""

from ..support.numbers import FULL
from ..support.viper import micropython, object, ptr32, uint
from ..support.words import NEXT
from .frame import GAP_US, LIMIT, OFFSET, POSITION, RAW

SIDE = 1  # of the centre that it was last on: 1 or -1
LAST_RAW = 2
_AVERAGE = 3  # of the offset, over about the last T
_AMPLITUDE = 4  # how far out it has lately been on this side
_HEIGHT = 5
_DURATION_US = 6  # or 0 if nothing is hidden
_AGE_US = 7  # since it crossed
SWING_US = 8  # T
BOUNCE = 9  # Q8
TOLERANCE = 10
_SPEED = 11  # the most that it has lately moved in a sample
SNAPBACK_WORDS = 12

USUAL_SWING_MS = 18  # these cover any stick that rings at 30 Hz or more
USUAL_BOUNCE_PERCENT = 90
_LONGEST_HIDDEN_GAP_US = 12_500  # past this, hiding one sample would cost more than a swing does
_CLIPPED = FULL * 97 // 100
_THROW_X4 = 9  # some sticks reach their end at half of their throw
_ONE_OVER_PI = 82  # Q8
_FADE_SHIFT = 17  # the amplitude is forgotten in about 2^17 µs
TOLERANCES_IN_THE_RANGE = 90  # so it is 2.2% of each side


@micropython.viper
def hide_swing(axis: ptr32, state: ptr32) -> object:
    # A long gap counts as a whole fade, so that nothing from before it is hidden.
    gap_us = axis[GAP_US] if axis[GAP_US] < _LONGEST_HIDDEN_GAP_US else 1 << _FADE_SHIFT
    while True:
        swing_us = state[SWING_US]
        share = (gap_us << 12) // (swing_us + gap_us)
        state[_AVERAGE] = state[_AVERAGE] + ((axis[OFFSET] - state[_AVERAGE]) * share >> 12)
        amplitude = state[_AMPLITUDE] - ((state[_AMPLITUDE] >> 5) * gap_us >> _FADE_SHIFT - 5)
        step = axis[RAW] - state[LAST_RAW]
        state[LAST_RAW] = axis[RAW]
        step = abs(step) - (axis[LIMIT] >> 1)  # less what noise could do
        speed = state[_SPEED] - (state[_SPEED] * share >> 13)
        state[_SPEED] = speed = max(step, speed)
        if state[_DURATION_US]:
            state[_AGE_US] += gap_us

        if axis[OFFSET] * state[SIDE] < 0:  # it has crossed
            height = amplitude * state[BOUNCE] >> 8
            if not state[_DURATION_US]:  # or else it is ringing, and no swing outlasts the first
                in_a_swing = speed * ((swing_us << 4) // gap_us) >> 4
                # Sparse samples miss its top speed, so allow a third of a sample's travel more.
                free_height = (in_a_swing >> 8) * _ONE_OVER_PI + speed // 3
                if free_height < height:
                    height = free_height
                if in_a_swing > 2 * state[_AVERAGE] * state[SIDE]:
                    # 4 × amplitude / speed, in µs
                    duration_us = ((amplitude << 6) // (speed + 1) + 1) * (gap_us >> 4)
                    state[_DURATION_US] = min(duration_us, swing_us)
            if height < state[TOLERANCE]:
                state[_DURATION_US] = 0
            state[_HEIGHT] = height
            amplitude = 4 * step if 4 * step < height else height  # a quick swing's top is not seen
            state[_AGE_US] = 0
            state[SIDE] = 0 - state[SIDE]

        size = axis[OFFSET] * state[SIDE]
        reach = size * _THROW_X4 >> 2 if axis[POSITION] * state[SIDE] > _CLIPPED else size
        state[_AMPLITUDE] = max(reach, amplitude)
        if state[_DURATION_US]:
            arch = state[_HEIGHT]
            phase = (state[_AGE_US] << 8) // state[_DURATION_US]
            if phase > 128:  # Q8: the arch is flat for its first half, and then a parabola
                arch = arch * (phase * (256 - phase) >> 6) >> 8 if phase < 256 else 0
            if size > arch + state[TOLERANCE] or state[_AGE_US] > swing_us:
                state[_DURATION_US] = 0
            else:
                axis[POSITION] = 0
        elif size + 4 * max(step, 0) < state[TOLERANCE]:
            state[_AMPLITUDE] = 0  # it has stopped, so what follows is a new push

        if not axis[NEXT]:
            break
        axis = ptr32(uint(axis) + axis[NEXT])
        state = ptr32(uint(state) + state[NEXT])
