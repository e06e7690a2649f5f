"""Snapback: hide the swing past centre that follows a release.

Let go of a stick, and it rings about its centre, which a program sees as a push the other way.
A filter would hide that only by delaying every move. Instead, once the position crosses the centre,
it reads 0 for as long as a free stick could explain it. Take u for the distance past centre along
the swing, and v for its rate. A free stick does all of these:

    it comes in suddenly          its mean speed on the way in is under half of its entry speed,
                                  which would cover its amplitude in the time of a swing
    it stays short of its start   u <= bounce × the amplitude that it came from
    it slows as it climbs         v² <= entry speed² × (1 - u / height)
    it is back within its swing   u <= peak × 4p(1 - p), once p = time / swing is past 1/2
    it gains no new speed         u <= its peak so far + what its speed could add by p = 1/2

The first sample that breaks any of them is a hand's, and gets through. Samples that are over 2.5 ms
apart cannot show the last of them, and those over 35 ms apart show no release at all.
"""

from .._viper import const, micropython, object, ptr32, uint
from .core import Stage

# The frame's words, as core.py has them.
_POSITION = const(10)
_Y = const(19)
_PERIODS = const(40)
_PERIOD_US = const(52)
_LONGEST_BURST = const(53)
_UNSETTLED = const(46)
_ZERO = const(32768)

# Distances are quarters of a position, so below 2^14, and fractions are Q12. Speeds are distances
# in a sample. Products stay below 2^31.
_SIDE_X = const(1)  # the side of centre that it was last on, as a unit vector; biased
_SIDE_Y = const(2)
_LAST_X = const(3)  # biased
_LAST_Y = const(4)
_AMPLITUDE = const(5)  # how far out it has been on this side
_TOP_SPEED = const(6)  # since then
_AVERAGE = const(7)  # of u, over about the last swing; Q4, biased
_AGE = const(8)  # 1 + the periods since it crossed, while the swing is hidden; otherwise 0
_BOUND = const(9)  # the furthest that a free stick could be, in any direction
_REACH = const(10)  # and in this swing, given how slowly it has come
_ENTRY_SPEED = const(11)
_TOO_FAST = const(12)  # samples in a row
_LAST_SPEED = const(13)
_SWING = const(14)  # the longest that a free stick stays past centre; Q4 periods
_BOUNCE = const(15)
_SLOW_SPEED = const(16)  # a return this slow is no release, and leaves no amplitude behind
_AVERAGE_TIME = const(17)  # Q8 periods
_AVERAGE_WEIGHT = const(18)  # for one period
_FINE_GAP = const(19)  # samples that are further apart cannot show a ring's peaks and speeds
_COARSE_SWING = const(20)
_WORDS = const(21)

_BIAS = const(1 << 20)
_ONE = const(1 << 12)
_HALF = const(1 << 11)
_TOLERANCE = const(180)  # 2.2% of travel
_SPEED_TOLERANCE = const(74)  # for noise
_SLOW_TRAVEL_A_SECOND = const(25000)  # about three times the whole
_HAND_SPEEDS = const(20)  # a hand that crosses steadily is within this many slow speeds
_USUAL_SWING_MS = const(18)  # these cover any stick that rings at 30 Hz or more
_USUAL_BOUNCE = const(90)
_FINE_HZ = const(400)
_LONGEST_GAP_US = const(35_000)  # past this, hiding one sample would cost more than a swing does
_LEAST_SWING = const(1375)  # an entry speed that covers this in a swing peaks at 4% of travel
_MOST_FADE = const(1024)
_QUARTER = const(2048)  # of the travel
_HALF_A_PERIOD = const(8)


@micropython.viper
def _swing_time(frame: ptr32, state: ptr32) -> int:
    if frame[_PERIODS] > state[_FINE_GAP]:
        return state[_COARSE_SWING] + (frame[_PERIODS] << 4)
    return state[_SWING]


