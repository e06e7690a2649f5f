"""One sample, from end to end.

    read → bursts → filter → hold and scale → snapback → shapes → outline → sums → followers

Ten times a second comes a *look*, by the wire check and the judges.
An interrupt may come at any moment, so a new plan replaces the old in one store.
"""

from typing import Any

from .._types import Link, Options, Sample, Step, Travel
from .._viper import address, micropython, object, ptr32, uint
from .._words import WRAP, records, step_of
from ..filters.tracker import READING, prepare, settle, track
from ..inputs.hardware import chip
from ..judges.center import CenterJudge
from ..judges.noise import NoiseJudge, set_noise
from .bursts import BURST_WORDS, hold_back
from .frame import (
    BUSY_TICK,
    FAULT,
    FIRST_TO_JUDGE,
    FOLLOWING,
    FRAME_WORDS,
    FROZEN,
    GAP_US,
    HAS_FAILSAFE,
    IS_BROKEN,
    JUMP,
    KEEPS_VALUE,
    LONG_GAP_US,
    LONGEST_GAP_US,
    LOOK_DUE_US,
    NOW_US,
    OUTPUT,
    PERIOD_US,
    PROGRAM,
    RAW,
    RESTED_US,
    SHAPED,
    SLOW_US,
    STATE,
    STOPPED,
    STRETCH,
    WAITING,
    Y,
    report,
)
from .hold import hold_and_scale, travel_records
from .snapback import snapback
from .sums import SUM_WORDS, add_to_sums

_LOOK_US = 100_000
_NO_STRETCH = 1 << 4


class Pipeline:
    """A frame, and the steps that work on it. An interrupt may call `sample(periods, caller)`."""

    wires: Any = None
    failsafe: Any = None
    hurry: Any = int  # asks its timer for a look at once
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
        frame[FIRST_TO_JUDGE] = PROGRAM if chip() else BUSY_TICK
        for axis in self.axes:
            prepare(axis, settings["rate_hz"], settings["steadiness"])
        self._sound_output = 0  # for a Knob to keep: from the last look that found no fault
        self.extra_judges: list[Any] = []
        self.reader, self.poll = reader, poll
        self.bursts = step_of(hold_back, records(axes, BURST_WORDS))
        self.sums = records(axes, SUM_WORDS)
        # This is a step, its state, and its reset. int() stands in for a reset that does nothing.
        self.smoothing: Any = (track, None, int)
        # Until catch_up.py is loaded, one more pass is enough for the filter to believe a jump.
        self.catch_up: Any = track
        plan: list[Any] = [None]
        self._plan = plan

        @micropython.viper
        def sample(periods: int, caller: object) -> object:
            (steps,) = plan  # which has what every sample needs, since a member is slower to reach
            frame_at, read, reader, poll, guard, bursts, smooth, smoother, shaping, last, me = steps
            frame = ptr32(uint(frame_at))
            if periods * frame[PERIOD_US] > LONGEST_GAP_US:
                periods = LONGEST_GAP_US // frame[PERIOD_US]
            frame[GAP_US] = gap_us = periods * frame[PERIOD_US]
            frame[NOW_US] = (frame[NOW_US] + gap_us) & WRAP
            read(frame_at, reader)
            if poll:
                poll(periods, caller)

            may_look = int(caller) >= frame[FIRST_TO_JUDGE]
            if may_look:
                frame[LOOK_DUE_US] -= gap_us
            if frame[IS_BROKEN]:
                frame[RAW] = frame[READING]
                frame[Y + RAW] = frame[Y + READING]
                if may_look and frame[LOOK_DUE_US] < gap_us:
                    me.look()
                return None

            if frame[STATE] == STOPPED:
                me.start_afresh()
                if int(caller) != PROGRAM:  # a tick has no time for more
                    return None
            guard(frame_at, bursts)
            if frame[GAP_US] >= frame[LONG_GAP_US]:
                me.catch_up(frame_at, caller)
            smooth(frame_at, smoother)
            while shaping:
                step, state, shaping = shaping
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

            if may_look and frame[LOOK_DUE_US] < gap_us:  # the next sample would be too late
                me.look()
            elif frame[LOOK_DUE_US] <= 0:
                frame[LOOK_DUE_US] = 1
                me.hurry()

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
        frame[STATE], frame[RESTED_US] = STOPPED, 0
        if not frame[KEEPS_VALUE]:
            frame[OUTPUT] = 0

    def look(self) -> None:
        """This is too slow for a Pico's tick, so there a slower timer calls it."""
        frame = self.axes[0]
        if self.wires:
            self.check_wires()
        if frame[STATE] != STOPPED:
            for judge in self.judges:
                judge.look()
        frame[LOOK_DUE_US] = _LOOK_US

    def check_wires(self) -> None:
        frame = self.axes[0]
        output, fault = frame[OUTPUT], self.wires.look()
        if fault:
            frame[IS_BROKEN] = 1
            self.rest()
            frame[OUTPUT] = self._sound_output
            report(frame, fault)
        elif frame[IS_BROKEN]:
            frame[FAULT] = frame[IS_BROKEN] = 0
        elif frame[KEEPS_VALUE]:
            self._sound_output = output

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
            self._noise_judges = [NoiseJudge(*each) for each in zip(self.axes, self.sums)]
        judges: list[Any] = self.extra_judges + self._noise_judges
        is_calibrated = bool(calibration) or not settings["centered"]
        for axis, travel, ends, place in zip(self.axes, each_axis, travels, places):
            if settings["track_center"]:
                judges.append(CenterJudge(axis, travel, ends, place, is_calibrated))
        if settings["snapback"]:
            scaling.append(snapback(travels, calibration and calibration.snapback))
        self.judges, self.scaling, frame[STRETCH] = judges, scaling, _NO_STRETCH

    def plan(self, shaping: list[Step]) -> None:
        """Put the present steps into use."""
        link: Any = None
        watching = [step_of(add_to_sums, self.sums)] + (self.wires.steps if self.wires else [])
        for step in reversed(shaping + watching):
            link = step[:2] + (link,)
        first = (address(self.axes[0]),) + self.reader[:2] + (self.poll,) + self.bursts[:2]
        self._plan[0] = first + self.smoothing[:2] + (link, self.last, self)
        self.shaping = shaping  # which keeps their arrays alive
