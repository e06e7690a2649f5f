"""Failsafe: keep the output at 0 until the control has rested, and again after any sign of a fault.

    WAITING ── 50 ms at rest, with no sign ──> FOLLOWING ── a sign, twice in a row ──> WAITING

A broken wire reads as a push. These signs are more likely a fault than a hand:

    outside    past an end of the calibrated travel by a sixteenth of it, or at a rail that the
               travel stops short of
    started    at a rail ever since power-on
    jumped     to a rail, by a step that no hand makes
    floating   noisier than any pin with a wiper on it
    raised     the source raised an error, which needs no second time

"jumped" and "floating" are guesses. They are turned off once a pull has moved the pin, since the
wire check in wires.py can then tell for sure.

The first sign only freezes the output. So a lone spike raises no alarm, and the reading from a
clean break never reaches the output.
"""

from typing import Any

from ._types import Options, Step, Travel
from ._viper import micropython, object, ptr32, uint
from ._words import NEXT, records, step_of
from .control import is_stack_full
from .faults import FIRST_SIGN, HIGH, KIND_MASK, OF_Y, OPEN_WIPER, describe, report
from .rails import rail_fault
from .rules import RAIL, TOP
from .sample.frame import (
    FAULT,
    FOLLOWING,
    GAP_US,
    HAS_SAGGED,
    JUMP,
    JUMP_AGE_US,
    LEAP,
    NOISE,
    OUTPUT,
    RAW,
    RESTED_US,
    SHAPED,
    STATE,
    WAITING,
    put_at_rest,
)

# An axis's words, in counts.
_LOWEST = 1  # a reading below this or above the next is outside the travel
_HIGHEST = 2
_LOW_RAIL = 3  # one at or past this or the next is at a rail; a rail where it rests is left out
_HIGH_RAIL = 4
_SOUND = 5  # the last reading that was believed, or _NONE_YET
_SOUND_BEFORE = 6  # the one before that, in case the last was a spike
_SIGN = 7  # the sign that the last sample showed, or 0
_WORDS = 8
_NONE_YET = -1

_OUTSIDE, _STARTED, _JUMPED = FIRST_SIGN, FIRST_SIGN + 1, FIRST_SIGN + 2
_FLOATING, _RAISED = FIRST_SIGN + 3, FIRST_SIGN + 4

_WAIT_US = 50_000
_BREAK = 3 * LEAP  # the hardest flick makes steps of about one leap
_BREAK_US = 1000  # a break is at its rail by then, give or take a sample
_FLOATING_NOISE = 3000 << 4  # three times that of the noisiest sound pin
_THROTTLE = "a throttle needs an Axis of its own, with centered=False"


@micropython.viper
def _fail(frame: ptr32, fault: int) -> object:
    if not frame[FAULT]:  # the first reason stands
        report(frame, fault)
    put_at_rest(frame)
    frame[STATE] = WAITING  # the filter goes on, and so does the judge of the noise


@micropython.viper
def _watch(axis: ptr32, state: ptr32) -> object:
    """Look for a sign on each axis, and then publish the output or go on waiting for rest."""
    frame = axis
    may_guess = frame[HAS_SAGGED] == 0
    is_doubted = False
    of_axis = 0
    while True:
        reading = axis[RAW]
        is_break = may_guess and axis[JUMP] >= _BREAK
        sign = 0
        if not state[_LOWEST] <= reading <= state[_HIGHEST]:
            sign = _OUTSIDE
        elif may_guess and axis[NOISE] > _FLOATING_NOISE:
            sign = _FLOATING
        elif not state[_LOW_RAIL] < reading < state[_HIGH_RAIL]:
            if state[_SOUND] == _NONE_YET:
                sign = _STARTED
            elif is_break and axis[JUMP_AGE_US] <= _BREAK_US + frame[GAP_US]:
                is_back_from_spike = (
                    -_BREAK < reading - state[_SOUND] < _BREAK
                    or -_BREAK < reading - state[_SOUND_BEFORE] < _BREAK
                )
                sign = 0 if is_back_from_spike else _JUMPED
        if sign and state[_SIGN]:
            _fail(frame, sign + of_axis + (HIGH if reading > state[_HIGHEST] >> 1 else 0))
        state[_SIGN] = sign
        if sign or (is_break and not axis[JUMP_AGE_US]):  # a wire can break in mid-reading
            is_doubted = True
        else:
            state[_SOUND_BEFORE] = state[_SOUND]
            state[_SOUND] = reading
        if not axis[NEXT]:
            break
        axis = ptr32(uint(axis) + axis[NEXT])
        state = ptr32(uint(state) + state[NEXT])
        of_axis = OF_Y

    # While it follows, a doubt freezes the output. While it waits, only undoubted rest counts.
    if frame[STATE] == FOLLOWING:
        if not is_doubted:
            frame[OUTPUT] = frame[SHAPED]
    elif frame[SHAPED]:
        frame[RESTED_US] = 0
    elif not is_doubted:
        # The first sample at rest counts for only 1 µs, since it may have moved in the gap before.
        frame[RESTED_US] = frame[RESTED_US] + frame[GAP_US] if frame[RESTED_US] else 1
        if frame[RESTED_US] > _WAIT_US:
            frame[STATE] = FOLLOWING
            frame[FAULT] = 0


