"""The firmware's own controls, run on readings from a file or a stream."""

import contextlib
import io
import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from steadystick import Axis, Stick

from .signals import Ints


class _Source:
    """Runs through the opening readings while a control starts, and then gives `level`."""

    def __init__(self, opening: Sequence[int]) -> None:
        self.opening: Iterator[int] | None = itertools.cycle(opening)
        self.level = opening[-1]

    def read_u16(self) -> int:
        return next(self.opening) if self.opening else self.level


class Playback:
    """A control that is fed readings by hand. `opening` has each axis's first readings.

    `kind` is its class: by default `Stick` for two axes, or `Axis` for one.
    """

    def __init__(self, opening: Sequence[Sequence[int]], kind: Any = None, **options: Any) -> None:
        options["oversample"] = 1  # there is one reading a sample, and its mean would be itself
        self._sources = [_Source(readings) for readings in opening]
        kind = kind or (Stick if len(opening) == 2 else Axis)
        with contextlib.redirect_stdout(io.StringIO()):  # its warnings are in `warnings`
            self.control = kind(*self._sources, **options)
        for source in self._sources:
            source.opening = None

    def hold(self, readings: Sequence[int]) -> None:
        for source, reading in zip(self._sources, readings, strict=False):
            source.level = reading

    def step(self, readings: Sequence[int]) -> tuple[int, ...]:
        self.hold(readings)
        self.control.update()
        return self.control.position if len(self._sources) == 2 else (self.control.value,)

    def run(self, readings: Ints) -> Ints:
        """Take a row of readings for each sample, and return a row of outputs for each."""
        outputs = itertools.chain.from_iterable(map(self.step, readings.tolist()))
        return np.fromiter(outputs, np.int32).reshape(len(readings), -1)
