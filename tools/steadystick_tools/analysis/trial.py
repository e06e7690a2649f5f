"""Trying a line: the real control, with those very options, from the recording's first sample."""

from dataclasses import dataclass
from typing import Any

import numpy as np

import steadystick
from steadystick import FULL, SlidingAverage
from steadystick.rules import HOLD_MS

from .diagnosis import Diagnosis
from .habits import Habits
from .measures import busiest, has_motion, lag_samples
from .playback import Playback
from .signals import Ints

STILL_CHANGES = 10  # a second
_RATE_HZ = 1000  # a control's own, whatever the logger's was, so a sample is a ms
_SLOWEST_LOG_HZ = 500  # that shows the noise, and so the stillness and lag, of such a control
_LONGEST_START_MS = 2000
_ARRIVING_MS = 20
_SPRING_ARRIVES = 5  # times its smoothing


@dataclass
class Trial:
    """A figure is None if the recording cannot show it."""

    at_rest: int | None  # the largest output
    least_end: float | None  # as a share of FULL
    changes_when_held: float | None  # a second
    lag_ms: float | None
    is_slow_log: bool
    left_out: str  # of the rests and holds, in words

    @property
    def reaches_ends(self) -> bool:
        return self.least_end is None or self.least_end >= 0.99

    def verdicts(self) -> dict[str, str]:
        at_rest, ends, held = "no rest to try", "not pushed to its ends", "never held part way"
        lag = "no move to show it" if self.lag_ms is None else f"{self.lag_ms:.1f} ms"
        if self.is_slow_log:
            held = lag = "too slow a log to show"
        proviso = f", apart from {self.left_out}" if self.left_out else ""
        if self.at_rest is not None:
            at_rest = f"NOT 0, but up to {self.at_rest}" if self.at_rest else "0 at every rest"
            at_rest += proviso
        if self.least_end is not None:
            missed = f"NOT reached: one gives {self.least_end:.0%}"
            ends = "all reached" if self.reaches_ends else missed
        if self.changes_when_held is not None:
            held = "still" if self.changes_when_held <= STILL_CHANGES else "NOT still"
            held += f", at {self.changes_when_held:.0f} changes a second{proviso}"
        return {"at rest": at_rest, "ends": ends, "held": held, "lag": lag}


def _least_end(
    outputs: Ints, rows: Ints, axes: list[Diagnosis], habits: Habits, is_inverted: bool
) -> float:
    lengths = np.sqrt((outputs.astype(float) ** 2).sum(axis=1)) / FULL
    shares = []
    for axis in axes:
        near = 0.02 * (axis.high - axis.low)
        for end in (axis.low, axis.high):
            there = lengths[np.abs(axis.calm[rows] - end) <= near]
            is_zero_end = habits.kind != "stick" and (end == axis.low) != is_inverted
            shares.append(1 - there.min(initial=1) if is_zero_end else there.max(initial=0))
    return float(min(shares))


def _lag_ms(
    readings: Ints, outputs: Ints, opening: list[list[int]], options: dict[str, Any]
) -> float:
    """Compare with the same control given no filter, where it moves most."""
    axis = int(outputs.var(axis=0).argmax())
    span = busiest(outputs[:, axis], 20 * _RATE_HZ)
    bare = {**options, "smoothing": lambda: SlidingAverage(1)}
    unfiltered = Playback(opening, **bare).run(readings[span])
    return lag_samples(unfiltered[:, axis], outputs[span, axis], _RATE_HZ)


def try_options(
    source: dict[str, Any],
    readings: Ints,
    axes: list[Diagnosis],
    habits: Habits,
    rate_hz: int,
    has_ends: bool,
) -> Trial:
    """`source` has each option as it will be pasted."""
    names = {name: getattr(steadystick, name) for name in steadystick.__all__}
    options = {name: eval(str(text), names) for name, text in source.items()}
    is_slow_log = rate_hz < _SLOWEST_LOG_HZ
    if is_slow_log:  # which cannot say how long a spike lasted
        readings = np.column_stack([axis.mended for axis in axes])
    rows = np.arange(len(readings) * _RATE_HZ // rate_hz) * rate_hz // _RATE_HZ  # for each ms
    readings = readings[rows]
    opening = readings[:_LONGEST_START_MS].T.tolist()
    playback = Playback(opening, **options)
    # Starting uses up some of the recording, unless it is too short to spare any.
    started = playback.opening_reads if 2 * playback.opening_reads < len(rows) else 0
    outputs = np.pad(playback.run(readings[started:]), ((started, 0), (0, 0)), mode="edge")

    arriving_ms = _ARRIVING_MS
    if "smoothing" in options:
        arriving_ms += _SPRING_ARRIVES * options["smoothing"]().smoothing_ms
    is_judged = np.arange(len(rows)) >= started
    firsts = [] if is_slow_log else [axis.bursts[0] for axis in axes if axis.bursts]
    for first in firsts:  # a control holds bursts back only once it has seen one
        start = np.searchsorted(rows, first.start)
        is_judged[start : start + arriving_ms + 2 * HOLD_MS] = False

    def judged(spans: list[slice], skip_ms: int) -> list[Ints]:
        bounds = [np.searchsorted(rows, (span.start, span.stop)) for span in spans]
        times = [np.arange(start + skip_ms, stop) for start, stop in bounds]
        return [each[is_judged[each]] for each in times if is_judged[each].any()]

    rests = [stop.span for stop in habits.rests] if habits.kind != "unknown" else []
    for drift in filter(None, (axis.drift for axis in axes)):
        # A recording starts at rest.
        starts = [0, *(rest.start for rest in rests)]
        if habits.kind in ("stick", "unknown") and any(
            drift.span.start <= at < drift.span.stop for at in starts
        ):
            rests.append(drift.span)
    sizes = np.hypot.reduce(np.abs(outputs), axis=1)
    has_changed = np.r_[False, np.diff(outputs, axis=0).any(axis=1)]
    holds = judged([stop.span for stop in habits.holds], arriving_ms + 2 * HOLD_MS)
    holds = [times for times in holds if 0 < np.abs(outputs[times]).max() < FULL]
    moves = any(has_motion(each, axis.loudest) for each, axis in zip(readings.T, axes, strict=True))
    shows_lag = moves and outputs.any() and not is_slow_log
    left_out = "the first burst" if firsts else ""
    if is_slow_log and any(axis.spikes for axis in axes):
        left_out = "its spikes"
    shows_holds, is_inverted = holds and not is_slow_log, options.get("invert", False)
    return Trial(
        at_rest=max(
            (int(sizes[times].max()) for times in judged(rests, arriving_ms)), default=None
        ),
        least_end=_least_end(outputs, rows, axes, habits, is_inverted) if has_ends else None,
        changes_when_held=_RATE_HZ * has_changed[np.concatenate(holds)].mean()
        if shows_holds
        else None,
        lag_ms=_lag_ms(readings, outputs, opening, options) if shows_lag else None,
        is_slow_log=is_slow_log,
        left_out=left_out,
    )
