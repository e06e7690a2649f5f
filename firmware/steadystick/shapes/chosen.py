"""Which of the optional shapes a control has on, and in what order."""

from typing import TYPE_CHECKING, Any

from ..settings import Settings
from ..stages.pipeline import Pipeline

if TYPE_CHECKING:
    from ..assembly.shaping import Course
    from ..support.steps import Step


def chosen_shapes(pipeline: Pipeline, settings: Settings, course: "Course") -> "list[Step]":
    """Return their steps. Some are slow to make, so each is made only once."""
    wanted: list[tuple[Any, tuple[Any, ...]]] = []  # what makes each step, and its arguments
    is_square = settings.shape == "square"
    if course.marks:
        from .marks import marks_step

        wanted.append((marks_step, (course.marks, course.travels[0])))
    if course.gate:
        from .gate import gate_step

        wanted.append((gate_step, (course.gate, is_square)))
    if settings.rotate:
        from .rotate import rotate_step

        is_mirrored = bool(course.flips_x) != bool(settings.invert_y)  # which reverses a turn
        degrees = -settings.rotate if is_mirrored else settings.rotate
        wanted.append((rotate_step, (degrees, is_square)))
    if settings.axis_snap:
        from .axis_snap import snap_step

        wanted.append((snap_step, (settings.axis_snap, is_square)))
    shapes = {}
    for recipe in wanted:
        make, arguments = recipe
        shapes[recipe] = pipeline.shapes.get(recipe) or make(*arguments)
    pipeline.shapes = shapes
    return [shapes[recipe] for recipe in wanted]
