"""Wires: ask each pin whether it is still connected, and put out rest while one is not.

inputs/wire.py has the questions. They take time, so this stage decides when to ask:

    as a reading arrives at a rail     is it cut?
    every 22 ms, one axis in turn      one reading under a pull, and a question if that is odd
    every 0.6 s, if it is still        the question anyway, since a capacitor hides from one reading
    every 80 ms, during a fault        is it mended?

A sensor in a divider is soft at a rail too. So a control with no centre is cut only if it got there
in one step, or if that end has been stiff before, as a potentiometer's is.

A pull can leave some charge on a capacitor. Until that is gone, the filter gets its own level.
"""

from .._viper import const, micropython, object, ptr32, uint
from ..inputs.wire import drive
from .core import Stage

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from ..inputs.wire import Wire

# The frame's words, as core.py has them.
_NEXT = const(0)
_READING = const(1)
_NOISE = const(3)
_LEVEL = const(2)
_NOISE_LIMIT = const(6)
_HELD_BACK = const(14)
_OUTPUT = const(38)
_PERIODS = const(40)
_NOW = const(41)
_STOPPED = const(42)
_NEEDS_CONTROL = const(43)
_TURN = const(47)
_FAULT = const(50)
_PERIOD_US = const(52)
_LONGEST_BURST = const(53)
_UNTOLD_FAULT = const(56)
_WIRES = const(57)
_WIRES_TURN = const(58)
_LEAST_READING = const(59)
_MOST_READING = const(61)
_WIRE_ANSWERS = const(63)
_HIDING = const(1)
_BROKEN = const(2)

# A fault's code, as faults.py has it.
_CUT = const(6)
_LOOSE = const(7)
_KIND = const(7)
_HIGH = const(8)
_OF_Y = const(16)

# Times are in periods. An axis's record:
_TURN_AT = const(1)
_TURN_READING = const(2)
_STILL_AT = const(3)  # the last turn that found it where the one before had,
_STILL_READING = const(4)  # and where that was
_QUESTION_AT = const(5)
_QUESTION_TIME = const(6)  # between questions that nothing prompts, or 0 for none
_SOFT_SAG = const(7)  # more than this is odd, at a rail; 0 if a capacitor would hide it
# In x's record alone:
_TURN_TIME = const(8)
_AXIS_TIME = const(9)  # between two turns of one axis
_KEEPS_VALUE = const(10)
_SOUND_OUTPUT = const(11)  # what to put out during a fault
_WORDS = const(12)

_PULL_DOWN = const(4)
_PULL_UP = const(8)
_WRAP = const(0x3FFFFFFF)
_TOP = const(65535)
_MIDDLE = const(32768)
_AT_RAIL = const(512)
_OFF_RAIL = const(2048)
_STEP = const(4096)
_TURN_MS = const(22)
_QUESTION_MS = const(600)
_RETRY_MS = const(80)
_RECENT_READINGS = const(4)


@micropython.viper
def _take_turn(frame_at: object, parts: object) -> bool:
    """Ask what is due, after the filter has had the sample. Return whether it found a fault."""
    state_at, stage, drive, link = parts
    frame = axis = ptr32(uint(frame_at))
    shared = state = ptr32(uint(state_at))
    now = frame[_NOW]
    is_turn = frame[_WIRES_TURN] == 0
    if is_turn:
        frame[_WIRES_TURN] = shared[_TURN_TIME]
    number = 0
    while True:
        quick, link = link
        reading = axis[_HELD_BACK] - 1 if axis[_HELD_BACK] else axis[_READING]
        asks = reading < frame[_LEAST_READING + number] or reading > frame[_MOST_READING + number]
        is_due = False
        if is_turn and (now - state[_TURN_AT]) & _WRAP >= shared[_AXIS_TIME] and not frame[_WIRES]:
            moved = reading - state[_TURN_READING]
            state[_TURN_AT] = now
            state[_TURN_READING] = reading
            is_sound = 0 - axis[_NOISE_LIMIT] < moved < axis[_NOISE_LIMIT]
            if is_sound:
                state[_STILL_AT] = now
                state[_STILL_READING] = reading
                is_due = 0 < state[_QUESTION_TIME] <= (now - state[_QUESTION_AT]) & _WRAP
            if state[_SOFT_SAG] and not (asks or is_due):
                sign = 1 if reading < _MIDDLE else -1
                room = _TOP - reading if sign > 0 else reading
                pulled = int(drive(quick, _PULL_UP if sign > 0 else _PULL_DOWN, 1))
                sag = (pulled - reading) * sign
                is_due = sag - axis[_NOISE_LIMIT] > state[_SOFT_SAG]
                if sag > room >> 3 and not is_due:  # a weak source, or none: does it come back?
                    is_due = (int(drive(quick, 0, 1)) - reading) * sign * 4 > sag * 3
                is_sound = True
            if is_sound and shared[_KEEPS_VALUE] and not (asks or is_due):
                shared[_SOUND_OUTPUT] = frame[_OUTPUT]
        if (asks or is_due) and stage.ask(number, is_due):
            return True
        if not axis[_NEXT]:
            return False
        axis = ptr32(uint(axis) + axis[_NEXT])
        state = ptr32(uint(state) + state[_NEXT])
        number = 1


