"""Noise: keep measuring each axis's, since the filter and the hold are tuned by it.

Noise changes, as when a motor starts. But stillness is easy to buy by taking a hand for noise, so
an estimate rises only on what no hand does. There are two:

    the noise    is in proportion to the mean size of the bends in stages/sums.py. A hand bends the
                 readings too, but it also moves their slow average, which noise leaves still.
    the wander   is slower, and gets through the filter. It is the span of a level that has gone to
                 and fro for 2 s within 700 counts.

Noise is RMS, in sixteenths of a count, and at most 8000 counts, so no product passes 2^30.
"""

from ..filters.tracker import LEVEL, tune
from ..stages.frame import BAND, LIMIT, NOISE
from ..stages.sums import (
    AVERAGE,
    CAPPED_TOTAL,
    COUNT,
    HAS_TURNED,
    HIGHEST,
    HIGHEST_AVERAGE,
    LARGEST_STEP,
    LOWEST,
    LOWEST_AVERAGE,
    QUICK_BENDS,
    TOTAL,
    WIDEST_GAP_US,
)
from ..support.numbers import LARGEST_NOISE
from ..support.rules import MIDDLE, RAIL
from ..support.viper import ptr32

_FEWEST_SLOW_BENDS = 10
_NOISE_IN_A_BEND = 4  # sixteenths of a count, for each count of the mean size
# A hand's mean bend is at most its distance × gap³ / this. Flicks of 15 ms, one after another,
# would need only 90, so this errs towards taking it for a hand.
_FLICK_MS_CUBED = 56
_DEAD_STOP_MS_CUBED = 8  # a hand that meets an end bends the readings at any gap
_MOST_GAP_MS = 16
_LOOKS_TO_BE_SURE = 3

_LOOKS_IN_A_WINDOW = 20
_WIDEST_WANDER = 700
_SPANS_TO_AND_FRO = 6  # a slow hand goes one way, so its path is little more than its span
_LEAST_LIMIT = 64


def set_noise(axis: ptr32, noise: int, wander: int = 0) -> None:
    """Tune the burst guard, the filter and the hold of one axis."""
    axis[NOISE] = noise
    axis[LIMIT] = (noise * 9 >> 5) + _LEAST_LIMIT  # 4.5 times the noise
    axis[BAND] = max(noise * 5 >> 6, wander)  # 1.25 times
    tune(axis, noise)


class NoiseJudge:
    """Turns one axis's sums into its noise."""

    def __init__(self, axis: ptr32, quick: ptr32, slow: ptr32, spans: ptr32) -> None:
        self.axis, self.quick, self.slow, self.spans = axis, quick, slow, spans
        self.quick_noise = self.slow_noise = axis[NOISE]  # what each series last measured
        self._louder_looks = self._quieter_looks = 0  # in a row
        self._wander = 0
        self._open_window()

    def look(self) -> None:
        axis, spans = self.axis, self.spans
        if not spans[HAS_TURNED]:  # it has been napping
            return
        spans[HAS_TURNED] = 0
        if self.quick[COUNT] >= QUICK_BENDS:
            self.quick_noise = self._measure(self.quick)
        if self.slow[COUNT] >= _FEWEST_SLOW_BENDS:
            self.slow_noise = self._measure(self.slow)
            spans[LOWEST_AVERAGE] = spans[HIGHEST_AVERAGE] = spans[AVERAGE]
        self._watch_wander(spans[LOWEST], spans[HIGHEST])
        spans[LOWEST] = spans[HIGHEST] = axis[LEVEL]

        noise, measured = axis[NOISE], max(self.quick_noise, self.slow_noise)
        is_clipped = abs(axis[LEVEL] - MIDDLE) > MIDDLE - RAIL - (noise >> 3)  # twice the RMS
        if measured > noise or not is_clipped:  # a rail may only hide the noise
            noise = self._follow(noise, measured)
        set_noise(axis, noise, self._wander)

    def _measure(self, series: ptr32) -> int:
        """Empty a series, and return its noise. That is no rise, if a hand could have made it."""
        before, count = self.axis[NOISE], series[COUNT]
        noise = series[CAPPED_TOTAL] * _NOISE_IN_A_BEND // count
        # Bends overrate a ripple that turns at every reading, whose RMS is half of its step.
        noise = min(noise, (series[LARGEST_STEP] << 4) // 2)
        if noise > before and series[TOTAL] // count <= self._most_by_hand(series[WIDEST_GAP_US]):
            noise = before
        series[COUNT] = series[TOTAL] = series[CAPPED_TOTAL] = 0
        series[LARGEST_STEP] = series[WIDEST_GAP_US] = 0
        return noise

    def _most_by_hand(self, gap_us: int) -> int:
        """Return the largest mean bend of a hand that moved the average as far as it has moved.

        That grows as the cube of the gap, so from about 10 ms on, a hand could explain anything.
        """
        moved = self.spans[HIGHEST_AVERAGE] - self.spans[LOWEST_AVERAGE]
        gap_ms = min(gap_us // 1000, _MOST_GAP_MS)
        return moved * (gap_ms**3 + _DEAD_STOP_MS_CUBED) // _FLICK_MS_CUBED

    def _follow(self, noise: int, measured: int) -> int:
        """Go an eighth of the way, or half once it is sure that the noise has changed."""
        self._louder_looks = self._louder_looks + 1 if 2 * measured > 3 * noise else 0
        self._quieter_looks = self._quieter_looks + 1 if 5 * measured < 3 * noise else 0
        is_sure = max(self._louder_looks, self._quieter_looks) >= _LOOKS_TO_BE_SURE
        return min(noise + (measured - noise) // (2 if is_sure else 8), LARGEST_NOISE << 4)

    def _open_window(self) -> None:
        self._window_low = self._window_high = self.axis[LEVEL]
        self._window_looks = 0
        self._window_path = 0  # the sum of each look's span

    def _watch_wander(self, low: int, high: int) -> None:
        self._window_low = min(self._window_low, low)
        self._window_high = max(self._window_high, high)
        self._window_path += high - low
        self._window_looks += 1
        span = self._window_high - self._window_low
        if span > _WIDEST_WANDER or self._window_looks == _LOOKS_IN_A_WINDOW:
            self._wander = self._wander * 7 // 8
            if span <= _WIDEST_WANDER and self._window_path > _SPANS_TO_AND_FRO * span:
                self._wander = max(self._wander, span)
            self._open_window()
