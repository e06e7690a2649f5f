"""Failsafe: keep the output at 0 until the control has rested, and again after any sign of a fault.

    WAITING ── 50 ms at rest, with no sign ──> FOLLOWING ── a sign, twice in a row ──> WAITING

A broken wire reads as a push. These signs are more likely a fault than a hand:

    OUTSIDE    past an end of the calibrated travel by a sixteenth of it, or at a rail that the
               travel stops short of
    STARTED    at a rail ever since power-on
    JUMPED     to a rail, by a step that no hand makes
    FLOATING   noisier than any pin with a wiper on it
    RAISED     the source raised an error, which needs no second time
    SOFT       at a rail, a pull moves it too far: see softness.py

JUMPED and FLOATING are guesses. On a pin that a pull can move, SOFT and the wire check take their
place.

The first sign only freezes the output. So a lone spike raises no alarm, and the reading from a
clean break never reaches the output.
"""

from typing import Any

from ..samplers.interrupts import is_stack_full
from ..stages.frame import (
    FAULT,
    FOLLOWING,
    FROZEN,
    GAP_US,
    JUMP,
    JUMP_AGE_US,
    NEEDS_LOOK,
    NOISE,
    RAW,
    RESTED_US,
    SHAPED,
    STATE,
    UNTOLD_FAULT,
    WAITING,
)
from ..support.rules import MIDDLE, RAIL, TOP
from ..support.steps import Step, records, step_of
from ..support.types import Travel
from ..support.viper import micropython, object, ptr32, uint
from ..support.words import NEXT
from .faults import FLOATING, HIGH, JUMPED, OF_Y, OUTSIDE, RAISED, SOFT, STARTED

# An axis's words, in counts.
_LOWEST = 1  # a reading below this or above the next is outside the travel
_HIGHEST = 2
_RESTING_RAIL = 3  # the `_rail()` at which it rests, as a throttle may, or 0
_SOUND = 4  # the last reading that was believed, or _NONE_YET
_SOUND_BEFORE = 5  # the one before that, in case the last was a spike
_SIGN = 6  # that the last sample showed, or 0
_HAS_RAISED = 7
# These are shared with softness.py.
IS_PULLABLE = 8
IS_NEW_TO_A_RAIL = 9  # it was not near one at the last look
HAS_JUMPED = 10  # to a rail, and has not been pulled since
IS_TOO_SOFT = 11
_WORDS = 12
_NONE_YET = -1

_WAIT_US = 50_000
_BREAK = 12_000  # a step. The hardest flick makes steps of a third of that.
_BREAK_US = 3000  # a break is at its rail by then, even through 100 nF
_FLOATING_NOISE = 3000 << 4  # three times that of the noisiest sound pin


@micropython.viper
def _rail(reading: int) -> int:
    """Return -1 at 0 V, 1 at 3V3, or else 0."""
    return -1 if reading <= RAIL else 1 if reading >= TOP - RAIL else 0


@micropython.viper
def _sign(frame: ptr32, axis: ptr32, state: ptr32, is_breaking: bool) -> int:
    """Return what this sample shows of one axis, or 0."""
    reading = axis[RAW]
    rail = int(_rail(reading))
    if state[_HAS_RAISED]:
        return RAISED
    if state[IS_TOO_SOFT]:
        return SOFT
    if not state[_LOWEST] <= reading <= state[_HIGHEST]:
        return OUTSIDE
    if rail and rail != state[_RESTING_RAIL] and state[_SOUND] == _NONE_YET:
        return STARTED
    if state[IS_PULLABLE]:  # so leave the guesses to a look
        if rail and is_breaking:
            state[HAS_JUMPED] = 1
        if rail and (is_breaking or state[IS_NEW_TO_A_RAIL]):
            frame[NEEDS_LOOK] = 1
        return 0
    if rail and rail != state[_RESTING_RAIL] and is_breaking:
        return JUMPED
    return FLOATING if axis[NOISE] > _FLOATING_NOISE else 0


