"""Adding `failsafe` to a new control."""

from ..safety.failsafe import Failsafe
from ..safety.faults import THROTTLE_ADVICE
from ..settings import Rig, Settings
from ..stages.frame import FAULT, RAW, SHAPED
from ..stages.pipeline import Pipeline
from ..support.types import Say


def use_failsafe(pipeline: Pipeline, rig: Rig) -> None:
    pipeline.failsafe = failsafe = Failsafe(len(rig.sources))
    if not rig.is_on_pins:
        pipeline.reader = failsafe.guarded(rig.reader)
    if rig.wires:
        from ..safety.softness import SoftnessJudge

        may_accuse = not rig.wires.tracks  # or else the wire check can prove a cut
        for pin, axis, state in zip(rig.probes, pipeline.axes, failsafe.states):
            failsafe.judges.append(SoftnessJudge(pin, axis, state, may_accuse))


def say_if_it_waits(pipeline: Pipeline, settings: Settings, rests: list[int], warn: Say) -> None:
    """After the first sample, say why the output is held at 0, and what would end that."""
    for judge in pipeline.failsafe.judges:
        judge.look()
    if pipeline.axes[0][FAULT] or not pipeline.axes[0][SHAPED]:
        return
    found = " and ".join(str(axis[RAW]) for axis in pipeline.axes)
    wanted = " and ".join(map(str, rests))
    advice = f"let go ({THROTTLE_ADVICE})" if settings.centered else "move it to its zero end"
    if not settings.calibration:
        advice += "; if it is there already, calibrate it"
    warn(f"it is not at rest ({found}, not {wanted}), so failsafe holds it at 0: {advice}")
