"""Making the parts of a `Stick`, an `Axis` or a `Knob`, and changing them when an option is set."""

from typing import Any

from ..filters.tracker import prepare, track
from ..samplers.job import PROGRAM, Job
from ..settings import Rig, Settings
from ..stages.bursts import BURST_WORDS, hold_back
from ..stages.frame import (
    FAULT,
    FRAME_WORDS,
    HAS_FAILSAFE,
    KEEPS_VALUE,
    LONG_GAP_US,
    PERIOD_US,
    RESTS_ANYWHERE,
    SHAPED,
    SLOW_US,
    STATE,
    STOPPED,
    Y,
)
from ..stages.pipeline import Pipeline
from ..stages.sums import sums_step
from ..support.memory import forget, tidy_heap
from ..support.steps import Step, records
from ..support.types import InRange, Say, Source
from ..support.viper import address, ptr32
from .options import check, with_option
from .shaping import Course, use_noise, use_shapes, use_travels

_NAP_US = 4000
_LONG_NAP_US = 20_000  # for a knob or a fader, which is never flicked


class Parts:
    """All that a new control keeps."""

    def __init__(
        self, sources: tuple[Source, ...], settings: Settings, is_knob: bool, warn: Say
    ) -> None:
        check(settings, len(sources))
        self._open(sources, settings, is_knob, warn)
        tidy_heap()
        pipeline, calibration = self.pipeline, settings.calibration
        if settings.smoothing:
            from ..stages.own_filters import use_own_filters

            use_own_filters(pipeline, settings.smoothing, self.rig.rate_hz, warn)
        known_noise = calibration.noise if calibration else None
        use_noise(pipeline, self._noise if known_noise is None else known_noise)
        course = Course(settings, self.rig)
        use_travels(
            pipeline, settings, course, self._places if settings.centered else _rests(course)
        )
        self.in_range = use_shapes(pipeline, settings, course, is_knob)
        self._travels = course.travels

    def take_first_sample(self, settings: Settings, warn: Say) -> None:
        pipeline = self.pipeline
        if pipeline.wires:
            pipeline.check_wires()
        self.job.sample(1, PROGRAM)
        if pipeline.failsafe:
            for judge in pipeline.failsafe.judges:
                judge.look()
            if pipeline.axes[0][SHAPED] and not pipeline.axes[0][FAULT]:
                warn(pipeline.failsafe.why_it_waits(settings, self._travels, pipeline.axes))

    def _open(
        self, sources: tuple[Source, ...], settings: Settings, is_knob: bool, warn: Say
    ) -> None:
        """Make what never changes: the frame, the first steps, and the job."""
        from ..start import FirstLook

        forget(FirstLook.__init__)
        look = FirstLook(sources, settings, is_knob, warn)
        self.rig, self._places, self._noise = look.rig, look.places, look.noise
        self.switch = None
        if settings.button is not None:
            from ..inputs.switch import Switch

            self.switch = Switch(settings.button, look.rig.rate_hz)

        self.pipeline = pipeline = Pipeline(_new_frame(settings, look.rig))
        guards = records(len(sources), BURST_WORDS)
        pipeline.reader, pipeline.wires = look.reader, look.wires
        pipeline.poll = self.switch.sample if self.switch else None
        pipeline.bursts = Step(hold_back, address(guards[0]), guards)
        pipeline.smoother = Step(track, None)
        pipeline.sums = sums_step(len(sources))
        if settings.failsafe:
            from ..safety.failsafe import Failsafe

            pipeline.failsafe = Failsafe(len(sources))
            if not look.is_on_pins:
                pipeline.reader = pipeline.failsafe.guarded(look.reader)
        if look.probes:
            from ..safety.softness import softness_judges

            may_accuse = not look.wires.tracks  # or else the wire check can prove a cut
            pipeline.failsafe.judges = softness_judges(
                look.probes, pipeline.axes, pipeline.failsafe.states, may_accuse
            )

        self.job = job = Job(look.rig.rate_hz, _nap_us(settings), pipeline.sample, pipeline.look)
        job.keys, job.may_be_hard = look.keys, not look.rig.is_slow
        job.is_on_pins = look.is_on_pins and (not self.switch or self.switch.is_pin)
        job.is_rate_given = bool(settings.rate_hz)
        job.needs_trial = bool(settings.rate_hz or settings.smoothing)


def _new_frame(settings: Settings, rig: Rig) -> list[ptr32]:
    axes = records(len(rig.sources), Y, FRAME_WORDS - len(rig.sources) * Y)
    frame = axes[0]
    frame[STATE] = STOPPED
    frame[PERIOD_US] = 1_000_000 // rig.rate_hz
    frame[LONG_GAP_US] = min(2 * frame[PERIOD_US], SLOW_US)
    frame[HAS_FAILSAFE] = bool(settings.failsafe)
    frame[KEEPS_VALUE] = rig.is_knob and not settings.failsafe
    frame[RESTS_ANYWHERE] = not (settings.centered or settings.track_center)
    for axis in axes:
        prepare(axis, rig.rate_hz, settings.steadiness)
    return axes


def _nap_us(settings: Settings) -> int:
    if settings.rate_hz or settings.smoothing:
        return 0
    must_wake_soon = settings.centered or settings.failsafe or settings.button is not None
    return _NAP_US if must_wake_soon else _LONG_NAP_US


def _rests(course: Course) -> list[int]:
    return [rest for _, rest, _ in course.travels]


def change(
    pipeline: Pipeline, rig: Rig, old: Settings, name: str, value: Any
) -> tuple[Settings, InRange]:
    """Set one option, and return the new settings. The centre and the noise go on if they can."""
    new = with_option(old, name, value, len(rig.sources))
    course, calibration = Course(new, rig), new.calibration
    if calibration is not old.calibration or course.travels != Course(old, rig).travels:
        old_noise = old.calibration.noise if old.calibration else None
        if calibration and calibration.noise is not None and calibration.noise != old_noise:
            use_noise(pipeline, calibration.noise)
        use_travels(pipeline, new, course, _rests(course))
    return new, use_shapes(pipeline, new, course, rig.is_knob)
