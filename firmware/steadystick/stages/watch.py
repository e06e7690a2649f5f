"""Watch for faults, and veto the output until the readings are sound and it has been at rest.

A reading that looks wrong freezes the output for that one sample. If the next looks wrong too,
it is a fault. So a lone spike is no alarm, and a clean break never reaches the output.
"""

from .._viper import const, micropython, object, ptr32, uint, words
from ..calibration import rest
from ..inputs.hardware import is_stack_full
from . import LANE_WORDS, RAW, each_axis

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..inputs.channel import Channel
    from ..sampling.pipeline import Stage
    from ..sampling.settings import Settings

_LANE = const(64)
_RAW = const(1)
_NOISE = const(3)
_LANES = const(4)
_VETO = const(7)
_RESTING = const(8)
_STAND_IN = const(9)
_SKIPPED = const(10)
_FAULT = const(11)
_RAISED = const(12)
_FREEZE = const(1)
_MUTE = const(2)

# Whole counts, below 2^23. Its lanes are twice the usual size.
_TRUSTED = const(0)  # the last two readings that looked right
_TRUSTED_BEFORE = const(1)
_DOUBTED = const(2)  # what was wrong with the last one
_LOWEST = const(3)  # past these it is well outside its travel
_HIGHEST = const(4)
_REACH = const(5)  # further than a hand or a spring goes in one sample
_PACE = const(6)  # and how much further in each that was missed
_PEAK = const(7)  # the furthest that the present swing has gone, mirrored if it is falling
_MIRROR = const(8)
_SWINGS = const(9)  # quick ones, in a row
_SWING_LEFT = const(10)
_QUICK = const(11)  # the samples in which a swing is quick
_RAIL = const(12)
_TROUGH = const(13)  # where the present swing began
_WIDEST = const(14)  # of the swings in this row
_WAIT = const(15)  # in the first lane: sound samples at rest that are still needed
_DWELL = const(16)
_UNSOUND = const(17)  # samples until the last fault is over

# A fault is one of these, plus _HIGH if the reading was, plus the axis's lane.
_OUTSIDE = const(1)
_JUMPED = const(2)
_FLOATING = const(3)
_STARTED_AT_RAIL = const(4)
_SOURCE_RAISED = const(5)
_TOO_FAST = const(6)  # a doubt, and never a fault
_HIGH = const(8)

_SWING = const(4200)  # counts: noise seldom swings this far, and a released stick not for long
_MOST_SWINGS = const(11)


@micropython.viper
def _watch(frame_at: uint, state_at: uint) -> object:
    frame = ptr32(frame_at)
    veto = _FREEZE if frame[_STAND_IN] else 0
    fault = _SOURCE_RAISED if frame[_RAISED] else 0
    lane = 0 if veto | fault else frame[_LANES]
    while lane:
        lane -= _LANE
        state = ptr32(state_at + (lane << 1))
        raw = ptr32(frame_at + lane)[_RAW]
        found = 0
        if ((raw - state[_LOWEST]) | (state[_HIGHEST] - raw)) >> 31:
            found = _OUTSIDE
        jump = raw - state[_TRUSTED]
        if (jump if jump > 0 else 0 - jump) > state[_REACH] and not found:
            reach = state[_REACH] + state[_PACE] * (frame[_SKIPPED] if frame[_SKIPPED] < 9 else 9)
            earlier = raw - state[_TRUSTED_BEFORE]
            edge = state[_RAIL] + (ptr32(frame_at + lane)[_NOISE] >> 3)
            is_far = (jump > reach and earlier > reach) or (
                0 - jump > reach and 0 - earlier > reach
            )
            if is_far and (raw < edge or raw > 65535 - edge):
                found = _JUMPED
            elif is_far and not state[_DOUBTED]:  # perhaps a break in mid-sample
                found = _TOO_FAST
        if found:
            if state[_DOUBTED] and state[_DOUBTED] != _TOO_FAST:
                fault = found + lane + (_HIGH if raw > state[_TRUSTED] else 0)
            state[_DOUBTED] = found
            veto = _FREEZE
        else:
            state[_DOUBTED] = 0
            state[_TRUSTED_BEFORE] = state[_TRUSTED]
            state[_TRUSTED] = raw

        # A floating pin picks up the mains, and swings to and fro without dying away.
        level = (raw + state[_TRUSTED_BEFORE] >> 1 if state[_QUICK] >> 3 else raw) ^ state[_MIRROR]
        if level > state[_PEAK]:
            state[_PEAK] = level
        elif level + _SWING < state[_PEAK]:
            swing = state[_PEAK] - state[_TROUGH]
            state[_MIRROR] ^= 0xFFFF
            state[_TROUGH] = state[_PEAK] ^ 0xFFFF
            state[_PEAK] = level ^ 0xFFFF
            if not state[_SWING_LEFT]:
                state[_SWINGS] = state[_WIDEST] = 0
            if swing + swing > state[_WIDEST]:  # a ring's swings soon fall short of this
                state[_WIDEST] = swing if swing > state[_WIDEST] else state[_WIDEST]
                state[_SWING_LEFT] = state[_QUICK] + 1
                if state[_SWINGS] < _MOST_SWINGS:
                    state[_SWINGS] += 1
                else:
                    fault = _FLOATING + lane
        if state[_SWING_LEFT]:
            state[_SWING_LEFT] = state[_SWING_LEFT] - 1

    state = ptr32(state_at)
    if not frame[_STAND_IN]:
        frame[_SKIPPED] = 0
    if fault:
        if not state[_UNSOUND] or fault & 7 == _FLOATING or not frame[_FAULT]:
            frame[_FAULT] = fault
        state[_UNSOUND] = state[_DWELL]
        state[_WAIT] = state[_DWELL]
    elif state[_WAIT]:
        if state[_UNSOUND]:
            state[_UNSOUND] -= 1
        state[_WAIT] = (
            state[_WAIT] - 1 if frame[_RESTING] and not state[_UNSOUND] else state[_DWELL]
        )
        if not state[_WAIT]:
            frame[_FAULT] = 0
    frame[_VETO] = _MUTE if state[_WAIT] else veto


