"""The time between a `Spring`'s steps, for a program that gives none."""

import time
from typing import Any

_SHORT_MS = 100_000  # ticks_us() can measure only nine minutes
_time: Any = time


class Stopwatch:
    def __init__(self) -> None:
        self._us = self._ms = 0
        self.has_begun = False

    def lap_us(self) -> int:
        """Return the time since the last call, or 0 at the first."""
        then_us, then_ms, had_begun = self._us, self._ms, self.has_begun
        self.has_begun = True
        if hasattr(time, "ticks_us"):
            self._us, self._ms = _time.ticks_us(), _time.ticks_ms()
            lap_ms = _time.ticks_diff(self._ms, then_ms)
            lap = _time.ticks_diff(self._us, then_us) if lap_ms < _SHORT_MS else 1000 * lap_ms
        else:  # CPython
            self._us = _time.monotonic_ns() // 1000
            lap = self._us - then_us
        return max(lap, 0) if had_begun else 0
