"""Smooth: from RAW to LEVEL, by the adaptive spring or by the user's own filters."""

from .._viper import const, micropython, object, ptr32, uint
from ..filters import adaptive
from ..filters.base import is_smoother, stage
from . import LEVEL, each_axis

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from ..sampling.pipeline import Stage
    from ..sampling.settings import Settings

_LANE = const(64)
_RAW = const(1)
_LEVEL = const(2)


@micropython.viper
def _smooth(frame_at: uint, link: object) -> object:
    lane = 0
    while link:
        step, state, _smoother, link = link
        axis = ptr32(frame_at + lane)
        level = int(step(state, axis[_RAW]))
        axis[_LEVEL] = 0 if level < 0 else 65535 if level > 65535 else level
        lane += _LANE


def build(settings: "Settings", frame: ptr32) -> "Stage":
    levels, smoothing = each_axis(frame, LEVEL), settings.smoothing
    if smoothing is None:  # the frame's lanes are laid out as the spring's port
        return adaptive.track, adaptive.new_state(levels, settings.rate_hz, settings.steadiness)
    filters = [smoothing() for _ in levels] if callable(smoothing) else []
    if not (filters and all(map(is_smoother, filters))) or filters.count(filters[0]) > 1:
        raise ValueError(
            "smoothing must make a new filter at each call, as in "
            f"smoothing=lambda: Spring(20), got {repr(smoothing)}"
        )
    link = None
    for smoother, level in reversed(list(zip(filters, levels))):
        smoother.reset(level)
        link = stage(smoother) + (smoother, link)
    return _smooth, link


def _rates(smoother: "Any") -> "list[int]":
    links = getattr(smoother, "filters", None)
    if isinstance(links, tuple):
        return [rate for link in links for rate in _rates(link)]
    return [smoother.rate_hz] if hasattr(smoother, "rate_hz") else []


def rate_mismatches(built: "Stage", settings: "Settings") -> "Iterator[str]":
    for rate_hz in _rates(built[1][2]) if settings.smoothing else ():
        if rate_hz != settings.rate_hz:
            yield (
                f"its filter is made for {rate_hz} Hz, but it samples at {settings.rate_hz} Hz, "
                "so the filter's timing is wrong: give both the same rate_hz"
            )
