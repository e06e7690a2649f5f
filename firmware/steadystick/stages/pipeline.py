"""One sample, from end to end.

    read → bursts → filter → hold and scale → snapback → shapes → outline → failsafe → followers
       ╰→ in a nap, only a peek ──────────────────────────────────────────────╯

The button is polled after the read, and a long gap adds catch_up.py before the filter.
After the outline come the wire check's step, and the sums.
Ten times a second comes a *look*, by the wire check and the judges.
Only this file writes the frame's STATE and OUTPUT.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from ..filters.tracker import READING, settle
from ..judges.nap import may_nap
from ..safety.faults import FIRST_SIGN, KIND_MASK
from ..samplers.job import A_LOOK, A_NAP, A_READER, NAPPING_TICK, PROGRAM
from ..support.types import Records, Sample
from ..support.viper import micropython, object, ptr32, uint
from ..support.words import WRAP
from .frame import (
    FAULT,
    FOLLOWING,
    FROZEN,
    GAP_US,
    HALTED,
    HAS_FAILSAFE,
    IS_BROKEN,
    JUMP,
    KEEPS_VALUE,
    LONG_GAP_US,
    LONGEST_GAP_US,
    LOOKS_TO_NAP,
    NEEDS_LOOK,
    NOW_US,
    OUTPUT,
    RAW,
    RESTED_US,
    RESTS_ANYWHERE,
    SHAPED,
    SINCE_TURN_US,
    STATE,
    STILL_LOOKS,
    SUMS_DUE_US,
    UNTOLD_FAULT,
    USUAL_GAP_US,
    WAITING,
    Y,
)

if TYPE_CHECKING:
    from ..support.steps import Step


@micropython.viper
def at_full_scale(_frame_at: object, _axis: object, value: object) -> object:
    """This stands where a `range` would convert the output."""
    return value


def new_sample(pipeline: "Pipeline", plan: list[Any]) -> Sample:
    """`plan` has what every sample needs, since a member is slower to reach."""

    @micropython.viper
    def sample(periods: int, caller: int) -> int:
        (steps,) = plan
        frame_at, read, reader, poll, bursts, guards, smooth, smoother, shaping, followers, _ = (
            steps
        )
        frame = ptr32(uint(frame_at))
        if periods * frame[USUAL_GAP_US] > LONGEST_GAP_US:
            periods = LONGEST_GAP_US // frame[USUAL_GAP_US]
        frame[GAP_US] = periods * frame[USUAL_GAP_US]
        frame[NOW_US] = (frame[NOW_US] + frame[GAP_US]) & WRAP
        read(frame_at, reader)
        nap = int(poll(periods, caller)) if poll else A_NAP
        if frame[IS_BROKEN]:
            frame[RAW] = frame[READING]
            frame[Y + RAW] = frame[Y + READING]
            return nap | (A_READER if frame[UNTOLD_FAULT] else 0)
        if frame[STATE] == HALTED:
            pipeline.start_afresh()
            if caller != PROGRAM:  # a tick has no time for more
                return 0

        is_peek = caller == NAPPING_TICK and frame[STILL_LOOKS] >= LOOKS_TO_NAP
        if not (is_peek and pipeline.peek(frame_at)):
            if caller == NAPPING_TICK:  # it has been still, so the filter has missed nothing
                frame[STILL_LOOKS] = 0
                frame[GAP_US] = frame[USUAL_GAP_US]
            if bursts(frame_at, guards):
                nap = 0
            if frame[GAP_US] >= frame[LONG_GAP_US]:
                pipeline.catch_up(frame_at, caller)
            smooth(frame_at, smoother)
            while shaping:
                step, state, shaping = shaping
                step(frame_at, state)
            frame[SINCE_TURN_US] += frame[GAP_US]
            if frame[SINCE_TURN_US] + (frame[GAP_US] >> 1) > frame[SUMS_DUE_US]:
                pipeline.sums.function(frame_at, pipeline.sums.argument)

        verdict = FOLLOWING
        if frame[HAS_FAILSAFE]:
            step = pipeline.failsafe.step
            verdict = int(step.function(frame_at, step.argument))
        if verdict != FROZEN:
            frame[STATE] = verdict
            frame[OUTPUT] = frame[SHAPED] if verdict == FOLLOWING else 0
        while followers:
            step, state, followers = followers
            step(frame_at, state)

        if frame[SHAPED] and not frame[RESTS_ANYWHERE]:
            frame[STILL_LOOKS] = 0
        asks = nap if frame[STILL_LOOKS] >= LOOKS_TO_NAP else 0
        asks |= A_LOOK if frame[NEEDS_LOOK] else 0
        return asks | (A_READER if frame[UNTOLD_FAULT] else 0)

    return sample


class Pipeline:
    """A frame and its steps. assembly/ fills these in, and plan.py puts them into use."""

    axes: Records  # each axis's record. The first is the whole frame.
    plan: list[Any]
    sample: Sample
    peek: Callable[[Any], bool]  # a member, since using any global would cost every sample 2 µs
    catch_up: Callable[..., object]
    reader: "Step"
    poll: Sample | None = None  # of its button
    bursts: "Step"
    smoother: "Step"
    scaling: "list[Step]"  # the first of `shaping`, which depend on the travels
    shaping: "list[Step]"  # from the filter's level to SHAPED
    sums: "Step"
    travels: Records  # the records of hold.py
    judges: list[Any]  # each has a look()
    noise_judges: list[Any]  # which outlast a change of the travels
    shapes: "dict[Any, Step]" = {}  # noqa: RUF012  # the optional steps, by what they were made from
    followers: list[Any] = []  # noqa: RUF012  # these two are replaced, and never changed
    wires: Any = None
    failsafe: Any = None
    reset_filters: Callable[[], None] | None = None  # if they are the program's own
    sound_output: int  # for a Knob to keep: from the last look that found no fault

    def start_afresh(self) -> None:
        """Forget where it was, since it may have moved while it was stopped."""
        frame = self.axes[0]
        for axis in self.axes:
            axis[RAW], axis[JUMP] = axis[READING], 0
            settle(axis)
        if self.reset_filters:
            self.reset_filters()
        frame[GAP_US] = frame[USUAL_GAP_US]
        frame[STATE] = WAITING if frame[HAS_FAILSAFE] else FOLLOWING

    def rest(self) -> None:
        """Put the output at rest, until the next sample that counts."""
        frame = self.axes[0]
        frame[STATE], frame[RESTED_US], frame[STILL_LOOKS] = HALTED, 0, 0
        if not frame[KEEPS_VALUE]:
            frame[OUTPUT] = 0

    def look(self) -> int:
        frame = self.axes[0]
        frame[NEEDS_LOOK] = 0
        if self.wires:
            self.check_wires()
        if frame[STATE] != HALTED:
            for judge in self.judges:
                judge.look()
            is_still = may_nap(self.axes, self.travels, self.bursts.kept)
            frame[STILL_LOOKS] = min(frame[STILL_LOOKS] + 1, LOOKS_TO_NAP) if is_still else 0
        return A_READER if frame[UNTOLD_FAULT] else 0

    def check_wires(self) -> None:
        frame = self.axes[0]
        fault = self.wires.look()
        if fault:
            frame[IS_BROKEN] = 1
            self.rest()
            frame[OUTPUT] = self.sound_output
            is_told = frame[FAULT] == fault or frame[FAULT] & KIND_MASK >= FIRST_SIGN  # by failsafe
            if not is_told:
                frame[UNTOLD_FAULT] = fault
            frame[FAULT] = fault
        elif frame[IS_BROKEN]:
            frame[FAULT] = frame[IS_BROKEN] = 0
        elif frame[KEEPS_VALUE]:
            self.sound_output = frame[OUTPUT]
