"""From the reading to the level, by the filters that the `smoothing` option makes."""

from .._viper import const, micropython, object, ptr32, uint
from ..filters.base import TimedFilter, is_smoother
from .core import Stage

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from ..filters.base import Smoother

_NEXT = const(0)
_READING = const(1)
_LEVEL = const(2)
_EXPECTED = const(4)
_LAST = const(5)


@micropython.viper
def _smooth(axis: ptr32, link: object) -> object:
    while True:
        update, link = link
        level = int(update(axis[_READING]))
        axis[_LEVEL] = 0 if level < 0 else 65535 if level > 65535 else level
        axis[_EXPECTED] = axis[_READING]
        if not axis[_NEXT]:
            break
        axis = ptr32(uint(axis) + axis[_NEXT])


def _each_filter(smoother: "Any") -> "list[Any]":
    links = getattr(smoother, "filters", None)
    if isinstance(links, tuple):
        return [each for link in links for each in _each_filter(link)]
    return [smoother]


class OwnFilters(Stage):
    made_from = ("axes", "smoothing", "rate_hz")

    def __init__(self, axes: int, smoothing: "Callable[[], Smoother]", rate_hz: int) -> None:
        super().__init__(_smooth, axes, 1)
        filters = [smoothing() for _ in range(axes)] if callable(smoothing) else []
        if not (filters and all(map(is_smoother, filters))) or filters.count(filters[0]) > 1:
            raise ValueError(
                "smoothing must make a new filter at each call, as in "
                f"smoothing=lambda: Spring(20), got {repr(smoothing)}"
            )
        self._filters = filters
        self.state = None
        for smoother in reversed(filters):
            self.state = (smoother.update, self.state)
        each_filter = [each for smoother in filters for each in _each_filter(smoother)]
        for each in each_filter:
            if getattr(each, "_twin", None) or getattr(each, "_wrap", None) not in (None, 65536):
                raise ValueError(
                    "smoothing filters readings, which are integers in 0..65535: "
                    "give it no float as its initial, and no wrap but 65536"
                )
            if isinstance(each, TimedFilter):
                each.offer_rate(rate_hz)
        self.warnings = [
            f"its filter is made for {each.rate_hz} Hz, but it samples at {rate_hz} Hz, "
            "so the filter's timing is wrong: give both the same rate_hz"
            for each in each_filter
            if getattr(each, "rate_hz", rate_hz) != rate_hz
        ]

    def reset(self, state: ptr32, axis: ptr32, frame: ptr32) -> None:
        axis[_LEVEL] = axis[_EXPECTED] = axis[_LAST] = axis[_READING]
        self._filters[0 if axis is frame else 1].reset(axis[_READING])
