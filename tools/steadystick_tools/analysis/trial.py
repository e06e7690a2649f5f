"""Trying advice: the real control, with those very options, on the recording that it came from."""

from dataclasses import dataclass
from typing import Any

import numpy as np

import steadystick
from steadystick import FULL, SlidingAverage
from steadystick.calibration.rest import WATCH_MS

from .diagnosis import Diagnosis
from .habits import Habits, Stop
from .measures import busiest, has_motion, lag_samples
from .playback import Playback
from .signals import Ints

STILL_CHANGES = 10  # a second
_SETTLING_S = 0.4


@dataclass
class Trial:
    """A figure is None if the recording cannot show it."""

    at_rest: int | None  # the largest output
    least_end: float | None  # as a share of FULL
    changes_when_held: float | None  # a second
    lag_ms: float | None

    def verdicts(self) -> dict[str, str]:
        at_rest, ends, held = "no rest to try", "not pushed to its ends", "never held part way"
        if self.at_rest is not None:
            at_rest = f"NOT 0, but up to {self.at_rest}" if self.at_rest else "0 at every rest"
        if self.least_end is not None:
            reached = self.least_end >= 0.99
            ends = "all reached" if reached else f"NOT reached: one gives {self.least_end:.0%}"
        if self.changes_when_held is not None:
            held = "still" if self.changes_when_held <= STILL_CHANGES else "NOT still"
            held += f", at {self.changes_when_held:.0f} changes a second"
        lag = "no move to show it" if self.lag_ms is None else f"{self.lag_ms:.1f} ms"
        return {"at rest": at_rest, "ends": ends, "held": held, "lag": lag}


def _settled(stops: list[Stop], skip: int) -> list[slice]:
    spans = [slice(stop.span.start + skip, stop.span.stop) for stop in stops]
    return [span for span in spans if span.stop - span.start > 1]


def _least_end(outputs: Ints, axes: list[Diagnosis], habits: Habits, is_inverted: bool) -> float:
    lengths = np.sqrt((outputs.astype(float) ** 2).sum(axis=1)) / FULL
    shares = []
    for axis in axes:
        near = 0.02 * (axis.high - axis.low)
        for end in (axis.low, axis.high):
            there = lengths[np.abs(axis.calm - end) <= near]
            is_zero_end = habits.kind != "stick" and (end == axis.low) != is_inverted
            shares.append(1 - there.min() if is_zero_end else there.max())
    return float(min(shares))


def _lag_ms(
    readings: Ints, outputs: Ints, opening: list[list[int]], options: dict[str, Any]
) -> float:
    """Compare with the same control given no filter, where it moves most."""
    rate_hz = options.get("rate_hz", 1000)
    axis = int(outputs.var(axis=0).argmax())
    span = busiest(outputs[:, axis], 20 * rate_hz)
    bare = {**options, "smoothing": lambda: SlidingAverage(1)}
    unfiltered = Playback(opening, **bare).run(readings[span])
    return float(1000 * lag_samples(unfiltered[:, axis], outputs[span, axis], rate_hz) / rate_hz)


def try_advice(
    source: dict[str, Any], readings: Ints, axes: list[Diagnosis], habits: Habits, has_ends: bool
) -> Trial:
    """`source` has each option as it will be pasted."""
    options = {name: eval(str(text), vars(steadystick)) for name, text in source.items()}
    rate_hz = options.get("rate_hz", 1000)
    start = habits.rests[0].span if habits.rests else slice(0, len(readings))
    opening = readings[start][: max(rate_hz * WATCH_MS // 1000, 20)].T.tolist()
    outputs = Playback(opening, **options).run(readings)

    # A filter is given a few samples to arrive, and a hold the time that it takes to freeze.
    rests = _settled(habits.rests if habits.kind != "unknown" else [], max(rate_hz // 50, 4))
    holds = _settled(habits.holds, max(round(_SETTLING_S * rate_hz), 30))
    holds = [span for span in holds if 0 < np.abs(outputs[span]).max() < FULL]
    changes = sum(np.diff(outputs[span], axis=0).any(axis=1).sum() for span in holds)
    moves = any(has_motion(each, axis.loudest) for each, axis in zip(readings.T, axes, strict=True))
    return Trial(
        max(
            (int(np.hypot.reduce(np.abs(outputs[span]), axis=1).max()) for span in rests),
            default=None,
        ),
        _least_end(outputs, axes, habits, options.get("invert", False)) if has_ends else None,
        changes * rate_hz / sum(span.stop - span.start for span in holds) if holds else None,
        _lag_ms(readings, outputs, opening, options) if moves and outputs.any() else None,
    )
