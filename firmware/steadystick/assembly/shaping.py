"""The steps that can be changed while a control runs: from the filter's level to the output."""

from typing import Any

from ..judges.center import CenterJudge
from ..judges.noise import NoiseJudge, set_noise
from ..settings import Rig, Settings
from ..stages.frame import STRETCH, USUAL_GAP_US
from ..stages.hold import hold_and_scale
from ..stages.pipeline import Pipeline, at_full_scale
from ..stages.plan import plan
from ..support.numbers import FULL
from ..support.steps import step_of
from ..support.types import InRange, Travel
from .stages import outline_step, snapback_step, travel_records

_NO_STRETCH = 1 << 4


class Course:
    """How each axis runs, worked out from the settings."""

    def __init__(self, settings: Settings, rig: Rig) -> None:
        calibration, axes = settings.calibration, len(rig.sources)
        self.travels: list[Travel] = (calibration.travels() if calibration else rig.guess)[:axes]
        self.flips_x = settings.invert_x or settings.invert
        self.gate = calibration.gate if calibration and axes == 2 else None
        self.marks = calibration.marks if calibration and not settings.centered else None
        if not settings.centered:
            # Its zero is the high end if it is inverted, or rests there. The two do not cancel.
            self.flips_x = self.flips_x or bool(calibration and calibration.rests_high)
            low, _, high = self.travels[0]
            self.travels = [(low, high if self.flips_x else low, high)]
        self.rests = [rest for _, rest, _ in self.travels]


def use_noise(pipeline: Pipeline, noise: float) -> None:
    for axis in pipeline.axes:
        set_noise(axis, round(16 * noise))
    pipeline.noise_judges = [NoiseJudge(*each) for each in zip(pipeline.axes, *pipeline.sums.kept)]


def use_travels(pipeline: Pipeline, settings: Settings, course: Course, places: list[int]) -> None:
    """Make what depends on the travels. The axes are taken to be at `places`."""
    frame, calibration = pipeline.axes[0], settings.calibration
    records = travel_records(course.travels, frame[USUAL_GAP_US])
    pipeline.scaling = [step_of(hold_and_scale, records)]
    if settings.snapback:
        pipeline.scaling.append(
            snapback_step(course.travels, calibration.snapback if calibration else None)
        )
    frame[STRETCH] = _NO_STRETCH

    judges: list[Any] = pipeline.noise_judges[:]
    if settings.track_center:
        is_calibrated = bool(calibration) or not settings.centered
        for axis, record, ends, place in zip(pipeline.axes, records, course.travels, places):
            judges.append(CenterJudge(axis, record, ends, place, is_calibrated))
    if pipeline.failsafe:
        judges += pipeline.failsafe.judges
        pipeline.failsafe.set_travels(course.travels)
        pipeline.rest()
    pipeline.judges, pipeline.travels = judges, records


def _in_range(settings: Settings, course: Course, is_knob: bool) -> InRange:
    ends = settings.range
    if not ends:
        return at_full_scale
    full_scale = (-FULL, FULL) if settings.centered else (0, FULL)
    is_full_scale = ends == full_scale and isinstance(ends[0], int)
    if is_full_scale and not is_knob:  # a knob needs the backlash even then
        return at_full_scale
    from ..shapes.ranges import converter

    return converter(settings, course.travels)


def use_shapes(pipeline: Pipeline, settings: Settings, course: Course, is_knob: bool) -> InRange:
    """Put every step into use, and return what turns their output into the program's units."""
    steps = pipeline.scaling[:]
    if course.marks or course.gate or settings.rotate or settings.axis_snap:
        from ..shapes.chosen import chosen_shapes

        steps += chosen_shapes(pipeline, settings, course)
    steps.append(outline_step(settings, course.flips_x))
    pipeline.shaping = steps + (pipeline.wires.steps if pipeline.wires else [])
    plan(pipeline)
    return _in_range(settings, course, is_knob)
