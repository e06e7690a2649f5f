"""A pipeline's *plan*: its steps, as the one tuple that each sample unpacks."""

from typing import TYPE_CHECKING

from ..support.steps import Step
from ..support.types import Link
from ..support.viper import address
from .frame import STILL_LOOKS

if TYPE_CHECKING:
    from .pipeline import Pipeline


def plan(pipeline: "Pipeline") -> None:
    """Put the present steps into use. It is one store, since a tick may come at any moment."""
    followers = [follower._step for follower in pipeline.followers]
    pipeline.plan[0] = (
        address(pipeline.axes[0]),
        pipeline.reader.function,
        pipeline.reader.argument,
        pipeline.poll,
        pipeline.bursts.function,
        pipeline.bursts.argument,
        pipeline.smoother.function,
        pipeline.smoother.argument,
        _chained(pipeline.shaping),
        _chained(followers),
        (pipeline.shaping, followers),  # so that their arrays outlive a sample that is under way
    )
    pipeline.axes[0][STILL_LOOKS] = 0  # since a peek would not use them


def _chained(steps: list[Step]) -> Link:
    """Return nested tuples of (function, argument, the rest), which viper walks quickly."""
    link: Link = None
    for step in reversed(steps):
        link = (step.function, step.argument, link)
    return link
