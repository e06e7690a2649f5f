"""Track the centre: find where the stick rests, and never take a hand for it.

A rest moves with heat and wear, and an uncalibrated stick may have been held as it started. A place
where the stick keeps still is taken for its rest on any of three kinds of evidence:

    a release   It came from at least a quarter of the travel away, at a speed that would cover
                that in 18 ms, and stayed where it landed. One step is not a spring, so two in a
                row must be that fast. The place must be likely: within 15% of the nominal centre,
                or where it was at power-on. If it rang on the way, any place will do.
    a guess     Until the centre is known, a place that is less than half as far from the middle
                of the range is a better guess. So is the place at power-on, if it goes back there.
    drift       It has been within 1% of the rest for a second. The rest follows at up to 0.25% a
                second, and by 15% at most.

A hand could be as slow as drift, so everywhere that the rest has been still counts as rest, until
the stick next comes back from a push. A rest that has moved by under 1.5% changes nothing.
"""

from .._viper import const, micropython, object, ptr32, uint
from .core import Stage

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from .core import Travel

# The frame's words, as core.py has them.
_NEXT = const(0)
_READING = const(1)
_CALM = const(6)
_LAST = const(5)
_BAND = const(8)
_HELD = const(9)
_DRIFT_LOW = const(12)
_DRIFT_HIGH = const(13)
_PERIODS = const(40)
_LONGEST_BURST = const(53)
_NOW = const(41)
_ALERT = const(44)
_UNSETTLED = const(46)
_NO_DRIFT = const(65536)

# Whole counts, and times in periods. Products stay below 2^27.
# A stroke is a stretch of fast motion, with any ringing after it.
_LAST_STEP = const(1)  # biased
_STEPPED_AT = const(2)
_STEP_TO = const(3)  # where a lone step ended, or _NOWHERE
_FAST_AT = const(4)
_TURNED_AT = const(5)
_ORIGIN = const(6)
_LANDING = const(7)
_TOP_SPEED = const(8)  # or 0, once the stroke has been judged
_WAS_FALLING = const(9)
_REVERSALS = const(10)
# Where it is, and where it rests.
_SPOT = const(11)  # where it has been keeping still
_REST = const(12)
_CENTER = const(13)  # as calibrated, or as guessed at start
_NOMINAL = const(14)
_POWER_ON = const(15)
_DOUBT = const(16)  # how far the guess is from the middle
_DRIFTED_FROM = const(17)
_LOWEST_REST = const(18)  # even for a stick that rang
_HIGHEST_REST = const(19)
_PERCENT = const(20)  # of the travel
# In x's record alone:
_STILL_SINCE = const(21)
_LOOKS = const(22)  # since then
_DRIFTED_AT = const(23)
_WAS_PUSHED = const(24)
_IS_KNOWN = const(25)
_LOOK_TIME = const(26)  # a quarter of a second
_LANDING_TIME = const(27)
_RETURN_TIME = const(28)  # Q4
_WORDS = const(29)

_BIAS = const(1 << 17)
_NOWHERE = const(1 << 18)
_WRAP = const(0x3FFFFFFF)
_MIDDLE = const(32768)
# In percent of the travel.
_PUSH = const(25)
_LIKELY = const(15)
_SAME_PLACE = const(3)
_LEAST_DOUBT = const(6)
_RETURN_MS = const(18)
_LANDING_MS = const(50)
_LOOKS_TO_GUESS = const(2)
_LOOKS_TO_DRIFT = const(4)


@micropython.viper
def _distance(first: int, second: int) -> int:
    return first - second if first > second else second - first


