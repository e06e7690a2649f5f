"""Filters as they are named on the command line, such as `median:3+spring:20`."""

from typing import TYPE_CHECKING

from steadystick import AdaptiveSpring, Chain, Median, SlidingAverage, Spring, WeightedAverage
from steadystick.support.numbers import LARGEST_NOISE

from ..console import UserError

if TYPE_CHECKING:
    from steadystick.support.types import Smoother

HELP = (
    "adaptive[:NOISE], spring:MS, average:SIZE, weighted:W1,W2,... or median[:SIZE]; "
    "join several with +"
)


def _link(spec: str, noise: float, rate_hz: int) -> "Smoother":
    name, _, setting = spec.partition(":")
    match name.strip().lower(), bool(setting):
        case "adaptive", _:
            return AdaptiveSpring(float(setting) if setting else min(noise, LARGEST_NOISE), rate_hz)
        case "spring", True:
            return Spring(float(setting), rate_hz)
        case "average", True:
            return SlidingAverage(int(setting))
        case "weighted", True:
            return WeightedAverage([int(weight) for weight in setting.split(",")])
        case "median", _:
            return Median(int(setting or 3))
    raise ValueError(f"a filter is {HELP}")


def make_filter(spec: str, noise: float, rate_hz: int) -> "Smoother":
    """Build a filter. `noise` is what a bare `adaptive` is told."""
    try:
        links = [_link(part, noise, rate_hz) for part in spec.split("+")]
    except ValueError as error:
        raise UserError(f"--filter {spec!r}: {error}") from None
    return links[0] if len(links) == 1 else Chain(*links)
