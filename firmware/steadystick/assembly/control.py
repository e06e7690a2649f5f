"""Making the parts of a `Stick`, an `Axis` or a `Knob`, and changing them when an option is set."""

from typing import TYPE_CHECKING, Any

from ..filters.tracker import prepare, track
from ..samplers.job import PROGRAM, Job
from ..settings import Rig, Settings
from ..stages.bursts import BURST_WORDS, hold_back
from ..stages.frame import (
    FRAME_WORDS,
    HALTED,
    HAS_FAILSAFE,
    KEEPS_VALUE,
    LONG_GAP_US,
    OUTPUT,
    RESTS_ANYWHERE,
    SLOW_US,
    STATE,
    USUAL_GAP_US,
    Y,
)
from ..stages.nap import is_undisturbed
from ..stages.pipeline import Pipeline, new_sample
from ..support.steps import Step, records
from ..support.types import InRange, Records, Say
from ..support.viper import address
from .job import new_job
from .shaping import Course, use_noise, use_shapes, use_travels
from .stages import sums_step

if TYPE_CHECKING:
    from ..inputs.switch import Switch

_NAP_US = 4000
_LONG_NAP_US = 20_000  # for a knob or a fader, which is never flicked


def assemble(
    settings: Settings, rig: Rig, warn: Say
) -> "tuple[Pipeline, Switch | None, Job, InRange]":
    pipeline, switch = _new_pipeline(settings, rig), None
    if settings.button is not None:
        from ..inputs.switch import Switch

        switch = Switch(rig.button, rig.rate_hz)
        pipeline.poll = switch.sample
    if settings.smoothing:
        from ..stages.own_filters import use_own_filters

        use_own_filters(pipeline, settings.smoothing, rig.rate_hz, warn)
    if settings.failsafe:
        from .failsafe import use_failsafe

        use_failsafe(pipeline, rig)

    known_noise = settings.calibration.noise if settings.calibration else None
    use_noise(pipeline, rig.noise if known_noise is None else known_noise)
    course = Course(settings, rig)
    use_travels(pipeline, settings, course, rig.places if settings.centered else course.rests)
    in_range = use_shapes(pipeline, settings, course, rig.is_knob)

    job = new_job(rig.rate_hz, _nap_us(settings), pipeline.sample, pipeline.look)
    job.keys, job.may_be_hard = rig.keys, not rig.is_slow
    job.is_on_pins = rig.is_on_pins and (not switch or switch.is_pin)
    job.is_rate_given = bool(settings.rate_hz)
    job.needs_trial = bool(settings.rate_hz or settings.smoothing)
    return pipeline, switch, job, in_range


def take_first_sample(pipeline: Pipeline, job: Job, settings: Settings, rig: Rig) -> None:
    if pipeline.wires:
        pipeline.check_wires()
    job.sample(1, PROGRAM)
    if pipeline.axes[0][KEEPS_VALUE]:
        pipeline.sound_output = pipeline.axes[0][OUTPUT]
    if pipeline.failsafe:
        from .failsafe import say_if_it_waits

        say_if_it_waits(pipeline, settings, Course(settings, rig).rests, job.warn)
    if job.expect_gaps and (job.needs_trial or not job.is_on_pins):
        job.expect_gaps()


def _new_pipeline(settings: Settings, rig: Rig) -> Pipeline:
    """Return one with the steps that never change."""
    pipeline, guards = Pipeline(), records(len(rig.sources), BURST_WORDS)
    pipeline.axes, pipeline.plan = _new_frame(settings, rig), [None]
    pipeline.sound_output = 0  # an interrupt could not add a member
    pipeline.sample, pipeline.peek = new_sample(pipeline, pipeline.plan), is_undisturbed
    # Until catch_up.py is loaded, one more pass is enough for the filter to believe a jump.
    pipeline.catch_up = track
    pipeline.reader, pipeline.wires = rig.reader, rig.wires
    pipeline.bursts = Step(hold_back, address(guards[0]), guards)
    pipeline.smoother = Step(track, None, None)
    pipeline.sums = sums_step(len(rig.sources))
    return pipeline


def _new_frame(settings: Settings, rig: Rig) -> Records:
    axes = records(len(rig.sources), Y, FRAME_WORDS - len(rig.sources) * Y)
    frame = axes[0]
    frame[STATE] = HALTED
    frame[USUAL_GAP_US] = 1_000_000 // rig.rate_hz
    frame[LONG_GAP_US] = min(2 * frame[USUAL_GAP_US], SLOW_US)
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


def change(
    pipeline: Pipeline, rig: Rig, old: Settings, name: str, value: Any
) -> tuple[Settings, InRange]:
    """Set one option, and return the new settings. The centre and the noise go on if they can."""
    from .options import with_option

    new = with_option(old, name, value, len(rig.sources))
    course, calibration = Course(new, rig), new.calibration
    if calibration is not old.calibration or course.travels != Course(old, rig).travels:
        old_noise = old.calibration.noise if old.calibration else None
        if calibration and calibration.noise is not None and calibration.noise != old_noise:
            use_noise(pipeline, calibration.noise)
        use_travels(pipeline, new, course, course.rests)
    return new, use_shapes(pipeline, new, course, rig.is_knob)
