"""One sample, from end to end.

    read → bursts → filter → hold and scale → snapback → shapes → outline → sums → followers

Ten times a second comes a *look*, by the wire check and the judges.
An interrupt may come at any moment, so a new plan replaces the old in one store.
"""

from typing import Any

from ..filters.tracker import READING, prepare, settle, track
from ..judges.center import CenterJudge
from ..judges.noise import NoiseJudge, set_noise
from ..safety.faults import FIRST_SIGN, KIND_MASK
from ..samplers.job import A_LOOK, A_NAP, A_READER, NAPPING_TICK, PROGRAM
from ..support.types import Link, Options, Sample, Step, Travel
from ..support.viper import address, micropython, ptr32, uint
from ..support.words import WRAP, records, step_of
from .bursts import ARMED_US, BURST_WORDS, hold_back
from .frame import (
    BAND,
    FAULT,
    FOLLOWING,
    FRAME_WORDS,
    FROZEN,
    GAP_US,
    HAS_FAILSAFE,
    IS_BROKEN,
    JUMP,
    JUMP_AGE_US,
    KEEPS_VALUE,
    LONG_GAP_US,
    LONGEST_GAP_US,
    NEEDS_LOOK,
    NOW_US,
    OUTPUT,
    PERIOD_US,
    RAW,
    RESTED_US,
    RESTS_ANYWHERE,
    SHAPED,
    SINCE_TURN_US,
    SLOW_US,
    STATE,
    STILL_LOOKS,
    STOPPED,
    STRETCH,
    SUMS_DUE_US,
    UNTOLD_FAULT,
    WAITING,
    Y,
)
from .hold import SETTLING_US, hold_and_scale, travel_records
from .nap import is_undisturbed
from .snapback import snapback
from .sums import sum_records, sums_step

_LOOKS_TO_NAP = 2  # so that after a false alarm, the filter has a whole look in which to be sure
_WIDEST_BAND_TO_NAP = (
    700  # nothing measures the noise in a nap, so this must be harmless if it falls
)
_NO_STRETCH = 1 << 4


