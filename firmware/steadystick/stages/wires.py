"""Wires: ask each pin whether it is still connected, and put out rest while one is not.

inputs/wire.py has the questions. They take time, so this stage decides when to ask:

    as a reading arrives at a rail     is a supply open?
    every 22 ms, one axis in turn      a glance, which is one conversion under a pull; then a
                                       question, if that was odd
    every 0.6 s, if it is still        a question anyway, since a capacitor hides from a glance
    still, and nearer a rail than yet  how far does it sag here? That makes the limit tighter.
    every 80 ms, during a fault        is it mended?

A sensor in a divider is soft at a rail too. So a control with no centre has a fault only if it got
there in one step, or if that end has been stiff before, as a potentiometer's is.

A pull can leave some charge on a capacitor. Until that is gone, the filter gets its own level.
"""

from .._viper import const, micropython, object, ptr32, uint
from ..inputs.probe import drive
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
_TURN = const(47)  # the noise stage's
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
_OPEN_SUPPLY = const(6)
_OPEN_WIPER = const(7)
_KIND_MASK = const(7)
_HIGH = const(8)
_OF_Y = const(16)

# Times are in periods. An axis's record:
_TURN_AT = const(1)
_TURN_READING = const(2)
_STILL_AT = const(3)  # the last turn that found it where the one before had,
_STILL_READING = const(4)  # and where that was
_QUESTION_AT = const(5)
_QUESTION_TIME = const(6)  # between questions that nothing prompts, or 0 for none
_SOFT_SAG = const(7)  # a glance is odd beyond this; 0 if a capacitor would hide from one
_MEASURE_BELOW = const(8)  # a still reading outside these two is worth measuring
_MEASURE_ABOVE = const(9)
_CAME_BY_STEP = const(10)  # to the rail that it is at
# In x's record alone:
_TURN_TIME = const(11)
_AXIS_TIME = const(12)  # between two turns of one axis
_KEEPS_VALUE = const(13)
_SOUND_OUTPUT = const(14)  # what to put out during a fault
_WORDS = const(15)

