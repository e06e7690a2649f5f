"""Filters in series."""

from typing import Any

from ..support.strict import Strict
from ..support.types import Smoother
from .base import is_smoother


class Chain(Strict):
    """Feeds each filter's output to the next. A chain is itself a filter."""

    _shown = ("filters",)

    def __init__(self, *filters: Smoother, initial: float | None = None) -> None:
        if not filters:
            raise ValueError("filters must be one or more filters, got none")
        for link in filters:
            if isinstance(link, type) or not is_smoother(link):
                raise ValueError(f"filters must be filters such as Median(3), got {repr(link)}")
            if filters.count(link) > 1:
                raise ValueError(f"filters must be separate objects, got {repr(link)} twice")
        self.filters = filters
        self._last = [getattr(filters[-1], "value", 0)]  # setting a member would take 40 µs
        if initial is not None:
            self.reset(initial)
        self._is_made = True

    @property
    def value(self) -> Any:
        """The last smoothed value."""
        return self._last[0]

    def update(self, sample: float) -> float:
        for link in self.filters:
            sample = link.update(sample)
        self._last[0] = sample
        return sample

    def reset(self, value: float) -> None:
        for link in self.filters:
            link.reset(value)
        self._last[0] = value