@micropython.viper
def _judge(axis: ptr32, state: ptr32) -> object:
    """The stick has kept still for another while: decide whether this is its rest."""
    frame = axis
    shared = state
    was_released = has_rung = is_by_step = False
    is_at_rest = is_likely = is_possible = could_be_guessed = True
    while True:
        spot = axis[_HELD]
        percent = state[_PERCENT]
        off = spot - state[_REST]
        if (off if off > 0 else 0 - off) > percent + axis[_BAND]:
            is_at_rest = False
        off = spot - state[_POWER_ON]
        if (off if off > 0 else 0 - off) > _SAME_PLACE * percent:
            off = spot - state[_NOMINAL]
            if (off if off > 0 else 0 - off) > _LIKELY * percent:
                is_likely = False
            if (off if off > 0 else 0 - off) > _PUSH * percent:
                could_be_guessed = False
        if spot < state[_LOWEST_REST] or spot > state[_HIGHEST_REST]:
            is_possible = False
        if state[_STEP_TO] - percent - axis[_CALM] < spot < state[_STEP_TO] + percent + axis[_CALM]:
            is_by_step = True
        else:
            state[_STEP_TO] = _NOWHERE
        if state[_TOP_SPEED]:
            rang = state[_REVERSALS] > 1
            way = int(_distance(spot, state[_ORIGIN]))
            slip = int(_distance(spot, state[_LANDING])) - axis[_CALM]
            is_sprung = _PUSH * percent <= way <= state[_TOP_SPEED] * shared[_RETURN_TIME] >> 4
            if is_sprung and slip < (8 if rang else 2) * percent:
                was_released = True
                has_rung = has_rung or rang
            state[_TOP_SPEED] = 0
        if not axis[_NEXT]:
            break
        axis = ptr32(uint(axis) + axis[_NEXT])
        state = ptr32(uint(state) + state[_NEXT])

    is_certain = has_rung and is_possible
    is_release = is_certain or (was_released and is_likely)
    is_back = is_release or (is_at_rest and shared[_WAS_PUSHED] > 0)
    if is_back:
        shared[_IS_KNOWN] = 1
        shared[_WAS_PUSHED] = 0
    looks = shared[_LOOKS]
    if shared[_IS_KNOWN] or is_by_step or looks < _LOOKS_TO_GUESS:
        could_be_guessed = False
    drift_looks = 0
    if is_at_rest and looks >= _LOOKS_TO_DRIFT:
        drift_looks = ((frame[_NOW] - shared[_DRIFTED_AT]) & _WRAP) // shared[_LOOK_TIME]
        if drift_looks:
            shared[_DRIFTED_AT] = frame[_NOW]

    axis = frame
    state = shared
    while True:
        spot = axis[_HELD]
        percent = state[_PERCENT]
        rest = state[_REST]
        is_new = is_release
        if is_certain:
            state[_NOMINAL] = state[_POWER_ON] = spot
        if could_be_guessed:
            from_middle = spot - _MIDDLE if spot > _MIDDLE else _MIDDLE - spot
            is_better = 2 * from_middle < state[_DOUBT] and state[_DOUBT] > _LEAST_DOUBT * percent
            is_home = state[_POWER_ON] - percent < spot < state[_POWER_ON] + percent
            if is_home and state[_POWER_ON] == state[_CENTER]:
                is_better = state[_DRIFTED_FROM] < spot - 3 * percent
                is_better = is_better or state[_DRIFTED_FROM] > spot + 3 * percent
            if is_better:
                state[_DOUBT] = from_middle
                is_new = True
        if is_new:
            rest = state[_DRIFTED_FROM] = spot
        elif drift_looks:
            most = (drift_looks if drift_looks < 32 else 32) * percent >> 4
            moved = (
                rest + most if spot > rest + most else rest - most if spot < rest - most else spot
            )
            if -_LIKELY * percent <= moved - state[_DRIFTED_FROM] <= _LIKELY * percent:
                rest = moved
        state[_REST] = rest

        drift = rest - state[_CENTER] + _NO_DRIFT
        low = axis[_DRIFT_LOW]
        high = axis[_DRIFT_HIGH]
        if low != high or not -3 * percent <= 2 * (drift - low) <= 3 * percent:
            axis[_DRIFT_LOW] = drift if is_new or is_back or drift < low else low
            axis[_DRIFT_HIGH] = drift if is_new or is_back or drift > high else high
            frame[_UNSETTLED] = 1
        if not axis[_NEXT]:
            break
        axis = ptr32(uint(axis) + axis[_NEXT])
        state = ptr32(uint(state) + state[_NEXT])