@micropython.native
def _read_or_note(frame_at: object, parts: object) -> None:
    run, link, frame = parts
    try:
        run(frame_at, link)
        frame[_RAISED] = 0
    except Exception as error:
        if isinstance(error, MemoryError) or is_stack_full(error):  # not the wire's fault
            raise error
        frame[_RAISED] = 1


def guard(run: object, link: object, frame: ptr32) -> "Stage":
    """Return a stage that runs the readers in `link`, and notes an error instead of raising it."""
    return _read_or_note, (run, link, frame)


def disarm(frame: ptr32, stage: "Stage") -> None:
    state = stage[1]
    state[_WAIT] = state[_DWELL]
    frame[_VETO] = _MUTE


def describe(fault: int, channels: "list[Channel]") -> str:
    kind = fault & 7
    if kind == _SOURCE_RAISED:
        return "a source raised an error: check its power, and the wires of its bus"
    name = channels[fault // _LANE].label(fault // _LANE)
    wire = rest.rail_fault(65535 if fault & _HIGH else 0)
    if kind == _FLOATING:
        return f"{name} is floating: its wiper's wire is loose, or on another pin"
    if kind == _STARTED_AT_RAIL:
        return f"{name} started at a rail: either it is held there, or {wire}"
    what = "is well outside its travel" if kind == _OUTSIDE else "jumped to a rail"
    return f"{name} {what}: likely {wire}"


def build(settings: "Settings", frame: ptr32) -> "Stage":
    rate_hz = settings.rate_hz
    state = words(2 * settings.axes * LANE_WORDS)
    for axis, (raw, travel) in enumerate(zip(each_axis(frame, RAW), settings.travels())):
        lane, (low, center, high) = 2 * axis * LANE_WORDS, travel
        span = high - low
        # Well outside is a sixteenth of the travel, or a rail that it clearly stops short of.
        slack, least = max(span // 16, rest.RAIL), rest.RAIL + max(span // 32, 500)
        lowest = max(low - slack, rest.RAIL) if low > least else 0
        highest = min(high + slack, 65535 - rest.RAIL) if high < 65535 - least else 65535
        state[lane + _LOWEST], state[lane + _HIGHEST] = lowest, highest
        # Of the way from centre to end: 17% a ms, and 22% more for noise and sudden starts.
        state[lane + _PACE] = min(85 * span // rate_hz, 65535)
        state[lane + _REACH] = state[lane + _PACE] + 11 * span // 100
        state[lane + _QUICK] = max(14 * rate_hz // 1000, 1)
        state[lane + _RAIL] = rest.RAIL
        state[lane + _TRUSTED] = state[lane + _TRUSTED_BEFORE] = state[lane + _PEAK] = raw
        side = axis * _LANE + (_HIGH if raw > center else 0)
        if not lowest <= raw <= highest:
            frame[_FAULT] = _OUTSIDE + side
            state[lane + _TRUSTED] = state[lane + _TRUSTED_BEFORE] = center
        elif rest.at_rail(raw) and abs(raw - center) > span // 4 and not frame[_FAULT]:
            frame[_FAULT] = _STARTED_AT_RAIL + side
    state[_DWELL] = max(rate_hz // 20, 3)
    stage = _watch, state
    disarm(frame, stage)
    return stage
