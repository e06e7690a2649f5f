"""Measuring, simulating and drawing readings."""

from .measures import Stillness, find_stillness, has_motion, jitter, lag_samples, running_median

__all__ = ["Stillness", "find_stillness", "has_motion", "jitter", "lag_samples", "running_median"]