@micropython.viper
def _put_out_rest(frame: ptr32, state: ptr32) -> object:
    frame[_OUTPUT] = state[_SOUND_OUTPUT]  # in bytecode, a word this wide could allocate


class Wires(Stage):
    """Its `step` comes after the filter. `follow` comes before it, while _WIRES is not 0."""

    made_from = ("wires", "wire_fault", "rate_hz", "centered", "failsafe", "is_knob")

    def __init__(
        self,
        wires: "list[Wire]",
        wire_fault: int,
        rate_hz: int,
        centered: bool,
        failsafe: bool,
        is_knob: bool,
    ) -> None:
        super().__init__(_take_turn, len(wires), _WORDS)
        self._wires, self._fault, self._rate_hz = wires, wire_fault, rate_hz
        self._is_centered, self._is_failsafe = centered, failsafe
        self._axes: list[ptr32] = [self.records[0]] * len(wires)
        self._stiff_ends = self._retry_in = self._sound_for = 0
        link: object = None
        for wire in reversed(wires):
            link = (wire.quick, link)
        self.state = (self.state, self, drive, link)
        shared = self.records[0]
        shared[_TURN_TIME] = self._periods(_TURN_MS)
        shared[_AXIS_TIME] = len(wires) * shared[_TURN_TIME]
        shared[_KEEPS_VALUE] = is_knob
        shared[_SOUND_OUTPUT] = -_MIDDLE << 16 if is_knob else 0  # the lowest step

    def _periods(self, duration_ms: int) -> int:
        return duration_ms * self._rate_hz // 1000 or 1

    def reset(self, state: ptr32, axis: ptr32, frame: ptr32) -> None:
        number = 0 if axis is frame else 1
        self._frame = frame
        self._axes[number] = axis
        self._wires[number].offset = 0
        state[_TURN_AT] = (frame[_NOW] - number * self.records[0][_TURN_TIME]) & _WRAP
        state[_QUESTION_AT] = state[_TURN_AT]
        self._expect(number, _MIDDLE)
        frame[_WIRES], frame[_WIRES_TURN] = 0, 2  # by when there is an output to keep
        if self._fault:
            self._fail(self._fault)

    def _expect(self, number: int, level: int) -> None:
        """Set the readings that need no question, and how soon one is asked anyway."""
        frame, wire = self._frame, self._wires[number]
        frame[_LEAST_READING + number] = _TOP - _OFF_RAIL if level > _TOP - _AT_RAIL else 0
        frame[_MOST_READING + number] = _OFF_RAIL if level < _AT_RAIL else _TOP
        if _AT_RAIL <= level <= _TOP - _AT_RAIL:
            frame[_LEAST_READING + number] = _AT_RAIL
            frame[_MOST_READING + number] = _TOP - _AT_RAIL
        self.records[number][_SOFT_SAG] = 0 if wire.has_capacitor else _TOP
        answers = wire.most_sag[0] > _OFF_RAIL // 2 and wire.learned_at[0] and wire.learned_at[1]
        frame[_WIRE_ANSWERS + number] = bool(answers)
        is_bare = answers and not wire.has_capacitor and abs(wire.learned_at[0] - _MIDDLE) < _STEP
        self.records[number][_QUESTION_TIME] = 0 if is_bare else self._periods(_QUESTION_MS)

    def ask(self, number: int, is_due: bool) -> bool:
        """Ask one wire, because it `is_due`, or has come to a rail or left one."""
        wire, state = self._wires[number], self.records[number]
        if wire.offset:  # its last question is still fading
            return False
        wire.noise = self._axes[number][_NOISE] >> 4
        self._expect(number, wire.look())
        if is_due:
            state[_QUESTION_AT] = self._frame[_NOW]
        if not _AT_RAIL <= wire.level <= _TOP - _AT_RAIL:
            if self._is_cut(number):
                return self._fail(_CUT + _OF_Y * number + (0 if wire.is_up else _HIGH))
            is_due = wire.sag >= wire.limit() or (is_due and wire.limit() == _TOP)
        elif is_due and state[_STILL_AT] == self._frame[_NOW]:
            wire.relearn()
            is_due = not wire.offset
        if is_due:
            wire.nudge(self._frame[_PERIODS] > self._frame[_LONGEST_BURST])
        self._frame[_WIRES] |= _HIDING if wire.offset else 0
        return wire.is_loose and self._fail(_LOOSE + _OF_Y * number)

    def _is_cut(self, number: int) -> bool:
        wire, limit = self._wires[number], self._wires[number].limit()
        wire.sag = 0
        # A long question must be rare, and a cut takes both axes of a stick to the same rail.
        other = self._axes[number - 1][_READING]
        if limit == _TOP or (wire.is_slow() and abs(other - wire.level) > _OFF_RAIL):
            return False
        is_soft = wire.is_soft(limit)
        end = 1 << (2 * number + wire.is_up)
        if is_soft and not (self._is_centered or self._stiff_ends & end or self._stepped(number)):
            wire.most_sag[wire.is_up], wire.learned_at[wire.is_up] = _TOP, _MIDDLE
            is_soft = False
        elif 4 * wire.sag < limit and wire.learned_at[wire.is_up] and not self._stiff_ends & end:
            self._stiff_ends |= end
            wire.lower_limit()
        self._frame[_WIRE_ANSWERS + number] &= 2 * wire.sag < limit
        if not wire.has_capacitor:
            self.records[number][_SOFT_SAG] = wire.limit()
        nearer = wire.room(not wire.is_up) >> 2
        is_in_doubt = 4 * wire.sag >= limit or not wire.learned_at[wire.is_up]
        if is_in_doubt and 2 * nearer > wire.noise + 16:  # it may be on its way there yet
            if wire.is_up:
                self._frame[_LEAST_READING + number] = nearer
            else:
                self._frame[_MOST_READING + number] = _TOP - nearer
        return is_soft

    def _stepped(self, number: int) -> bool:
        wire, state = self._wires[number], self.records[number]
        longest = self._periods(_TURN_MS + 2 + 3 * wire.pull_us[wire.is_up] // 1000)
        is_sudden = (self._frame[_NOW] - state[_STILL_AT]) & _WRAP <= longest
        return is_sudden and abs(state[_STILL_READING] - wire.level) > _STEP

    def _fail(self, fault: int) -> bool:
        frame = self._frame
        _put_out_rest(frame, self.records[0])
        self._fault = frame[_FAULT] = frame[_UNTOLD_FAULT] = fault
        self._retry_in, self._sound_for = self._periods(_RETRY_MS), 0
        frame[_WIRES], frame[_NEEDS_CONTROL] = _BROKEN, 1
        return True

    def follow(self) -> bool:
        """Hide what a question has left behind. Return whether a wire is broken."""
        frame = self._frame
        if not self._fault:
            frame[_WIRES] = 0
        for number in range(len(self._wires)):
            wire, axis = self._wires[number], self._axes[number]
            if wire.offset:
                is_pull = wire.follow(axis[_READING], frame[_PERIODS] * frame[_PERIOD_US])
                if wire.is_loose and not self._fault:
                    return self._fail(_LOOSE + _OF_Y * number)
                if is_pull and not self._fault:
                    axis[_READING] = axis[_LEVEL]
                    frame[_TURN] = (
                        _RECENT_READINGS + 1
                    )  # so that the noise stage sees none of these
                    frame[_WIRES] = _HIDING
        if self._fault and self._is_mended(self._fault // _OF_Y):
            self._fault = 0
            frame[_STOPPED] = 1  # so that every stage starts afresh
            if not self._is_failsafe:  # which keeps the reason until it has been at rest
                frame[_FAULT] = 0
        return self._fault != 0

    def _is_mended(self, number: int) -> bool:
        wire, periods = self._wires[number], self._frame[_PERIODS]
        self._retry_in -= periods
        is_due = self._retry_in <= 0 and not wire.offset
        if is_due:
            self._retry_in = self._periods(_RETRY_MS)
        if self._fault & _KIND == _LOOSE:
            if is_due:
                wire.nudge(periods > self._frame[_LONGEST_BURST])
            return not wire.is_loose
        # A wire that chatters leaves its rail now and then, so that must last.
        off_rail = self._axes[number][_READING] ^ (_TOP if self._fault & _HIGH else 0)
        self._sound_for = self._sound_for + periods if off_rail > _OFF_RAIL else 0
        if is_due and off_rail < _AT_RAIL and not _AT_RAIL <= wire.look() <= _TOP - _AT_RAIL:
            return wire.is_stiff()
        return self._sound_for > self._periods(_RETRY_MS)
