"""Bursts: keep short runs of wild readings away from the filter.

A radio or a servo pulls the reading down for a few ms, and a worn track drops out. To a filter that
is a step. But a hand never steps: once it moves, it keeps moving. With e for a reading's offset
from what the filter expected:

    a run begins    when the reading jumps, and |e| > the noise limit + 3 × the recent |e|
    it is a hand    if the next step goes on by half of that jump, or the third by 3/4 of the second
    it was a burst  if |e| falls to half of its greatest within 12 ms

Until an axis has shown a burst, nothing is held back, so a clean rig pays nothing. From then on
the filter is given what it expected for as long as a run could be a burst. With `failsafe`, the
first reading of a run is always held back.

A capacitor rounds a burst's edges. Where that is likely, only the third step can show a hand, and a
run is held for as long as it fades. Runs that fill over half of the time are noise that has grown,
and are let through for the noise stage to measure.
"""

from .._viper import const, micropython, object, ptr32, uint
from .core import Stage

# The frame's words, as core.py has them.
_NEXT = const(0)
_READING = const(1)
_EXPECTED = const(4)
_NOISE_LIMIT = const(6)
_LAST = const(5)
_HELD_BACK = const(14)
_PERIODS = const(40)
_PERIOD_US = const(52)
_LONGEST_BURST = const(53)
_NOW = const(41)
_ALERT = const(44)
_OWES_A_PASS = const(45)
_TURN = const(47)

# Whole counts, and times in periods. Nothing passes 2^24 but the timestamps, which wrap.
# The present run:
_AGE = const(1)  # or 0 if there is none
_SAMPLES = const(2)
_IS_DOWN = const(3)
_BEFORE = const(4)  # what was expected as it began
_FIRST_SIZE = const(5)  # of its offset,
_LAST_SIZE = const(6)
_DEPTH = const(7)  # and the greatest
_LAST_STEP = const(8)  # in its own direction, or 0
# What has been seen before it:
_KNOWN_DEPTH = const(9)  # of bursts, or 0
_KNOWN_READING = const(10)  # the first of the last one
_KNOWN_ROUNDED = const(11)  # a capacitor rounds their edges
_ACTIVITY = const(12)  # the recent offset, outside runs
_ACTIVE_AT = const(13)
_BUSY = const(14)  # how far the time in runs has been ahead of the time outside them
_RUN_ENDED_AT = const(15)
_MOMENT = const(16)  # 2 ms, in periods: less than any burst, and the activity's half-life
_ALWAYS_HOLDS_FIRST = const(17)
_HAND_SPEED = const(18)  # no spring sets off faster than this
_WORDS = const(19)

_WRAP = const(0x3FFFFFFF)
_FINE_GAP_US = const(2500)
_SMALL_DEPTH = const(8000)
_LEAST_DEPTH = const(400)  # a quiet rig has no need to slow its steps for less
_RECENT_READINGS = const(4)
_FASTEST_START_A_MS = const(11000)
_COASTING_ERROR = const(2000)  # the most, in a run
_BUSY_RUNS = const(3)  # past this many longest runs, it is noise that has grown, and not bursts


@micropython.viper
def _follow_run(axis: ptr32, state: ptr32, frame: ptr32) -> object:
    """Take the next reading of a run, and end the run if it is over."""
    reading = axis[_READING]
    was_held = axis[_HELD_BACK] > 0
    # While the filter coasts, what it expects follows a moving stick.
    offset = reading - (axis[_EXPECTED] if was_held else state[_BEFORE])
    size = offset if offset > 0 else 0 - offset
    step = reading - (axis[_HELD_BACK] - 1 if was_held else axis[_LAST])
    if state[_IS_DOWN]:
        step = 0 - step
    depth = state[_DEPTH]
    age_before = state[_AGE]
    age = age_before + frame[_PERIODS]
    longest = frame[_LONGEST_BURST]
    state[_SAMPLES] += 1

    is_hand = False
    if state[_SAMPLES] == 2 and step * 2 > state[_LAST_STEP]:
        # A rounded edge starts this way too, so where that is likely, the third reading decides.
        beyond = size - state[_KNOWN_DEPTH]
        is_like_known = beyond < axis[_NOISE_LIMIT] and (
            state[_KNOWN_ROUNDED] > 0 or 0 - beyond < axis[_NOISE_LIMIT]
        )
        is_hand = was_held
        if is_like_known and age <= state[_MOMENT]:
            is_hand = False
    elif state[_SAMPLES] == 3 and state[_LAST_STEP] * 3 > state[_FIRST_SIZE]:
        is_hand = step * 4 > state[_LAST_STEP] * 3

    if state[_FIRST_SIZE] // frame[_PERIODS] > state[_HAND_SPEED]:
        is_hand = False

    is_rounded = (depth - state[_FIRST_SIZE]) * 2 > axis[_NOISE_LIMIT]
    is_back = size * 2 < depth
    is_over = is_back and size < axis[_NOISE_LIMIT] + _COASTING_ERROR
    if not was_held and depth < -2 * step < 3 * depth:  # a step back as large as the jump
        is_back = is_over = True
    was_burst = is_back and -8 * step > depth and depth > _LEAST_DEPTH  # it did not just drift back
    if was_burst and age_before >= state[_MOMENT] and age_before > 1:
        known = state[_KNOWN_DEPTH] - (state[_KNOWN_DEPTH] >> 6)
        state[_KNOWN_DEPTH] = depth if depth > known else known
        first = 0 - state[_FIRST_SIZE] if state[_IS_DOWN] else state[_FIRST_SIZE]
        state[_KNOWN_READING] = state[_BEFORE] + first
        if is_rounded:
            state[_KNOWN_ROUNDED] = 1
    is_fading = (
        axis[_NOISE_LIMIT] < size * 4 and size * 8 < state[_LAST_SIZE] * 7 and age <= 2 * longest
    )
    is_too_long = age > (longest + state[_MOMENT] if is_rounded else longest)
    coasted = axis[_EXPECTED] - state[_BEFORE]
    if was_held and (coasted if coasted > 0 else 0 - coasted) > 2 * state[_FIRST_SIZE]:
        is_too_long = True  # coasting could do more harm than the run

    if is_hand or ((is_over or is_too_long) and not is_fading):
        state[_AGE] = 0
        state[_ACTIVITY] = size if was_held or size > depth else depth
        state[_ACTIVE_AT] = state[_RUN_ENDED_AT] = frame[_NOW]
        if state[_BUSY] < 2 * _BUSY_RUNS * longest:
            state[_BUSY] += age_before
    else:
        state[_AGE] = age
        state[_DEPTH] = size if size > depth else depth
        state[_LAST_SIZE] = size
        state[_LAST_STEP] = step if step > 0 else 0


