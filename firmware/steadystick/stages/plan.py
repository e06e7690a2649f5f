"""Which stages a control has, and in what order. It is loaded only to build or rebuild them."""

from .._viper import const
from ..inputs import hardware
from .catch_up import catch_up
from .pipeline import poll

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from .._viper import Step
    from .core import Stage
    from .pipeline import Link, Pipeline

# Each stage's place in a sample, the setting that turns it on, and its module and class.
_STAGES = (
    ("always", "failsafe", "watch", "Watch"),
    ("alert", None, "bursts", "Bursts"),
    ("alert", "track_center", "track_center", "TrackCenter"),
    ("smooth", "adaptive", "core", "Smooth"),
    ("smooth", "smoothing", "own_filters", "OwnFilters"),
    ("wires", "wires", "wires", "Wires"),
    ("shape", None, "core", "HoldAndScale"),
    ("shape", "marks", "marks", "Marks"),
    ("shape", "gate", "gate", "Gate"),
    ("shape", "snapback", "snapback", "Snapback"),
    ("shape", "rotate", "rotate", "Rotate"),
    ("shape", "axis_snap", "axis_snap", "AxisSnap"),
    ("shape", None, "core", "Outline"),
    ("noise", None, "noise", "Noise"),
    ("output", "is_ranged", "ranges", "Range"),
)


def _linked(steps: "list[Step]") -> "Link | None":
    link: Link | None = None
    for step, state, _ in reversed(steps):
        link = (step, state, link)
    return link


def _stage(pipeline: "Pipeline", kind: "Any", settings: "dict[str, Any]") -> "Stage":
    """Return the stage that is in use, if it would be built the same, or else a new one."""
    arguments = [settings[name] for name in kind.made_from]
    for stage in pipeline.stages:
        if type(stage) is kind and arguments == [pipeline.settings[n] for n in kind.made_from]:
            return stage
    stage = kind(*arguments)
    pipeline.reset(stage)
    return stage


def build(pipeline: "Pipeline", settings: "dict[str, Any]") -> None:
    """Build each stage whose settings have changed, and swap them all in at once."""
    if settings["noise"] is None:  # the estimate goes on
        settings["noise"] = pipeline.settings["noise"]
    stages = []
    steps: dict[str, list[Any]] = {row[0]: [] for row in _STAGES}
    for place, needs, module, name in _STAGES:
        if not needs or settings[needs]:
            if not pipeline.stages:
                hardware.tidy_heap()
            kind = getattr(__import__(module, globals(), None, (name,), 1), name)
            stages.append(_stage(pipeline, kind, settings))
            steps[place].append((stages[-1].step, stages[-1].state, stages[-1]))
    if pipeline.switch:
        steps["always"].append((poll, pipeline.switch.sample, None))
    read, smooth = pipeline.reader[:2], steps["smooth"][0][:2]
    rarely = (_linked(steps["alert"]), catch_up, read + smooth + (hardware.clock(),), stages)
    hold, second = steps["shape"][:2]
    shaping = hold[:2] + second[:2] + (_linked(steps["shape"][2:]),)
    first = (pipeline.frame_at,) + read + (_linked(steps["always"]),) + smooth
    wires = None
    if steps["wires"]:
        step, state, stage = steps["wires"][0]
        wires = (stage.hide_or_retry, step, state)
    pipeline.use(first + (rarely, wires, shaping, steps["noise"][0]), stages, settings)
    pipeline.use_range(steps["output"][0][0] if steps["output"] else None)
