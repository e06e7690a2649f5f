"""The filters to beat. Each runs as a bank, one column a setting, so that it can be searched."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from OneEuroFilter import OneEuroFilter

from steadystick import AdaptiveSpring, Spring
from steadystick_tools.analysis.signals import Floats, Ints, smoothed

from .figures import Run

Bank = Callable[[Ints, Floats, int], Floats]  # readings, a row for each setting, rate


def _moving_average(readings: Ints, settings: Floats, _rate_hz: int) -> Floats:
    columns = []
    for size in np.rint(settings[:, 0]).astype(int):
        sums = np.cumsum(np.r_[np.full(size, readings[0]), readings])
        columns.append((sums[size:] - sums[:-size]) / size)
    return np.column_stack(columns)


def _exponential(readings: Ints, settings: Floats, _rate_hz: int) -> Floats:
    output = np.empty((len(readings), len(settings)))
    weight = settings[:, 0].copy()
    value = np.full(len(settings), float(readings[0]))
    for place, reading in enumerate(readings.tolist()):
        output[place] = value = value + weight * (reading - value)
    return output


def _spring(readings: Ints, settings: Floats, rate_hz: int) -> Floats:
    return np.column_stack([smoothed(Spring(time, rate_hz), readings) for time in settings[:, 0]])


def _one_euro(readings: Ints, settings: Floats, rate_hz: int) -> Floats:
    # For the search alone. Every score comes from the authors' package, below.
    output = np.empty((len(readings), len(settings)))
    min_cutoff, beta, speed_cutoff = settings.T.copy()
    corner = rate_hz / (2 * np.pi)
    speed_weight = speed_cutoff / (speed_cutoff + corner)
    value = np.full(len(settings), float(readings[0]))
    speed = np.zeros(len(settings))
    for place, reading in enumerate(readings.tolist()):
        error = reading - value
        speed += speed_weight * (error * rate_hz - speed)
        cutoff = min_cutoff + beta * np.abs(speed)
        output[place] = value = value + cutoff / (cutoff + corner) * error
    return output


def _authors_one_euro(readings: Ints, settings: Floats, rate_hz: int) -> Floats:
    filters = [OneEuroFilter(rate_hz, *setting) for setting in settings.tolist()]
    return np.array([[each(reading) for each in filters] for reading in readings.tolist()])


def _responsive(readings: Ints, settings: Floats, _rate_hz: int) -> Floats:
    output = np.empty((len(readings), len(settings)))
    snap, sleep_threshold, error_weight = settings.T.copy()
    value = np.full(len(settings), float(readings[0]))
    activity = np.zeros(len(settings))
    for place, reading in enumerate(readings.tolist()):
        error = reading - value
        activity += error_weight * (error - activity)
        weight = np.minimum(2 - 2 / (1 + snap * np.abs(error)), 1)
        output[place] = value = value + weight * error * (np.abs(activity) >= sleep_threshold)
    return output


@dataclass(frozen=True, eq=False)
class Peer:
    name: str
    ranges: dict[str, tuple[float, float]]
    bank: Bank
    tries: int = 240  # settings a round
    original: Bank | None = None

    def run(self, readings: Ints, setting: Floats, rate_hz: int = 1000) -> Floats:
        return (self.original or self.bank)(readings, setting[np.newaxis], rate_hz)[:, 0]


ONE_EURO = Peer(
    "1 Euro",
    {"min_cutoff": (0.005, 20), "beta": (1e-5, 0.3), "d_cutoff": (0.1, 300)},
    _one_euro,
    original=_authors_one_euro,
)
PEERS = (
    Peer("moving average", {"size": (2, 400)}, _moving_average, tries=36),
    Peer("exponential average", {"weight": (0.003, 0.7)}, _exponential, tries=60),
    Peer("fixed spring", {"smoothing_ms": (2, 200)}, _spring, tries=12),
    Peer(
        "ResponsiveAnalogRead method",
        {"snap": (1e-5, 0.1), "threshold": (0.5, 1000), "error_weight": (0.02, 1)},
        _responsive,
    ),
    ONE_EURO,
)


def adaptive(noise: float, rate_hz: int = 1000, steadiness: int = 100) -> Run:
    """Our own entrant, which is not tuned."""
    return lambda readings: smoothed(
        AdaptiveSpring(noise, rate_hz, steadiness=steadiness), readings
    )
