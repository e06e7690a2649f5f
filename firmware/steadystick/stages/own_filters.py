"""From the reading to the level, by the filters that the `smoothing` option makes."""

from collections.abc import Callable
from typing import Any

from ..filters.base import TimedFilter, is_smoother
from ..filters.tracker import LEVEL, READING, track
from ..support.rules import TOP
from ..support.steps import Step
from ..support.types import Say, Smoother
from ..support.viper import micropython, object, ptr32, uint
from ..support.words import NEXT
from .pipeline import Pipeline


@micropython.viper
def _smooth(frame_at: object, link: object) -> object:
    track(frame_at, None)  # which tells bursts.py what to expect
    axis = ptr32(uint(frame_at))
    while True:
        update, link = link
        reading = axis[READING]  # which in a burst is a guess, and may pass an end
        level = int(update(0 if reading < 0 else TOP if reading > TOP else reading))
        axis[LEVEL] = 0 if level < 0 else TOP if level > TOP else level
        if not axis[NEXT]:
            break
        axis = ptr32(uint(axis) + axis[NEXT])


def _prepare(smoother: Any, rate_hz: int, warn: Say) -> None:
    links = getattr(smoother, "filters", None)
    for link in links if isinstance(links, tuple) else ():
        _prepare(link, rate_hz, warn)
    if getattr(smoother, "_twin", None) or getattr(smoother, "_wrap", None) not in (None, TOP + 1):
        raise ValueError(
            "smoothing filters readings, which are integers in 0..65535: "
            "give it no float as its initial, and no wrap but 65536"
        )
    if isinstance(smoother, TimedFilter):
        smoother.offer_rate(rate_hz)
    if getattr(smoother, "rate_hz", rate_hz) != rate_hz:
        warn(
            f"its filter is made for {smoother.rate_hz} Hz, but it samples at {rate_hz} Hz, "
            "so the filter's timing is wrong: give both the same rate_hz"
        )


def use_own_filters(
    pipeline: Pipeline, make: Callable[[], Smoother], rate_hz: int, warn: Say
) -> None:
    axes = pipeline.axes
    filters = [make() for _ in axes] if callable(make) else []
    if not (filters and all(map(is_smoother, filters))) or filters.count(filters[0]) > 1:
        raise ValueError(
            "smoothing must make a new filter at each call, as in "
            f"smoothing=lambda: Spring(20), got {repr(make)}"
        )
    link: Any = None
    for smoother in reversed(filters):
        _prepare(smoother, rate_hz, warn)
        link = (smoother.update, link)

    def reset() -> None:
        for place in range(len(axes)):  # zip() would allocate
            filters[place].reset(axes[place][READING])

    pipeline.smoother, pipeline.reset_filters = Step(_smooth, link, None), reset
