"""Snapback: after VALUE crosses the centre, hide it for as long as a free stick could explain it.

A free stick comes in suddenly, loses speed as it climbs, stays short of where it came from, and is
back within its swing. The first sample that breaks any of these is a hand's, and gets through.
"""

from .._viper import address, const, micropython, object, ptr32, uint, words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..sampling.pipeline import Stage
    from ..sampling.settings import Settings

_ZERO = const(32768)
_Y = const(16)
_VALUE = const(6)

# Distances are quarters of VALUE, so below 2^14, and fractions are Q12. Products stay below 2^30.
_SIDE_X = const(0)  # the side that it was last on, a unit vector; biased
_SIDE_Y = const(1)
_LAST_X = const(2)  # biased
_LAST_Y = const(3)
_EXTENT = const(4)  # how far out it was,
_FASTEST = const(5)  # its top speed since,
_WAKE = const(6)  # and a short average of how far out; Q4, biased
_AGE = const(7)  # 1 + the samples since it crossed, while the swing is in doubt; otherwise 0
_BOUND = const(8)  # the furthest that a free stick could be, in any direction
_REACH = const(9)  # and in this swing, given how slowly it has come
_ENTRY = const(10)  # its speed as it crossed
_HASTY = const(11)
_LAST_SPEED = const(12)
_SWING = const(13)  # the longest that a free stick stays past centre; Q4 samples
_BOUNCE = const(14)  # the most that it swings back
_CREEP = const(15)  # 0.3% of travel a ms: a return this slow leaves no extent behind
_WAKE_SHARE = const(16)
_COARSE = const(17)  # the rate is too low to show a ring's peaks and speeds
_WORDS = const(18)

_BIAS = const(1 << 20)
_SMALL = const(180)  # 2.2% of travel
_SLACK = const(74)  # for noise in a speed
_USUAL_SWING_MS = const(18)  # these cover any stick that rings at 30 Hz or more
_USUAL_BOUNCE = const(90)


@micropython.viper
def _follow(frame_at: uint, parts: object) -> object:
    state_at, could_be_free, _kept = parts
    state = ptr32(uint(state_at))
    frame = ptr32(frame_at)
    x = (frame[_VALUE] - _ZERO) >> 2
    y = (frame[_Y + _VALUE] - _ZERO) >> 2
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
    wake = state[_WAKE] - _BIAS
    wake += (along - (wake >> 4)) * state[_WAKE_SHARE] >> 8
    extent = state[_EXTENT]
    age = state[_AGE]

    has_crossed = False
    if along < 0:
        aside = 0 if age else (y * side_x - x * side_y) >> 12  # a ring may turn into an orbit
        widest = (extent * 5 >> 4) + _SMALL
        has_crossed = extent > (_SMALL if age else 2 * _SMALL) and 0 - widest < aside < widest
    if has_crossed:
        entry = state[_ENTRY] = state[_FASTEST] if state[_FASTEST] > speed else speed
        mean_speed = ((wake >> 4) - along) * state[_WAKE_SHARE] >> 12
        is_guided = mean_speed * 2 > entry and entry < 20 * state[_CREEP]
        state[_REACH] = state[_BOUND] = (state[_BOUND] if age else extent) * state[_BOUNCE] >> 12
        state[_AGE] = age = 1 if age or not is_guided else 0
        state[_HASTY] = state[_FASTEST] = 0
        state[_SIDE_X] = _BIAS - side_x
        state[_SIDE_Y] = _BIAS - side_y
        wake = 0 - wake
        along = extent = 0 - along
        rise = 0 - speed  # so that this step is not taken for haste
    elif (along if age else radius) >= extent:
        extent = along if age else radius
        state[_FASTEST] = 0
    else:
        extent -= state[_CREEP] if extent > state[_CREEP] else extent
        fastest = state[_FASTEST] - (state[_FASTEST] * state[_CREEP] >> 11)
        state[_FASTEST] = fastest if fastest > speed else speed
    state[_EXTENT] = extent
    state[_WAKE] = wake + _BIAS

    if age and could_be_free(state_at, along, rise, radius):
        state[_AGE] = age + 1
        frame[_VALUE] = frame[_Y + _VALUE] = _ZERO
    else:
        state[_AGE] = 0
        if radius * 10 > extent * 7:
            state[_SIDE_X] = (x << 12) // radius + _BIAS
            state[_SIDE_Y] = (y << 12) // radius + _BIAS
    state[_LAST_SPEED] = speed


@micropython.viper
def _could_be_free(state_at: uint, along: int, rise: int, radius: int) -> bool:
    state = ptr32(state_at)
    # speed^2 <= entry^2 * (1 - along / height), where the height is generous, as tracks are rough.
    excess = rise - 2 * _SLACK
    is_hasty = False
    if excess > 0:
        left = 4096 - ((along - (rise >> 1)) << 12) // ((state[_BOUND] * 11 >> 3) + 1)
        allowed = (state[_ENTRY] * left >> 12) * state[_ENTRY] if 0 < left < 8192 else 0
        is_hasty = excess * excess > allowed
    state[_HASTY] = state[_HASTY] + 1 if is_hasty else 0
    if state[_HASTY] > 1:  # real sticks are too fast for one sample
        return False
    if along > state[_REACH] + _SMALL or radius > state[_BOUND] + _SMALL:
        return False

    phase = ((state[_AGE] - 1) << 16) // state[_SWING]
    if phase > 2048:  # in the swing's second half, it must keep under a parabola
        room = state[_EXTENT] * (phase * (4096 - phase) >> 10) >> 12 if phase < 8192 else 0
        if phase > 4096 or along > room + _SMALL:
            return False
        phase = 2048
    if not state[_COARSE]:  # at this pace, how far could it still get by half time?
        pace = rise if rise > 0 else 0 - rise
        if pace < state[_LAST_SPEED]:
            pace = (pace + state[_LAST_SPEED]) >> 1
        time_left = ((2048 - phase) * state[_SWING] >> 12) + 8
        reach = state[_EXTENT] + ((pace + _SLACK) * time_left * 5 >> 7)
        if reach < state[_REACH]:
            state[_REACH] = reach
    return True


def build(settings: "Settings", _frame: ptr32) -> "Stage":
    rate_hz = settings.rate_hz
    swing_ms, bounce = settings.calibration.snapback or (_USUAL_SWING_MS, _USUAL_BOUNCE)
    long_swing_ms = max(swing_ms, _USUAL_SWING_MS)
    state = words(_WORDS)
    if rate_hz < 400:
        state[_COARSE], swing_ms, bounce = 1, long_swing_ms + 1000 // rate_hz, 100
    for word in (_SIDE_Y, _LAST_X, _LAST_Y, _WAKE):
        state[word] = _BIAS
    state[_SIDE_X] = _BIAS + 4096
    state[_SWING] = max((16 * swing_ms - 8) * rate_hz // 1000, 16)
    state[_BOUNCE] = 4096 * bounce // 100
    state[_CREEP] = min(25000 // rate_hz, 1024)
    state[_WAKE_SHARE] = 4096_000 // (1000 + long_swing_ms * rate_hz * 7 // 10)
    return _follow, (address(state), _could_be_free, state)
