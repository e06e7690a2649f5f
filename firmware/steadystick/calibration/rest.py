"""Measuring a stick that has been left alone."""

import time
from collections.abc import Callable, Iterator
from typing import Any

from ..filters.tracker import READING
from ..inputs.channel import Channel, labels_of, open_channels, reader
from ..support.roots import square_root
from ..support.rules import NOISIEST, RAIL, TOP, is_still
from ..support.types import Source
from ..support.words import words

WATCH_MS = 200  # whole cycles of mains hum
_LEAST_REACH = 32  # two codes of the ADC
_FEWEST_SAMPLES = 4
_time: Any = time


def at_rail(level: int) -> bool:
    return not RAIL < level < TOP - RAIL


def pull_in(noise: float) -> int:
    """Return how far to pull in an extreme, which is the luckiest noise, to be sure to reach it."""
    return round(2 * noise)


def travel_ends(low: int, high: int, noise: float) -> tuple[int, int]:
    return low + pull_in(noise), high - pull_in(noise)


class Rest:
    """One channel's `center` and RMS `noise`, and whether it kept `still`."""

    def __init__(self, readings: list[int]) -> None:
        count = len(readings)
        median = sorted(readings)[count // 2]
        # Seven readings in ten are within about 1σ, so this reaches 4.5σ.
        sigma = sorted(abs(reading - median) for reading in readings)[count * 7 // 10]
        reach = 9 * sigma // 2 + _LEAST_REACH
        # Spikes and bursts are not noise, and must not move the centre.
        tame = [reading if abs(reading - median) <= reach else median for reading in readings]
        center = self.center = (sum(tame) + count // 2) // count
        self.noise = square_root(sum((reading - center) ** 2 for reading in tame) // count)
        # Noise and hum average out over a quarter of the time. A moving stick does not.
        quarter = count // 4
        means = [sum(tame[part * quarter : (part + 1) * quarter]) // quarter for part in range(4)]
        self.still = self.noise <= NOISIEST and is_still(max(means) - min(means), self.noise)
        self.at_rail = at_rail(center)


class Input:
    """One source, which is read by itself."""

    def __init__(self, channel: Channel, label: str, oversample: int, settle_reads: int) -> None:
        self.channel, self.label = channel, label
        self._reader, self._frame = reader([channel], oversample, settle_reads), words(READING + 1)

    def read(self) -> int:
        self._reader.function(self._frame, self._reader.argument)
        return self._frame[READING]


def open_inputs(
    sources: tuple[Source, ...], oversample: int, settle_reads: int, name: str | None = None
) -> list[Input]:
    channels = open_channels(sources)
    labelled = zip(channels, labels_of(channels, name))
    return [Input(channel, label, oversample, settle_reads) for channel, label in labelled]


def measure(
    inputs: list[Input], attempts: int, sample: Callable[[], list[int]] | None = None
) -> list[Rest]:
    """Watch the inputs for 0.2 s, and again while any is moving, up to `attempts` times.

    A slow source gives fewer samples in that time. `sample` can stand in for reading them.
    """

    def take() -> None:
        readings = sample() if sample else [each.read() for each in inputs]
        for column, reading in zip(columns, readings):
            column.append(reading)

    for _ in range(attempts):
        columns: list[list[int]] = [[] for _ in inputs]
        for _ in beats(WATCH_MS):
            take()
        is_slow = len(columns[0]) < _FEWEST_SAMPLES
        while len(columns[0]) < _FEWEST_SAMPLES:
            take()
        rests = [Rest(column) for column in columns]
        if is_slow or all(rest.still for rest in rests):
            break
    return rests


def beats(count: int) -> Iterator[int]:
    """Yield the time in ms, once a ms for `count` ms. Slow work gets fewer beats, not more time.

    On CPython, stand-in sources need no waiting.
    """
    on_board = hasattr(time, "sleep_us")
    began = _time.ticks_us() if on_board else _time.monotonic()
    for beat in range(count):
        if on_board:
            elapsed_us = _time.ticks_diff(_time.ticks_us(), began)
            _time.sleep_us(max(1000 * beat - elapsed_us, 0))
        else:
            elapsed_us = int(1e6 * (_time.monotonic() - began))
        if elapsed_us >= 1000 * count:
            return
        yield max(beat, elapsed_us // 1000)


def pause_ms(duration_ms: int) -> None:
    """Wait, on a board. Stand-in sources on CPython have no need of it."""
    if hasattr(time, "sleep_us"):
        time.sleep_us(1000 * duration_ms)
