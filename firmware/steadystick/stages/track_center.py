"""Track the centre: find where the stick rests, and never take a hand for it.

A rest moves with heat and wear, and an uncalibrated stick may have been held as it started. A place
where the stick keeps still is taken for its rest on any of three kinds of evidence:

    a release   It came from at least a quarter of the travel away, at a speed that would cover
                that in 18 ms, and stayed where it landed. One step is not a spring, so two in a
                row must be that fast. The place must be likely: within 15% of the nominal centre,
                or where it was at power-on. If it rang, any place clear of the ends will do.
                Samples that are far apart cannot show that, so there it must come back from two
                pushes in a row to the same likely place.
    a guess     Until the centre is known, a place that is under 3/4 as far from the middle of the
                range is a better guess. So is the place at power-on, if it goes back there.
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
_NOISE_LIMIT = const(6)
_LAST = const(5)
_BAND = const(8)
_HELD = const(9)
_DRIFT_LOW = const(12)
_DRIFT_HIGH = const(13)
_PERIODS = const(40)
_PERIOD_US = const(52)
_LONGEST_BURST = const(53)
_NOW = const(41)
_ALERT = const(44)
_UNSETTLED = const(46)
_NO_DRIFT = const(65536)

# Whole counts, and times in periods. Products stay below 2^27.
# A stroke is a stretch of fast motion, with any ringing after it.
_LAST_STEP = const(1)  # biased
_STEP_TIME = const(2)
_STEP_END = const(3)  # where a lone step ended, or _NOWHERE
_FAST_TIME = const(4)  # when it last made two fast steps in a row
_TURNING_POINT = const(5)  # where it last set off, or turned back
_ORIGIN = const(6)  # and where it did before its top speed
_LANDING = const(7)
_TOP_SPEED = const(8)  # or 0, once the stroke has been judged
_WAS_FALLING = const(9)
_REVERSALS = const(10)
# Where it is, and where it rests.
_SPOT = const(11)  # where it has been keeping still
_REST = const(12)
_CENTER = const(13)  # as calibrated, or as guessed at start
_NOMINAL = const(14)  # about which a rest is likely
_POWER_ON = const(15)  # or _NOWHERE
_CAME_BACK_TO = const(16)  # after the last push, if that was not its rest; or _NOWHERE
_GUESS_OFFSET = const(17)  # how far the best guess so far is from the middle
_DRIFT_START = const(18)
_LOWEST_REST = const(19)
_HIGHEST_REST = const(20)
_PERCENT = const(21)  # of the travel
# In x's record alone:
_STILL_SINCE = const(22)
_QUARTERS_STILL = const(23)  # of a second
_DRIFT_TIME = const(24)  # when the rest last followed
_WAS_PUSHED = const(25)
_IS_KNOWN = const(26)
_QUARTER_SECOND = const(27)
_LANDING_TIME = const(28)
_RETURN_TIME = const(29)  # Q4
_WORDS = const(30)

_BIAS = const(1 << 17)
_NOWHERE = const(1 << 18)
_WRAP = const(0x3FFFFFFF)
_MIDDLE = const(32768)
_RETURN_MS = const(18)
_BLIND_GAP_US = const(2500)  # samples that are further apart may miss a release
_LANDING_MS = const(50)
_QUARTERS_TO_GUESS = const(2)
_QUARTERS_TO_DRIFT = const(4)
_QUARTERS_A_PERCENT = const(16)  # of drift
# In percent of the travel.
_PUSH = const(25)
_LIKELY = const(15)
_SAME_PLACE = const(3)
_SLIP = const(2)  # from where it landed,
_RINGING_SLIP = const(8)  # or if it was still ringing then
_LEAST_GUESS_OFFSET = const(4)

# What the stillness shows, from the weakest to the strongest.
_NOTHING = const(0)
_MAY_BE_A_GUESS = const(1)
_AT_REST = const(2)
_BACK_ELSEWHERE = const(3)
_BACK_AT_REST = const(4)
_RELEASED = const(5)
_RANG = const(6)


@micropython.viper
def _weigh_evidence(axis: ptr32, state: ptr32) -> int:
    shared = state
    is_a_return = shared[_WAS_PUSHED] > 0 and shared[_QUARTERS_STILL] >= _QUARTERS_TO_GUESS
    is_a_blind_return = is_a_return and axis[_PERIODS] * axis[_PERIOD_US] > _BLIND_GAP_US
    is_repeated = is_a_blind_return
    was_released = has_rung = came_by_step = False
    is_at_rest = is_likely = is_near_likely = is_possible = True
    while True:
        spot = axis[_HELD]
        percent = state[_PERCENT]
        from_rest = spot - state[_REST]
        if (from_rest if from_rest > 0 else 0 - from_rest) > percent + axis[_BAND]:
            is_at_rest = False
        from_power_on = spot - state[_POWER_ON]
        if (from_power_on if from_power_on > 0 else 0 - from_power_on) > _SAME_PLACE * percent:
            from_nominal = (
                spot - state[_NOMINAL] if spot > state[_NOMINAL] else state[_NOMINAL] - spot
            )
            is_likely = is_likely and from_nominal <= _LIKELY * percent
            is_near_likely = is_near_likely and from_nominal <= _PUSH * percent
        is_possible = is_possible and state[_LOWEST_REST] <= spot <= state[_HIGHEST_REST]
        from_step = spot - state[_STEP_END]
        if (from_step if from_step > 0 else 0 - from_step) < percent + axis[_NOISE_LIMIT]:
            came_by_step = True
        else:
            state[_STEP_END] = _NOWHERE
        if is_a_blind_return:
            from_last = spot - state[_CAME_BACK_TO]
            is_repeated = is_repeated and (from_last if from_last > 0 else 0 - from_last) < percent
        if state[_TOP_SPEED]:
            rang = state[_REVERSALS] > 1
            way = spot - state[_ORIGIN] if spot > state[_ORIGIN] else state[_ORIGIN] - spot
            slip = spot - state[_LANDING] if spot > state[_LANDING] else state[_LANDING] - spot
            is_sprung = _PUSH * percent <= way <= state[_TOP_SPEED] * shared[_RETURN_TIME] >> 4
            if (
                is_sprung
                and slip < (_RINGING_SLIP if rang else _SLIP) * percent + axis[_NOISE_LIMIT]
            ):
                was_released = True
                has_rung = has_rung or rang
            state[_TOP_SPEED] = 0
        if not axis[_NEXT]:
            break
        axis = ptr32(uint(axis) + axis[_NEXT])
        state = ptr32(uint(state) + state[_NEXT])

    if is_possible and has_rung:
        return _RANG
    if is_possible and is_likely and (was_released or is_repeated):
        return _RELEASED
    if is_at_rest:
        return _BACK_AT_REST if shared[_WAS_PUSHED] else _AT_REST
    if is_a_blind_return and is_likely and shared[_IS_KNOWN]:
        return _BACK_ELSEWHERE
    if shared[_IS_KNOWN] or came_by_step or shared[_QUARTERS_STILL] < _QUARTERS_TO_GUESS:
        return _NOTHING
    return _MAY_BE_A_GUESS if is_near_likely else _NOTHING


@micropython.viper
def _move_rest(axis: ptr32, state: ptr32, evidence: int) -> object:
    frame = axis
    shared = state
    if evidence >= _BACK_ELSEWHERE:
        state[_IS_KNOWN] = 1
        state[_WAS_PUSHED] = 0
    quarters = 0  # of drift to make up
    if evidence == _AT_REST and state[_QUARTERS_STILL] >= _QUARTERS_TO_DRIFT:
        quarters = ((frame[_NOW] - state[_DRIFT_TIME]) & _WRAP) // state[_QUARTER_SECOND]
        if quarters:
            state[_DRIFT_TIME] = frame[_NOW]
        if quarters > _QUARTERS_A_PERCENT:
            quarters = _QUARTERS_A_PERCENT
    while True:
        spot = axis[_HELD]
        percent = state[_PERCENT]
        rest = state[_REST]
        is_new = evidence >= _RELEASED
        if evidence >= _AT_REST:
            state[_CAME_BACK_TO] = spot if evidence == _BACK_ELSEWHERE else _NOWHERE
        if evidence == _RANG:
            state[_NOMINAL] = state[_POWER_ON] = spot
        elif evidence == _MAY_BE_A_GUESS:
            offset = spot - _MIDDLE if spot > _MIDDLE else _MIDDLE - spot
            is_better = 4 * offset < 3 * state[_GUESS_OFFSET]
            is_better = is_better and state[_GUESS_OFFSET] > _LEAST_GUESS_OFFSET * percent
            is_home = (
                state[_POWER_ON] == state[_CENTER] and 0 - percent < spot - state[_CENTER] < percent
            )
            if is_better or is_home:
                state[_GUESS_OFFSET] = offset
                shared[_WAS_PUSHED] = 0  # so that keeping still here does not confirm it
                is_new = True
        if is_new:
            rest = state[_DRIFT_START] = spot
        elif quarters:
            most = quarters * percent // _QUARTERS_A_PERCENT
            moved = (
                rest + most if spot > rest + most else rest - most if spot < rest - most else spot
            )
            if -_LIKELY * percent <= moved - state[_DRIFT_START] <= _LIKELY * percent:
                rest = moved
        state[_REST] = rest

        drift = rest - state[_CENTER] + _NO_DRIFT
        low = axis[_DRIFT_LOW]
        high = axis[_DRIFT_HIGH]
        slack = percent + (percent >> 1)
        if low != high or drift < low - slack or drift > high + slack:
            narrows = is_new or evidence == _BACK_AT_REST
            axis[_DRIFT_LOW] = drift if narrows or drift < low else low
            axis[_DRIFT_HIGH] = drift if narrows or drift > high else high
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
        since_fast = (now - state[_FAST_TIME]) & _WRAP
        if size > axis[_NOISE_LIMIT] and periods <= frame[_LONGEST_BURST]:
            last_step = state[_LAST_STEP] - _BIAS
            is_in_a_stroke = state[_TOP_SPEED] > 0 and since_fast <= shared[_LANDING_TIME]
            if (now - state[_STEP_TIME]) & _WRAP == periods and (step ^ last_step) >= 0:
                is_falling = (step >> 31) & 1
                if not is_in_a_stroke:
                    state[_TOP_SPEED] = 0
                if not is_in_a_stroke or is_falling != state[_WAS_FALLING]:
                    state[_TURNING_POINT] = axis[_LAST] - last_step
                    state[_REVERSALS] += 1 if since_fast <= frame[_LONGEST_BURST] else 0
                last_size = last_step if last_step > 0 else 0 - last_step
                speed = (size if size < last_size else last_size) // periods
                if speed > state[_TOP_SPEED]:  # a ring only slows, so a release would begin here
                    state[_TOP_SPEED] = speed
                    state[_ORIGIN] = state[_TURNING_POINT]
                    state[_REVERSALS] = 0
                state[_WAS_FALLING] = is_falling
                state[_STEP_END] = _NOWHERE
                state[_FAST_TIME] = now
                since_fast = 0
            elif not is_in_a_stroke:
                state[_STEP_END] = axis[_READING]
            state[_LAST_STEP] = step + _BIAS
            state[_STEP_TIME] = now
        if state[_TOP_SPEED] and since_fast <= shared[_LANDING_TIME]:
            state[_LANDING] = axis[_READING]
            frame[_ALERT] = 1

        moved = axis[_HELD] - state[_SPOT]
        if (moved if moved > 0 else 0 - moved) > axis[_BAND] + (state[_PERCENT] >> 2):
            state[_SPOT] = axis[_HELD]
            shared[_STILL_SINCE] = now
            shared[_QUARTERS_STILL] = 0
            if not -_PUSH * state[_PERCENT] < axis[_HELD] - state[_REST] < _PUSH * state[_PERCENT]:
                shared[_WAS_PUSHED] = 1
        if not axis[_NEXT]:
            break
        axis = ptr32(uint(axis) + axis[_NEXT])
        state = ptr32(uint(state) + state[_NEXT])

    quarters = ((now - shared[_STILL_SINCE]) & _WRAP) // shared[_QUARTER_SECOND]
    if quarters != shared[_QUARTERS_STILL]:
        shared[_QUARTERS_STILL] = quarters
        _move_rest(frame, shared, _weigh_evidence(frame, shared))


class TrackCenter(Stage):
    made_from = ("travels", "power_on", "rate_hz")

    def __init__(self, travels: "list[Travel]", power_on: "list[int] | None", rate_hz: int) -> None:
        """`power_on` has each axis's rest then, or 0, if the centres are only a guess."""
        super().__init__(_follow, len(travels), _WORDS)
        for axis, (low, center, high) in enumerate(travels):
            state = self.records[axis]
            is_centered = low < center < high
            state[_CENTER] = state[_REST] = state[_DRIFT_START] = center
            state[_NOMINAL] = _MIDDLE if power_on else center
            state[_POWER_ON] = (power_on[axis] or _NOWHERE) if power_on else center
            state[_GUESS_OFFSET] = abs(state[_POWER_ON] - _MIDDLE)
            percent = state[_PERCENT] = max((high - low) // (200 if is_centered else 100), 1)
            if is_centered:
                state[_LOWEST_REST] = min(low + _PUSH * percent, (low + center) // 2)
                state[_HIGHEST_REST] = max(high - _PUSH * percent, (high + center) // 2)
            else:
                state[_LOWEST_REST] = max(center - _LIKELY * percent, 0)
                state[_HIGHEST_REST] = center + _LIKELY * percent
            state[_CAME_BACK_TO] = _NOWHERE
            state[_IS_KNOWN] = not power_on
            state[_QUARTER_SECOND] = max(rate_hz // 4, 1)
            state[_LANDING_TIME] = _LANDING_MS * rate_hz // 1000
            state[_RETURN_TIME] = 16 * _RETURN_MS * rate_hz // 1000

    def reset(self, state: ptr32, axis: ptr32, frame: ptr32) -> None:
        state[_SPOT], state[_STILL_SINCE] = axis[_READING], frame[_NOW]
        state[_TOP_SPEED] = state[_QUARTERS_STILL] = 0
        state[_STEP_END], state[_LAST_STEP] = _NOWHERE, _BIAS
        axis[_DRIFT_LOW] = axis[_DRIFT_HIGH] = state[_REST] - state[_CENTER] + _NO_DRIFT