@micropython.viper
def _came_in_suddenly(frame: ptr32, state: ptr32, speed: int, mean_speed: int) -> bool:
    """Tell whether a stick that has just crossed the centre can have been let go."""
    periods = frame[_PERIODS]
    entry_speed = state[_ENTRY_SPEED]
    if periods * frame[_PERIOD_US] > _LONGEST_GAP_US:
        return False
    # Where samples are far apart, a release is one that takes it from a hold to the far side.
    if periods > frame[_LONGEST_BURST] and speed < 3 * state[_LAST_SPEED] + _QUARTER:
        return False
    if mean_speed * 2 > entry_speed and entry_speed < _HAND_SPEEDS * state[_SLOW_SPEED] * periods:
        return False
    if entry_speed * (state[_COARSE_SWING] // periods) >> 4 < _LEAST_SWING:
        return False
    return entry_speed * (int(_swing_time(frame, state)) // periods) >> 4 >= state[_AMPLITUDE]


@micropython.viper
def _could_be_free(frame: ptr32, state: ptr32, along: int, rise: int) -> bool:
    # The height is 11/8 of the bound, as tracks are rough. Real sticks can be too fast once.
    excess = rise - 2 * _SPEED_TOLERANCE
    share = _ONE - ((along - (rise >> 1)) << 12) // ((state[_BOUND] * 11 >> 3) + 1)
    allowed = 0
    if 0 < share < 2 * _ONE:
        allowed = (state[_ENTRY_SPEED] * share >> 12) * state[_ENTRY_SPEED]
    state[_TOO_FAST] = state[_TOO_FAST] + 1 if excess > 0 and excess * excess > allowed else 0
    if state[_TOO_FAST] > 1 or along > state[_REACH] + _TOLERANCE:
        return False

    swing = int(_swing_time(frame, state))
    phase = ((state[_AGE] - 1) << 16) // swing
    if phase > _ONE or (phase and frame[_PERIODS] > frame[_LONGEST_BURST]):
        return False
    parabola = state[_AMPLITUDE] * (phase * (_ONE - phase) >> 10) >> 12
    if phase > _HALF and along > parabola + _TOLERANCE:
        return False

    if frame[_PERIODS] <= state[_FINE_GAP]:
        speed = rise if rise > 0 else 0 - rise
        pace = (speed + state[_LAST_SPEED]) >> 1 if speed < state[_LAST_SPEED] else speed
        time_left = ((_HALF - phase) * swing >> 12 if phase < _HALF else 0) + _HALF_A_PERIOD
        # It slows as it climbs, so on average it keeps at most 5/8 of this pace.
        reach = state[_AMPLITUDE] + ((pace + _SPEED_TOLERANCE) * time_left * 5 >> 7)
        if reach < state[_REACH]:
            state[_REACH] = reach
    return True


@micropython.viper
def _hide_swing(frame: ptr32, parts: object) -> object:
    state_at, came_in_suddenly, could_be_free = parts  # any global would cost 2 µs in every sample
    state = ptr32(uint(state_at))
    x = (frame[_POSITION] - _ZERO) >> 2
    y = (frame[_Y + _POSITION] - _ZERO) >> 2
    side_x = state[_SIDE_X] - _BIAS
    side_y = state[_SIDE_Y] - _BIAS
    along = (x * side_x + y * side_y) >> 12
    rise = along - (((state[_LAST_X] - _BIAS) * side_x + (state[_LAST_Y] - _BIAS) * side_y) >> 12)
    speed = rise if rise > 0 else 0 - rise
    state[_LAST_X] = x + _BIAS
    state[_LAST_Y] = y + _BIAS
    major = x if x > 0 else 0 - x
    minor = y if y > 0 else 0 - y
    if minor > major:
        major, minor = minor, major
    radius = major if minor << 2 < major else major - (major >> 3) + (minor >> 1)  # within 3%

    periods = frame[_PERIODS]
    weight = state[_AVERAGE_WEIGHT]
    if periods > 1:
        weight = _ONE - state[_AVERAGE_TIME] * _ONE // (state[_AVERAGE_TIME] + (periods << 8))
    average = state[_AVERAGE] - _BIAS
    average += (along - (average >> 4)) * weight >> 8
    amplitude = state[_AMPLITUDE]
    age = state[_AGE] + periods if state[_AGE] else 0

    # Going round the centre is not crossing it, though a ring may turn into an orbit.
    has_crossed = False
    if along < 0:
        aside = 0 if age else (y * side_x - x * side_y) >> 12
        widest = (amplitude * 5 >> 4) + _TOLERANCE  # about 17 degrees
        is_large = amplitude > (_TOLERANCE if age else 2 * _TOLERANCE)
        has_crossed = is_large and 0 - widest < aside < widest
    if has_crossed:
        state[_ENTRY_SPEED] = state[_TOP_SPEED] if state[_TOP_SPEED] > speed else speed
        may_miss_peaks = state[_FINE_GAP] < periods <= frame[_LONGEST_BURST]
        bounce = _ONE if may_miss_peaks else state[_BOUNCE]
        state[_REACH] = state[_BOUND] = (state[_BOUND] if age else amplitude) * bounce >> 12
        mean_speed = ((average >> 4) - along) * weight >> 12
        age = 1 if age or came_in_suddenly(frame, state, speed, mean_speed) else 0
        state[_TOO_FAST] = state[_TOP_SPEED] = 0
        state[_SIDE_X] = _BIAS - side_x
        state[_SIDE_Y] = _BIAS - side_y
        average = 0 - average
        along = amplitude = 0 - along
        rise = 0 - speed  # so that this step is not taken for too fast
    elif (along if age else radius) >= amplitude:
        amplitude = along if age else radius
        state[_TOP_SPEED] = 0
    else:  # coming in: both fade, so that a slow return is forgotten
        fade = state[_SLOW_SPEED] * periods
        if fade > _MOST_FADE:
            fade = _MOST_FADE
        amplitude -= fade if amplitude > fade else amplitude
        top_speed = state[_TOP_SPEED] - (state[_TOP_SPEED] * fade >> 11)
        state[_TOP_SPEED] = top_speed if top_speed > speed else speed
        frame[_UNSETTLED] = 1
    state[_AMPLITUDE] = amplitude
    state[_AVERAGE] = average + _BIAS
    state[_AGE] = age

    if age and radius <= state[_BOUND] + _TOLERANCE and could_be_free(frame, state, along, rise):
        frame[_POSITION] = frame[_Y + _POSITION] = _ZERO
        frame[_UNSETTLED] = 1
    else:
        state[_AGE] = 0
        if radius * 10 > amplitude * 7:  # on the way in, keep the side that it came from
            state[_SIDE_X] = (x << 12) // radius + _BIAS
            state[_SIDE_Y] = (y << 12) // radius + _BIAS
    state[_LAST_SPEED] = speed


class Snapback(Stage):
    made_from = ("release", "rate_hz")

    def __init__(self, release: "tuple[int, int] | None", rate_hz: int) -> None:
        super().__init__(_hide_swing, 1, _WORDS)
        self.state = (self.state, _came_in_suddenly, _could_be_free)
        state = self.records[0]
        swing_ms, bounce = release or (_USUAL_SWING_MS, _USUAL_BOUNCE)
        long_swing_ms = max(swing_ms, _USUAL_SWING_MS)
        # The crossing was half a ms before it was seen, on average.
        state[_SWING] = max((16 * swing_ms - 8) * rate_hz // 1000, 16)
        state[_COARSE_SWING] = (16 * long_swing_ms - 8) * rate_hz // 1000
        state[_FINE_GAP] = rate_hz // _FINE_HZ
        state[_BOUNCE] = _ONE * bounce // 100
        state[_SLOW_SPEED] = min(_SLOW_TRAVEL_A_SECOND // rate_hz, _MOST_FADE)
        average_time = state[_AVERAGE_TIME] = 256 * long_swing_ms * rate_hz * 7 // 10_000
        state[_AVERAGE_WEIGHT] = 256 * _ONE // (256 + average_time)

    def reset(self, state: ptr32, axis: ptr32, frame: ptr32) -> None:
        state[_SIDE_Y] = state[_LAST_X] = state[_LAST_Y] = state[_AVERAGE] = _BIAS
        state[_SIDE_X] = _BIAS + _ONE
        state[_AMPLITUDE] = state[_AGE] = 0
