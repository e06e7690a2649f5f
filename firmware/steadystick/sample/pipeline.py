"""One sample, from end to end.

    read → wires → bursts → filter → hold and scale → snapback → shapes → outline → followers
                                 ╰→ sums → the judges, ten times a second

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
    FIRST_TO_JUDGE,
    FOLLOWING,
    FRAME_WORDS,
    GAP_US,
    HAS_FAILSAFE,
    JUDGE_DUE_US,
    JUMP,
    KEEPS_VALUE,
    LONG_GAP_US,
    LONGEST_GAP_US,
    NOW_US,
    OUTPUT,
    PERIOD_US,
    PROGRAM,
    RAW,
    SHAPED,
    SLOW_US,
    STATE,
    STOPPED,
    STRETCH,
    WAITING,
    WIRES_DUE_US,
    Y,
)
from .hold import hold_and_scale, travel_records
from .snapback import snapback
from .sums import SUM_WORDS, add_to_sums

_LOOK_US = 100_000
_NO_STRETCH = 1 << 4


class Pipeline:
    """A frame, and the steps that work on it. An interrupt may call `sample(periods, caller)`."""

    wires: Any = None  # the check, its state, and the function that turns its pulls off
    failsafe: Step | None = None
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

            frame[WIRES_DUE_US] = frame[WIRES_DUE_US] - gap_us
            if frame[WIRES_DUE_US] <= 0:
                frame[WIRES_DUE_US] = _LOOK_US
                wires = me.wires
                if wires:
                    step, state, _ = wires
                    if step(frame_at, state, caller):  # so its readings mean nothing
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
            if not frame[HAS_FAILSAFE]:  # which decides for itself
                frame[OUTPUT] = frame[SHAPED]
            while last:
                step, state, last = last
                step(frame_at, state)

            if int(caller) >= frame[FIRST_TO_JUDGE]:
                frame[JUDGE_DUE_US] = frame[JUDGE_DUE_US] - gap_us
                if frame[JUDGE_DUE_US] < gap_us:  # since the next sample would be too late
                    me.judge()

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

    def judge(self) -> None:
        """This is too slow for a Pico's tick, so there a slower timer calls it."""
        frame = self.axes[0]
        if frame[STATE] != STOPPED:
            for judge in self.judges:
                judge.look()
        frame[JUDGE_DUE_US] = _LOOK_US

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
        judges: list[Any] = self._noise_judges[:]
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
        for step in reversed(shaping + [step_of(add_to_sums, self.sums)]):
            link = step[:2] + (link,)
        last = self.failsafe[:2] + (self.last,) if self.failsafe else self.last
        first = (address(self.axes[0]),) + self.reader[:2] + (self.poll,) + self.bursts[:2]
        self._plan[0] = first + self.smoothing[:2] + (link, last, self)
        self.shaping = shaping  # which keeps their arrays alive