@micropython.viper
def _hold_back_bursts(axis: ptr32, state: ptr32) -> object:
    frame = axis
    now = frame[_NOW]
    while True:
        reading = axis[_READING]
        noise_limit = axis[_NOISE_LIMIT]
        offset = reading - axis[_EXPECTED]
        size = offset if offset > 0 else 0 - offset
        if state[_KNOWN_DEPTH] * 2 < noise_limit * 3:  # noise can do as much
            state[_KNOWN_DEPTH] = 0
        is_new = False
        if state[_AGE]:
            _follow_run(axis, state, frame)
        else:
            half_lives = ((now - state[_ACTIVE_AT]) & _WRAP) // state[_MOMENT]
            activity = state[_ACTIVITY] >> half_lives if half_lives < 16 else 0
            jump = reading - axis[_LAST] if offset > 0 else axis[_LAST] - reading
            is_new = size > noise_limit + 3 * activity and jump > noise_limit
            if is_new and frame[_PERIODS] <= frame[_LONGEST_BURST]:
                state[_AGE] = frame[_PERIODS]
                state[_SAMPLES] = 1
                state[_IS_DOWN] = (offset >> 31) & 1
                state[_BEFORE] = axis[_EXPECTED]
                state[_FIRST_SIZE] = state[_LAST_SIZE] = state[_DEPTH] = size
                state[_LAST_STEP] = jump
                quiet = (now - state[_RUN_ENDED_AT]) & _WRAP
                state[_BUSY] = state[_BUSY] - quiet if state[_BUSY] > quiet else 0
            elif size > activity:
                state[_ACTIVITY] = size
                state[_ACTIVE_AT] = now

        is_armed = state[_KNOWN_DEPTH] > 0 and state[_BUSY] < _BUSY_RUNS * frame[_LONGEST_BURST]
        holds = is_armed and axis[_HELD_BACK] > 0
        if is_new:
            # Where samples are far apart any flick is a jump, so it must be like a burst too.
            is_as_small = size < state[_KNOWN_DEPTH] + noise_limit and size < _SMALL_DEPTH
            is_as_far = 0 - noise_limit < reading - state[_KNOWN_READING] < noise_limit
            if frame[_PERIODS] * frame[_PERIOD_US] > _FINE_GAP_US and not (
                is_as_small or is_as_far
            ):
                is_armed = False
            holds = is_armed or state[_ALWAYS_HOLDS_FIRST] > 0
        if state[_AGE] and holds:
            axis[_HELD_BACK] = reading + 1
            axis[_READING] = axis[_EXPECTED]
            frame[_TURN] = _RECENT_READINGS + 1  # so that the noise stage sees none of these
        elif axis[_HELD_BACK]:
            axis[_HELD_BACK] = 0
            if size > noise_limit:  # it was real, and the filter is a reading behind
                frame[_OWES_A_PASS] = 1
        if state[_AGE]:
            frame[_ALERT] = 1
        if not axis[_NEXT]:
            break
        axis = ptr32(uint(axis) + axis[_NEXT])
        state = ptr32(uint(state) + state[_NEXT])


class Bursts(Stage):
    made_from = ("axes", "rate_hz", "failsafe")

    def __init__(self, axes: int, rate_hz: int, failsafe: bool) -> None:
        super().__init__(_hold_back_bursts, axes, _WORDS)
        for state in self.records:
            state[_MOMENT] = max(2 * rate_hz // 1000, 1)
            state[_ALWAYS_HOLDS_FIRST] = failsafe
            state[_HAND_SPEED] = min(_FASTEST_START_A_MS * 1000 // rate_hz, 65535)

    def reset(self, state: ptr32, axis: ptr32, frame: ptr32) -> None:
        state[_AGE] = state[_ACTIVITY] = axis[_HELD_BACK] = 0
