"""Filters in series."""

from ..support.types import Smoother
from .base import is_smoother


class Chain:
    """Feeds each filter's output to the next. A chain is itself a filter."""

    def __init__(self, *filters: Smoother, initial: float | None = None) -> None:
        if not filters:
            raise ValueError("filters must be one or more filters, got none")
        for link in filters:
            if isinstance(link, type) or not is_smoother(link):
                raise ValueError(f"filters must be filters such as Median(3), got {repr(link)}")
            if filters.count(link) > 1:
                raise ValueError(f"filters must be separate objects, got {repr(link)} twice")
        self.filters = filters
        self.value: float = getattr(filters[-1], "value", 0)
        if initial is not None:
            self.reset(initial)

    def update(self, sample: float) -> float:
        for link in self.filters:
            sample = link.update(sample)
        self.value = sample
        return sample

    def reset(self, value: float) -> None:
        for link in self.filters:
            link.reset(value)
        self.value = value
