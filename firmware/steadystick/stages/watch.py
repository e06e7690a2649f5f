"""Watch for faults, and veto the output until the readings are sound and it has been at rest.

A broken wire reads as a push. These readings are more likely a fault than a hand:

    outside    past an end of the calibrated travel by a sixteenth of it, or at a rail that the
               travel stops short of
    jumped     at a rail, and further from the last two sound readings than a hand or a spring goes
               in that time: 11% of the travel, plus 8.5% for each ms
    floating   twelve swings in a row of over 4200 counts, each within 14 ms, that do not die away

Where wires.py has an answer, it knows better than the last two guesses, and they are not made.

A reading that looks wrong freezes the output for that one sample. If the next looks wrong too,
it is a fault. So a lone spike is no alarm, and a clean break never reaches the output.
"""

from .._viper import const, micropython, object, ptr32, uint
from ..inputs.hardware import is_stack_full
from ..rules import RAIL, at_rail
from .core import Stage

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from .._viper import Step
    from .core import Travel

# The frame's words, as core.py has them.
_NEXT = const(0)
_READING = const(1)
_NOISE = const(3)
_VETO = const(48)
_RESTING = const(49)
_PERIODS = const(40)
_FAULT = const(50)
_RAISED = const(51)
_NEEDS_CONTROL = const(43)
_UNTOLD_FAULT = const(56)
_WIRES = const(57)
_WIRE_ANSWERS = const(63)
_BROKEN = const(2)
_FREEZE = const(1)
_MUTE = const(2)

# Whole counts, below 2^23.
_SOUND = const(1)  # the last two readings that looked right
_SOUND_BEFORE = const(2)
_SUSPICION = const(3)  # what was wrong with the last one
_LOWEST = const(4)  # past these it is outside
_HIGHEST = const(5)
_LONGEST_JUMP = const(6)  # in one sample,
_TOP_SPEED = const(7)  # and how much further in each that was missed
_RAIL = const(8)
_MIRROR = const(9)  # 0xFFFF during a falling swing, which turns it into a rising one
_TROUGH = const(10)  # where the present swing began,
_PEAK = const(11)  # and the furthest that it has gone; both mirrored
_SWINGS = const(12)  # quick ones, in a row
_WIDEST = const(13)  # of those
_SWING_TIME_LEFT = const(14)
_SWING_TIME = const(15)  # the samples in which a swing is quick
_CENTER = const(16)
_SPAN = const(17)
_AXIS_CODE = const(18)
_IS_CALM = const(19)  # so a reading near the last sound one needs no look
# In x's record alone:
_UNSOUND = const(20)  # periods until the last fault is over
_DISARMED = const(21)  # periods at rest that are then still needed
_WAIT = const(22)  # what both of those start from
_WORDS = const(23)

# A fault's code, as faults.py has it.
_OUTSIDE = const(1)
_JUMPED = const(2)
_FLOATING = const(3)
_STARTED_AT_RAIL = const(4)
_SOURCE_RAISED = const(5)
_KIND_MASK = const(7)
_HIGH = const(8)
_OF_Y = const(16)
_TOO_FAST = const(32)  # a suspicion, and never a fault

_SWING = const(4200)  # counts: noise seldom swings this far, and a released stick not for long
_NEAR = const(1024)
_MOST_SWINGS = const(11)
_SWING_MS = const(14)
_MOST_SKIPPED = const(12)  # by when it could be anywhere
_WAIT_MS = const(50)


@micropython.viper
def _suspicion(axis: ptr32, state: ptr32, skipped: int, wire_answers: int) -> int:
    """Return what is wrong with the reading, or 0."""
    reading = axis[_READING]
    if reading < state[_LOWEST] or reading > state[_HIGHEST]:
        return _OUTSIDE
    longest = state[_LONGEST_JUMP]
    longest += state[_TOP_SPEED] * (skipped if skipped < _MOST_SKIPPED else _MOST_SKIPPED)
    direction = 1 if reading > state[_SOUND] else -1
    if (reading - state[_SOUND]) * direction <= longest:
        return 0
    if (reading - state[_SOUND_BEFORE]) * direction <= longest:  # the last one was a spike
        return 0
    margin = state[_RAIL] + (axis[_NOISE] >> 3)  # twice the noise
    is_at_rest = 0 - margin < reading - state[_CENTER] < margin  # as a throttle's zero end is
    if (reading < margin or reading > 65535 - margin) and not (wire_answers > 0 or is_at_rest):
        return _JUMPED
    return 0 if state[_SUSPICION] else _TOO_FAST  # perhaps a break in mid-sample


@micropython.viper
def _is_floating(state: ptr32, reading: int, periods: int) -> bool:
    """Count the quick swings of a pin that picks up the mains."""
    # Where samples are many, two are averaged against noise.
    level = (reading + state[_SOUND_BEFORE]) >> 1 if state[_SWING_TIME] >= 8 else reading
    level ^= state[_MIRROR]
    is_floating = False
    time_left = state[_SWING_TIME_LEFT] - periods
    state[_SWING_TIME_LEFT] = time_left if time_left > 0 else 0
    if level > state[_PEAK]:
        state[_PEAK] = level
    elif level + _SWING < state[_PEAK]:
        swing = state[_PEAK] - state[_TROUGH]
        state[_MIRROR] ^= 0xFFFF
        state[_TROUGH] = state[_PEAK] ^ 0xFFFF
        state[_PEAK] = level ^ 0xFFFF
        if not state[_SWING_TIME_LEFT]:
            state[_SWINGS] = state[_WIDEST] = 0
        if swing + swing > state[_WIDEST]:  # a ring's swings soon fall short of this
            if swing > state[_WIDEST]:
                state[_WIDEST] = swing
            state[_SWING_TIME_LEFT] = state[_SWING_TIME] + 1
            is_floating = state[_SWINGS] == _MOST_SWINGS
            if not is_floating:
                state[_SWINGS] += 1
    return is_floating


