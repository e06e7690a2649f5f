"""Which of the optional shapes a control has on, and in what order."""

from typing import TYPE_CHECKING, Any

from ..settings import Settings
from ..stages.pipeline import Pipeline

if TYPE_CHECKING:
    from ..assembly.shaping import Course
    from ..support.steps import Step


def chosen_shapes(pipeline: Pipeline, settings: Settings, course: "Course") -> "list[Step]":
    """Return their steps. Some are slow to make, so each is made only once."""
    wanted: list[tuple[Any, ...]] = []  # each is a function that makes a step, and its arguments
    is_square = settings.shape == "square"
    if course.marks:
        from .marks import marks_step

        wanted.append((marks_step, course.marks, course.travels[0]))
    if course.gate:
        from .gate import gate_step

        wanted.append((gate_step, course.gate, is_square))
    if settings.rotate:
        from .rotate import rotate_step

        is_mirrored = bool(course.flips_x) != bool(settings.invert_y)  # which reverses a turn
        wanted.append(
            (rotate_step, -settings.rotate if is_mirrored else settings.rotate, is_square)
        )
    if settings.axis_snap:
        from .axis_snap import snap_step

        wanted.append((snap_step, settings.axis_snap, is_square))
    made = pipeline.shapes
    pipeline.shapes = {each: made.get(each) or each[0](*each[1:]) for each in wanted}
    return [pipeline.shapes[each] for each in wanted]