@micropython.viper
def _follow(axis: ptr32, state: ptr32) -> object:
    """Note each stroke, and how long the stick has kept still."""
    frame = axis
    shared = state
    now = frame[_NOW]
    periods = frame[_PERIODS]
    while True:
        step = axis[_READING] - axis[_LAST]
        size = step if step > 0 else 0 - step
        since_fast = (now - state[_FAST_AT]) & _WRAP
        if size > axis[_CALM] and periods <= frame[_LONGEST_BURST]:
            last_step = state[_LAST_STEP] - _BIAS
            is_in_a_stroke = state[_TOP_SPEED] > 0 and since_fast <= shared[_LANDING_TIME]
            if (now - state[_STEPPED_AT]) & _WRAP == periods and (step ^ last_step) >= 0:
                is_falling = (step >> 31) & 1
                if not is_in_a_stroke:
                    state[_TOP_SPEED] = 0
                if not is_in_a_stroke or is_falling != state[_WAS_FALLING]:
                    state[_TURNED_AT] = axis[_LAST] - last_step
                    state[_REVERSALS] += 1 if since_fast <= frame[_LONGEST_BURST] else 0
                last_size = last_step if last_step > 0 else 0 - last_step
                speed = (size if size < last_size else last_size) // periods
                if speed > state[_TOP_SPEED]:  # a ring only slows, so a release would begin here
                    state[_TOP_SPEED] = speed
                    state[_ORIGIN] = state[_TURNED_AT]
                    state[_REVERSALS] = 0
                state[_WAS_FALLING] = is_falling
                state[_STEP_TO] = _NOWHERE
                state[_FAST_AT] = now
                since_fast = 0
            elif not is_in_a_stroke:
                state[_STEP_TO] = axis[_READING]
            state[_LAST_STEP] = step + _BIAS
            state[_STEPPED_AT] = now
        if state[_TOP_SPEED] and since_fast <= shared[_LANDING_TIME]:
            state[_LANDING] = axis[_READING]
            frame[_ALERT] = 1

        moved = axis[_HELD] - state[_SPOT]
        if (moved if moved > 0 else 0 - moved) > axis[_BAND] + (state[_PERCENT] >> 2):
            state[_SPOT] = axis[_HELD]
            shared[_STILL_SINCE] = now
            shared[_LOOKS] = 0
            if not -_PUSH * state[_PERCENT] < axis[_HELD] - state[_REST] < _PUSH * state[_PERCENT]:
                shared[_WAS_PUSHED] = 1
        if not axis[_NEXT]:
            break
        axis = ptr32(uint(axis) + axis[_NEXT])
        state = ptr32(uint(state) + state[_NEXT])

    looks = ((now - shared[_STILL_SINCE]) & _WRAP) // shared[_LOOK_TIME]
    if looks != shared[_LOOKS]:
        shared[_LOOKS] = looks
        _judge(frame, shared)


class TrackCenter(Stage):
    made_from = ("travels", "power_on", "rate_hz")

    def __init__(self, travels: "list[Travel]", power_on: "list[int] | None", rate_hz: int) -> None:
        """`power_on` has each axis's reading then, if the centres are only a guess."""
        super().__init__(_follow, len(travels), _WORDS)
        for axis, (low, center, high) in enumerate(travels):
            state = self.records[axis]
            is_centered = low < center < high
            state[_CENTER] = state[_REST] = state[_DRIFTED_FROM] = center
            state[_NOMINAL] = _MIDDLE if power_on else center
            state[_POWER_ON] = power_on[axis] if power_on else center
            state[_DOUBT] = abs(state[_POWER_ON] - _MIDDLE)
            state[_PERCENT] = max((high - low) // (200 if is_centered else 100), 1)
            if is_centered:
                eighth = (high - low) // 8
                state[_LOWEST_REST], state[_HIGHEST_REST] = low + eighth, high - eighth
            state[_IS_KNOWN] = not power_on
            state[_LOOK_TIME] = max(rate_hz // 4, 1)
            state[_LANDING_TIME] = _LANDING_MS * rate_hz // 1000
            state[_RETURN_TIME] = 16 * _RETURN_MS * rate_hz // 1000

    def reset(self, state: ptr32, axis: ptr32, frame: ptr32) -> None:
        state[_SPOT], state[_STILL_SINCE] = axis[_READING], frame[_NOW]
        state[_TOP_SPEED] = state[_LOOKS] = 0
        state[_STEP_TO], state[_LAST_STEP] = _NOWHERE, _BIAS
        axis[_DRIFT_LOW] = axis[_DRIFT_HIGH] = state[_REST] - state[_CENTER] + _NO_DRIFT