@micropython.viper
def _watch_axis(frame: ptr32, axis: ptr32, state: ptr32, of_axis: int) -> int:
    """Return FOLLOWING if the reading is sound, FROZEN if it is in doubt, or WAITING on a fault."""
    reading = axis[RAW]
    from_sound = reading - state[_SOUND]
    from_sound_before = reading - state[_SOUND_BEFORE]
    is_breaking = (
        axis[JUMP] >= _BREAK
        and axis[JUMP_AGE_US] <= _BREAK_US + frame[GAP_US]
        and abs(from_sound) >= _BREAK  # or else it is only back from a spike
        and abs(from_sound_before) >= _BREAK
    )
    sign = int(_sign(frame, axis, state, is_breaking))
    is_sure = state[_SIGN] or state[_HAS_RAISED]
    state[_SIGN] = sign
    state[_HAS_RAISED] = 0
    if sign and is_sure:
        if not frame[FAULT]:  # the first reason stands
            frame[FAULT] = sign + of_axis + (HIGH if reading > MIDDLE else 0)
            frame[UNTOLD_FAULT] = frame[FAULT]
        return WAITING
    if sign or state[HAS_JUMPED] or (axis[JUMP] >= _BREAK and axis[JUMP_AGE_US] == 0):
        return FROZEN
    if not is_breaking:
        state[_SOUND_BEFORE] = state[_SOUND]
        state[_SOUND] = reading
    return FOLLOWING


@micropython.viper
def _watch(frame: ptr32, state: ptr32) -> int:
    """Return the verdict on this sample: FOLLOWING, FROZEN or WAITING."""
    verdict = int(_watch_axis(frame, frame, state, 0))
    if frame[NEXT]:
        y_axis = ptr32(uint(frame) + frame[NEXT])
        y_state = ptr32(uint(state) + state[NEXT])
        y_verdict = int(_watch_axis(frame, y_axis, y_state, OF_Y))
        verdict = max(verdict, y_verdict)
    if verdict != WAITING and frame[STATE] == FOLLOWING:
        return verdict

    if verdict == WAITING or frame[SHAPED]:
        frame[RESTED_US] = 0
    elif verdict == FOLLOWING:
        # The first sample at rest counts for only 1 µs, since it may have moved in the gap before.
        frame[RESTED_US] = frame[RESTED_US] + frame[GAP_US] if frame[RESTED_US] else 1
    if frame[RESTED_US] <= _WAIT_US:
        return WAITING
    frame[FAULT] = 0
    return FOLLOWING


class Failsafe:
    """Its `step` gives the verdict on each sample. It has a record for each axis in `states`."""

    def __init__(self, axes: int) -> None:
        self.states = records(axes, _WORDS)
        self.step = step_of(_watch, self.states)
        self.judges: list[Any] = []  # of softness, if its pins can be pulled

    def set_travels(self, travels: list[Travel]) -> None:
        for state, (low, rest, high) in zip(self.states, travels):
            span = high - low
            # An end that stops clear of its rail gets a limit. One that reaches it can have none.
            beyond = max(span // 16, RAIL)
            clear_of_rail = RAIL + max(span // 32, RAIL // 2)
            state[_LOWEST] = max(low - beyond, RAIL) if low > clear_of_rail else 0
            state[_HIGHEST] = min(high + beyond, TOP - RAIL) if high < TOP - clear_of_rail else TOP
            state[_RESTING_RAIL] = -1 if rest <= span // 4 else 1 if rest >= TOP - span // 4 else 0
            state[_SOUND] = _NONE_YET
            state[_SIGN] = STARTED  # so that a wire that is off at power-on is named at once

    def guarded(self, reader: Step) -> Step:
        """Return a reader that makes a fault of an error, instead of raising it."""
        convert, x_state = reader.function, self.states[0]

        def read_or_fail(frame_at: uint, run: object) -> None:
            try:
                convert(frame_at, run)
            except Exception as error:
                if isinstance(error, MemoryError) or is_stack_full(error):  # not the wire's fault
                    raise error
                x_state[_HAS_RAISED] = 1

        return Step(read_or_fail, reader.argument, reader)