def build(pipeline: Any, travels: list[Travel]) -> None:
    """Watch these travels, and wait for rest again."""
    states = records(len(travels), _WORDS)
    for state, (low, rest, high) in zip(states, travels):
        span = high - low
        # An end that stops clear of its rail gets a limit. One that reaches its rail can have none.
        beyond = max(span // 16, RAIL)
        clear_of_rail = RAIL + max(span // 32, RAIL // 2)
        state[_LOWEST] = max(low - beyond, RAIL) if low > clear_of_rail else 0
        state[_HIGHEST] = min(high + beyond, TOP - RAIL) if high < TOP - clear_of_rail else TOP
        state[_LOW_RAIL] = RAIL if rest > span // 4 else -1
        state[_HIGH_RAIL] = TOP - RAIL if rest < TOP - span // 4 else TOP + 1
        state[_SOUND] = _NONE_YET
        state[_SIGN] = _STARTED  # so that a wire that is off at power-on is named at once
    if pipeline.failsafe:  # a sample may be using its words, so they are changed where they are
        pipeline.failsafe[2][:] = states[0]
    else:
        pipeline.failsafe = step_of(_watch, states)
    put_at_rest(pipeline.axes[0])


def begin(control: Any, is_on_pins: bool) -> None:
    """Finish making a control that has taken its first sample."""
    pipeline, frame = control._pipeline, control._frame
    if not is_on_pins:
        pipeline.reader = _guarded(pipeline.reader, frame)
        pipeline.plan(pipeline.shaping)
    if frame[SHAPED] and not frame[FAULT]:
        control._warn(_waiting_for(control._settings, control._travels, control._axes))


def _guarded(reader: Step, frame: ptr32) -> Step:
    """Return a reader that makes a fault of an error, instead of raising it."""

    def read_or_fail(frame_at: uint, state: object) -> None:
        try:
            reader[0](frame_at, state)
        except Exception as error:
            if isinstance(error, MemoryError) or is_stack_full(error):  # not the wire's fault
                raise error
            _fail(frame, _RAISED)

    return read_or_fail, reader[1], reader


def describe_sign(fault: int, labels: tuple[str, str]) -> str:
    kind, name = fault & KIND_MASK, labels[fault // OF_Y]
    causes = rail_fault(TOP if fault & HIGH else 0)
    if kind == _RAISED:
        return "a source raised an error: check its power, and the wires of its bus"
    if kind == _FLOATING:
        return describe(OPEN_WIPER + (fault & OF_Y), labels)
    if kind == _STARTED:
        return f"{name} started at a rail: either it is held there ({_THROTTLE}), or {causes}"
    what = "is well outside its travel" if kind == _OUTSIDE else "jumped to a rail"
    return f"{name} {what}: likely {causes}"


def _waiting_for(settings: Options, travels: list[Travel], axes: list[ptr32]) -> str:
    """Say why the output is held at 0, and what would end that."""
    readings = " and ".join(str(axis[RAW]) for axis in axes)
    rests = " and ".join(str(rest) for _, rest, _ in travels)
    advice = "let go" if settings["centered"] else "move it to its zero end"
    if settings["centered"]:
        advice += f" ({_THROTTLE})"
    if not settings["calibration"]:
        advice += "; if it is there already, calibrate it"
    return f"it is not at rest ({readings}, not {rests}), so failsafe holds it at 0: {advice}"