_PULL_DOWN = const(4)
_PULL_UP = const(8)
_WRAP = const(0x3FFFFFFF)
_TOP = const(65535)
_MIDDLE = const(32768)
_AT_RAIL = const(512)  # nearer than rules.RAIL, since the way that is left hides that much sag
_OFF_RAIL = const(2048)
_STEP = const(4096)
_WEAK_SAG = const(6000)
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
        room = (reading - frame[_LEAST_READING + number]) | (
            frame[_MOST_READING + number] - reading
        )
        is_due = False
        if is_turn and (now - state[_TURN_AT]) & _WRAP >= shared[_AXIS_TIME] and not frame[_WIRES]:
            moved = reading - state[_TURN_READING]
            state[_TURN_AT] = now
            state[_TURN_READING] = reading
            if 0 - axis[_NOISE_LIMIT] < moved < axis[_NOISE_LIMIT]:
                state[_STILL_AT] = now
                state[_STILL_READING] = reading
                is_due = 0 < state[_QUESTION_TIME] <= (now - state[_QUESTION_AT]) & _WRAP
                if reading < state[_MEASURE_BELOW] or reading > state[_MEASURE_ABOVE]:
                    is_due = True
            if state[_SOFT_SAG] and room >= 0 and not is_due:
                sign = 1 if reading < _MIDDLE else -1
                sag = (int(drive(quick, _PULL_UP if sign > 0 else _PULL_DOWN, 1)) - reading) * sign
                is_due = sag - axis[_NOISE_LIMIT] > state[_SOFT_SAG]
                if sag > _WEAK_SAG and not is_due:  # a weak source, or none: does it come back?
                    is_due = (int(drive(quick, 0, 1)) - reading) * sign * 4 > sag * 3
            # With no glance, only stillness shows that it is not on its way to a rail.
            is_sound = state[_SOFT_SAG] > 0 or state[_STILL_AT] == now
            if shared[_KEEPS_VALUE] and is_sound and room >= 0 and not is_due:
                shared[_SOUND_OUTPUT] = frame[_OUTPUT]
        if (room < 0 or is_due) and stage.ask(number, is_due):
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
    """Its `step` comes after the filter. `hide_or_retry` comes before it, while _WIRES is not 0."""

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
        shared[_KEEPS_VALUE] = is_knob and not failsafe

    def _periods(self, duration_ms: int) -> int:
        return duration_ms * self._rate_hz // 1000 or 1

    def reset(self, state: ptr32, axis: ptr32, frame: ptr32) -> None:
        number = 0 if axis is frame else 1
        self._frame = frame
        self._axes[number] = axis
        self._wires[number].residue = 0
        waited = self.records[0][_AXIS_TIME] - number * self.records[0][_TURN_TIME]
        state[_TURN_AT] = (frame[_NOW] - waited) & _WRAP
        state[_QUESTION_AT], state[_TURN_READING] = state[_TURN_AT], axis[_READING]
        self._expect(number, _MIDDLE)
        frame[_WIRES], frame[_WIRES_TURN] = 0, 2  # by when there is an output to keep
        if self._fault:
            self._fail(self._fault)

    def _expect(self, number: int, level: int) -> None:
        """Tell `step` which readings need no question, and how soon one is asked anyway."""
        frame, state, wire = self._frame, self.records[number], self._wires[number]
        frame[_LEAST_READING + number], frame[_MOST_READING + number] = _AT_RAIL, _TOP - _AT_RAIL
        state[_MEASURE_BELOW], state[_MEASURE_ABOVE] = 0, _TOP
        if level < _AT_RAIL:
            frame[_LEAST_READING + number], frame[_MOST_READING + number] = 0, _OFF_RAIL
        elif level > _TOP - _AT_RAIL:
            frame[_LEAST_READING + number], frame[_MOST_READING + number] = _TOP - _OFF_RAIL, _TOP
        else:
            state[_CAME_BY_STEP] = False
            if not wire.is_slow():
                state[_MEASURE_BELOW] = 3 * wire.nearest[1] >> 2
                state[_MEASURE_ABOVE] = _TOP - (3 * wire.nearest[0] >> 2)
        state[_SOFT_SAG] = 0 if wire.has_capacitor else _TOP
        frame[_WIRE_ANSWERS + number] = wire.has_sagged and wire.is_known[0] and wire.is_known[1]
        is_bare = frame[_WIRE_ANSWERS + number] and not wire.has_capacitor
        state[_QUESTION_TIME] = 0 if is_bare else self._periods(_QUESTION_MS)

    def ask(self, number: int, is_due: bool) -> bool:
        """Ask one wire, because it `is_due`, or has come to a rail or left one."""
        wire, state = self._wires[number], self.records[number]
        if wire.residue:  # of its last question
            return False
        wire.noise = self._axes[number][_NOISE] >> 4
        self._expect(number, wire.aim())
        needs_nudge = is_due
        if is_due:
            state[_QUESTION_AT] = self._frame[_NOW]
        if wire.room() > _TOP - _AT_RAIL:
            if self._may_ask_at_rail(number):
                if self._ask_at_rail(number):
                    return self._fail(_OPEN_SUPPLY + _OF_Y * number + (0 if wire.is_up else _HIGH))
                needs_nudge = wire.first_move >= wire.limit()  # yet it did not come back
        elif is_due and state[_STILL_AT] == self._frame[_NOW] and self._measure(number):
            needs_nudge = not wire.has_capacitor and wire.residue > 0
        if needs_nudge:
            wire.nudge(self._frame[_PERIODS] > self._frame[_LONGEST_BURST])
        self._frame[_WIRES] |= _HIDING if wire.residue else 0
        return wire.is_open and self._fail(_OPEN_WIPER + _OF_Y * number)

    def _measure(self, number: int) -> bool:
        """Measure the sag, and return True, if it is nearer to a rail than it has been yet."""
        wire, state = self._wires[number], self.records[number]
        reading = state[_STILL_READING]
        if state[_MEASURE_BELOW] <= reading <= state[_MEASURE_ABOVE]:
            return False
        wire.is_up = reading < state[_MEASURE_BELOW]
        wire.measure()
        self._expect(number, wire.level)
        return True

    def _may_ask_at_rail(self, number: int) -> bool:
        # A slow question must be rare, and an open supply takes both axes to the same rail.
        wire, other = self._wires[number], self._axes[number - 1][_READING]
        return wire.limit() < _TOP and not (wire.is_slow() and abs(other - wire.level) > _OFF_RAIL)

    def _ask_at_rail(self, number: int) -> bool:
        """Return whether a supply is open, and learn what else the answer shows."""
        wire, state = self._wires[number], self.records[number]
        limit, end = wire.limit(), 1 << (2 * number + wire.is_up)
        state[_CAME_BY_STEP] |= self._has_just_stepped(number)
        if wire.is_soft(limit):
            if self._is_centered or self._stiff_ends & end or state[_CAME_BY_STEP]:
                return True
            wire.give_up()  # it is a sensor
        elif 4 * wire.first_move < limit and wire.is_known[wire.is_up]:
            if not self._stiff_ends & end:
                wire.learn_stiff_end(self._is_centered)
            self._stiff_ends |= end
        elif not wire.is_slow():
            self._ask_again_nearer(number)
        self._frame[_WIRE_ANSWERS + number] &= 2 * wire.first_move < limit
        if not wire.has_capacitor:
            state[_SOFT_SAG] = wire.limit()
        return False

    def _ask_again_nearer(self, number: int) -> None:
        """A capacitor may still be on its way to the rail, which hides some of the sag."""
        wire = self._wires[number]
        nearer = (_TOP - wire.room()) >> 2
        if 4 * nearer > wire.blur() + 16:
            if wire.is_up:
                self._frame[_LEAST_READING + number] = nearer
            else:
                self._frame[_MOST_READING + number] = _TOP - nearer

    def _has_just_stepped(self, number: int) -> bool:
        wire, state = self._wires[number], self.records[number]
        longest = self._periods(_TURN_MS + 2 + 3 * wire.pull_us // 1000)
        is_sudden = (self._frame[_NOW] - state[_STILL_AT]) & _WRAP <= longest
        return is_sudden and abs(state[_STILL_READING] - wire.level) > _STEP

    def _fail(self, fault: int) -> bool:
        frame = self._frame
        _put_out_rest(frame, self.records[0])
        if fault & _KIND_MASK == _OPEN_WIPER:  # another part may be plugged in next
            self._wires[fault // _OF_Y].forget()
            self._stiff_ends = 0
        self._fault = frame[_FAULT] = frame[_UNTOLD_FAULT] = fault
        self._retry_in, self._sound_for = self._periods(_RETRY_MS), 0
        frame[_WIRES], frame[_NEEDS_CONTROL] = _BROKEN, 1
        return True

    def hide_or_retry(self) -> bool:
        """Hide what a pull has left, or see if a fault is mended. Return whether there is one."""
        frame = self._frame
        if not self._fault:
            frame[_WIRES] = 0
        for number in range(len(self._wires)):
            if self._wires[number].residue:
                self._hide(number)
        if self._fault and self._is_mended(self._fault // _OF_Y):
            other = len(self._wires) - 1 - self._fault // _OF_Y
            self._fault = 0
            if self._wires[other].is_open:  # as it was at start
                self._fail(_OPEN_WIPER + _OF_Y * other)
                self._retry_in = 0
                return True
            frame[_STOPPED] = 1  # so that every stage starts afresh
            if not self._is_failsafe:  # which keeps the reason until it has been at rest
                frame[_FAULT] = 0
        return self._fault != 0

    def _hide(self, number: int) -> None:
        frame, wire, axis = self._frame, self._wires[number], self._axes[number]
        is_pull = wire.track_residue(axis[_READING], frame[_PERIODS] * frame[_PERIOD_US])
        if self._fault:
            return
        if wire.is_open:
            self._fail(_OPEN_WIPER + _OF_Y * number)
        elif is_pull:
            axis[_READING], frame[_WIRES] = axis[_LEVEL], _HIDING
            frame[_TURN] = _RECENT_READINGS + 1  # so that the noise stage sees none of these

    def _is_mended(self, number: int) -> bool:
        wire, periods = self._wires[number], self._frame[_PERIODS]
        self._retry_in -= periods
        is_due = self._retry_in <= 0 and not wire.residue
        if is_due:
            self._retry_in = self._periods(_RETRY_MS)
        if self._fault & _KIND_MASK == _OPEN_WIPER:
            if is_due:
                wire.nudge(periods > self._frame[_LONGEST_BURST])
            return not wire.is_open
        # A wire that chatters leaves its rail now and then, so that must last.
        off_rail = self._axes[number][_READING] ^ (_TOP if self._fault & _HIGH else 0)
        self._sound_for = self._sound_for + periods if off_rail > _OFF_RAIL else 0
        if is_due and off_rail < _AT_RAIL:  # it may have been mended at full push
            return self._is_sound_at_rail(0) and self._is_sound_at_rail(-1)
        return self._sound_for > self._periods(_RETRY_MS)

    def _is_sound_at_rail(self, number: int) -> bool:
        wire = self._wires[number]
        off_rail = wire.aim() ^ (_TOP if self._fault & _HIGH else 0)
        return off_rail > _OFF_RAIL or wire.is_stiff()