@micropython.viper
def _watch(axis: ptr32, state: ptr32) -> object:
    frame = axis
    if frame[_WIRES] == _BROKEN:  # which is certain, and needs no guess
        return None
    shared = state
    periods = frame[_PERIODS]
    veto = 0
    fault = _SOURCE_RAISED if frame[_RAISED] else 0
    has_readings = frame[_RAISED] == 0
    while has_readings:
        reading = axis[_READING]
        jump = reading - state[_SOUND]
        if not (state[_IS_CALM] and -_NEAR < jump < _NEAR):
            wire_answers = frame[_WIRE_ANSWERS + (1 if state[_AXIS_CODE] else 0)]
            suspicion = int(_suspicion(axis, state, periods - 1, wire_answers))
            if suspicion:
                if state[_SUSPICION] and state[_SUSPICION] != _TOO_FAST:
                    fault = suspicion + state[_AXIS_CODE] + (_HIGH if jump > 0 else 0)
                veto = _FREEZE
            else:
                state[_SOUND_BEFORE] = state[_SOUND]
                state[_SOUND] = reading
            state[_SUSPICION] = suspicion
            if not wire_answers and _is_floating(state, reading, periods):
                fault = _FLOATING + state[_AXIS_CODE]
            state[_IS_CALM] = 0
            is_inside = state[_LOWEST] + _NEAR <= reading <= state[_HIGHEST] - _NEAR
            if is_inside and -_NEAR < jump < _NEAR and not suspicion | state[_SWING_TIME_LEFT]:
                state[_IS_CALM] = 1
        if not axis[_NEXT]:
            break
        axis = ptr32(uint(axis) + axis[_NEXT])
        state = ptr32(uint(state) + state[_NEXT])

    if fault:
        # The first reason is the best, except that a floating pin can look like anything at first.
        if not shared[_UNSOUND] or not frame[_FAULT] or fault & _KIND_MASK == _FLOATING:
            if fault != frame[_FAULT]:
                frame[_UNTOLD_FAULT] = frame[_NEEDS_CONTROL] = fault
            frame[_FAULT] = fault
        shared[_UNSOUND] = shared[_DISARMED] = shared[_WAIT]
    elif shared[_DISARMED]:
        if shared[_UNSOUND] or not frame[_RESTING]:
            shared[_UNSOUND] -= periods if periods < shared[_UNSOUND] else shared[_UNSOUND]
            shared[_DISARMED] = shared[_WAIT]
        else:
            shared[_DISARMED] -= periods if periods < shared[_DISARMED] else shared[_DISARMED]
        if not shared[_DISARMED]:
            frame[_FAULT] = 0
    frame[_VETO] = _MUTE if shared[_DISARMED] else veto


class Watch(Stage):
    made_from = ("travels", "rate_hz")

    def __init__(self, travels: "list[Travel]", rate_hz: int) -> None:
        super().__init__(_watch, len(travels), _WORDS)
        for state, (low, center, high), code in zip(self.records, travels, (0, _OF_Y)):
            span = high - low
            beyond = max(span // 16, RAIL)
            clear_of_rail = RAIL + max(span // 32, 500)
            state[_LOWEST] = max(low - beyond, RAIL) if low > clear_of_rail else 0
            state[_HIGHEST] = 65535
            if high < 65535 - clear_of_rail:
                state[_HIGHEST] = min(high + beyond, 65535 - RAIL)
            state[_TOP_SPEED] = min(85 * span // rate_hz, 65535)
            state[_LONGEST_JUMP] = state[_TOP_SPEED] + 11 * span // 100
            state[_SWING_TIME] = _SWING_MS * rate_hz // 1000
            state[_WAIT] = max(_WAIT_MS * rate_hz // 1000, 2)
            state[_RAIL], state[_CENTER], state[_SPAN], state[_AXIS_CODE] = RAIL, center, span, code

    def reset(self, state: ptr32, axis: ptr32, frame: ptr32) -> None:
        """Wait for rest, and judge a reading that has none before it."""
        reading = state[_SOUND] = state[_PEAK] = axis[_READING]
        state[_SUSPICION] = state[_MIRROR] = state[_IS_CALM] = 0
        side = state[_AXIS_CODE] + (_HIGH if reading > state[_CENTER] else 0)
        if not state[_LOWEST] <= reading <= state[_HIGHEST]:
            frame[_FAULT] = frame[_FAULT] or _OUTSIDE + side
            state[_SOUND] = state[_CENTER]
        elif at_rail(reading) and abs(reading - state[_CENTER]) > state[_SPAN] // 4:
            frame[_FAULT] = frame[_FAULT] or _STARTED_AT_RAIL + side
        frame[_UNTOLD_FAULT] = frame[_FAULT]
        frame[_NEEDS_CONTROL] |= frame[_FAULT]
        state[_SOUND_BEFORE] = state[_SOUND]
        state[_DISARMED] = state[_WAIT]
        frame[_VETO] = _MUTE


@micropython.native
def _read_or_note(frame_at: uint, parts: "tuple[Step, ptr32]") -> None:
    (read, reader, _), frame = parts
    try:
        read(frame_at, reader)
        frame[_RAISED] = 0
    except Exception as error:
        if isinstance(error, MemoryError) or is_stack_full(error):  # not the wire's fault
            raise error
        frame[_RAISED] = 1


def guarded(reader: "Step", frame: ptr32) -> "Step":
    """Return a reader that notes an error in the frame, instead of raising it."""
    return _read_or_note, (reader, frame), None