class Pipeline:
    """A frame, and the steps that work on it. An interrupt may call `sample(periods, caller)`."""

    wires: Any = None
    failsafe: Any = None
    followers: list[Any] = []  # noqa: RUF012  # follower.py replaces this
    last: Link | None = None  # their steps
    shaping: list[Step]

    def __init__(self, settings: Options, axes: int, reader: Step, poll: Sample | None) -> None:
        self.axes = records(axes, Y, FRAME_WORDS - axes * Y)
        frame = self.axes[0]
        frame[PERIOD_US] = period_us = 1_000_000 // settings["rate_hz"]
        frame[LONG_GAP_US] = min(2 * period_us, SLOW_US)
        frame[HAS_FAILSAFE] = bool(settings["failsafe"])
        # A Knob keeps its value while it is stopped, unless it has failsafe.
        frame[STATE], frame[KEEPS_VALUE] = STOPPED, settings["is_knob"] > frame[HAS_FAILSAFE]
        frame[RESTS_ANYWHERE] = not (settings["centered"] or settings["track_center"])
        for axis in self.axes:
            prepare(axis, settings["rate_hz"], settings["steadiness"])
        self._sound_output = 0  # for a Knob to keep: from the last look that found no fault
        self.extra_judges: list[Any] = []
        self.peek = is_undisturbed  # since using any global would cost every sample 2 µs
        self.reader, self.poll = reader, poll
        self.guards = records(axes, BURST_WORDS)
        self.bursts = step_of(hold_back, self.guards)
        self.sums = sum_records(axes)
        self.sums_step = sums_step(self.sums)
        # This is a step, its state, and its reset. int() stands in for a reset that does nothing.
        self.smoothing: Any = (track, None, int)
        # Until catch_up.py is loaded, one more pass is enough for the filter to believe a jump.
        self.catch_up: Any = track
        plan: list[Any] = [None]
        self._plan = plan

        @micropython.viper
        def sample(periods: int, caller: int) -> int:
            (steps,) = plan  # which has what every sample needs, since a member is slower to reach
            frame_at, read, reader, poll, guard, bursts, smooth, smoother, shaping, last, me = steps
            frame = ptr32(uint(frame_at))
            if periods * frame[PERIOD_US] > LONGEST_GAP_US:
                periods = LONGEST_GAP_US // frame[PERIOD_US]
            frame[GAP_US] = periods * frame[PERIOD_US]
            frame[NOW_US] = (frame[NOW_US] + frame[GAP_US]) & WRAP
            read(frame_at, reader)
            nap = int(poll(periods, caller)) if poll else A_NAP
            if frame[IS_BROKEN]:
                frame[RAW] = frame[READING]
                frame[Y + RAW] = frame[Y + READING]
                return nap | (A_READER if frame[UNTOLD_FAULT] else 0)
            if frame[STATE] == STOPPED:
                me.start_afresh()
                if caller != PROGRAM:  # a tick has no time for more
                    return 0

            is_peek = caller == NAPPING_TICK and frame[STILL_LOOKS] >= _LOOKS_TO_NAP
            if not (is_peek and me.peek(frame_at)):
                if caller == NAPPING_TICK:  # it has been still, so the filter has missed nothing
                    frame[STILL_LOOKS] = 0
                    frame[GAP_US] = frame[PERIOD_US]
                if guard(frame_at, bursts):
                    nap = 0
                if frame[GAP_US] >= frame[LONG_GAP_US]:
                    me.catch_up(frame_at, caller)
                smooth(frame_at, smoother)
                while shaping:
                    step, state, shaping = shaping
                    step(frame_at, state)
                frame[SINCE_TURN_US] += frame[GAP_US]
                if frame[SINCE_TURN_US] + (frame[GAP_US] >> 1) > frame[SUMS_DUE_US]:
                    step, state, _ = me.sums_step
                    step(frame_at, state)

            verdict = FOLLOWING
            if frame[HAS_FAILSAFE]:
                step, state, _ = me.failsafe.step
                verdict = int(step(frame_at, state))
            if verdict != FROZEN:
                frame[STATE] = verdict
                frame[OUTPUT] = frame[SHAPED] if verdict == FOLLOWING else 0
            while last:
                step, state, last = last
                step(frame_at, state)

            if frame[SHAPED] and not frame[RESTS_ANYWHERE]:
                frame[STILL_LOOKS] = 0
            asks = nap if frame[STILL_LOOKS] >= _LOOKS_TO_NAP else 0
            asks |= A_LOOK if frame[NEEDS_LOOK] else 0
            return asks | (A_READER if frame[UNTOLD_FAULT] else 0)

        self.sample: Sample = sample

    def start_afresh(self) -> None:
        """Forget where it was, since it may have moved while it was stopped."""
        frame = self.axes[0]
        for axis in self.axes:
            axis[RAW], axis[JUMP] = axis[READING], 0
            settle(axis)
        self.smoothing[2]()  # which resets any filters of the program's own
        frame[GAP_US] = frame[PERIOD_US]
        frame[STATE] = WAITING if frame[HAS_FAILSAFE] else FOLLOWING

    def rest(self) -> None:
        """Put the output at rest, until the next sample that counts."""
        frame = self.axes[0]
        frame[STATE], frame[RESTED_US], frame[STILL_LOOKS] = STOPPED, 0, 0
        if not frame[KEEPS_VALUE]:
            frame[OUTPUT] = 0

    def look(self) -> int:
        frame = self.axes[0]
        frame[NEEDS_LOOK] = 0
        if self.wires:
            self.check_wires()
        if frame[STATE] != STOPPED:
            for judge in self.judges:
                judge.look()
            is_still = self._could_nap()
            frame[STILL_LOOKS] = min(frame[STILL_LOOKS] + 1, _LOOKS_TO_NAP) if is_still else 0
        return A_READER if frame[UNTOLD_FAULT] else 0

    def _could_nap(self) -> bool:
        for number in range(len(self.axes)):
            axis = self.axes[number]
            if self._travels[number][SETTLING_US] > 0 or axis[BAND] > _WIDEST_BAND_TO_NAP:
                return False
            # An armed guard would take the first sample of a flick, after a nap, for a burst.
            if (
                self.guards[number][ARMED_US] > axis[JUMP_AGE_US]
                and not self.axes[0][RESTS_ANYWHERE]
            ):
                return False
        return True

    def check_wires(self) -> None:
        frame = self.axes[0]
        fault = self.wires.look()
        if fault:
            frame[IS_BROKEN] = 1
            self.rest()
            frame[OUTPUT] = self._sound_output
            is_told = frame[FAULT] == fault or frame[FAULT] & KIND_MASK >= FIRST_SIGN  # by failsafe
            if not is_told:
                frame[UNTOLD_FAULT] = fault
            frame[FAULT] = fault
        elif frame[IS_BROKEN]:
            frame[FAULT] = frame[IS_BROKEN] = 0
        elif frame[KEEPS_VALUE]:
            self._sound_output = frame[OUTPUT]

    def set_travels(
        self, settings: Options, travels: list[Travel], places: list[int], noise: float | None
    ) -> None:
        """Make the steps that depend on each axis's travel. It is at one of `places` now."""
        frame, calibration = self.axes[0], settings["calibration"]
        each_axis = travel_records(travels, frame[PERIOD_US])
        scaling = [step_of(hold_and_scale, each_axis)]
        if noise is not None:
            for axis in self.axes:
                set_noise(axis, round(16 * noise))
            self._noise_judges = [NoiseJudge(*each) for each in zip(self.axes, *self.sums)]
        judges: list[Any] = self.extra_judges + self._noise_judges
        is_calibrated = bool(calibration) or not settings["centered"]
        for axis, travel, ends, place in zip(self.axes, each_axis, travels, places):
            if settings["track_center"]:
                judges.append(CenterJudge(axis, travel, ends, place, is_calibrated))
        if settings["snapback"]:
            scaling.append(snapback(travels, calibration and calibration.snapback))
        self._travels = each_axis
        self.judges, self.scaling, frame[STRETCH] = judges, scaling, _NO_STRETCH

    def plan(self, shaping: list[Step]) -> None:
        """Put the present steps into use."""
        link: Any = None
        watching = self.wires.steps if self.wires else []
        for step in reversed(shaping + watching):
            link = step[:2] + (link,)
        first = (address(self.axes[0]),) + self.reader[:2] + (self.poll,) + self.bursts[:2]
        self._plan[0] = first + self.smoothing[:2] + (link, self.last, self)
        self.axes[0][STILL_LOOKS] = 0  # since a peek would not use them
        self.shaping = shaping  # which keeps their arrays alive
