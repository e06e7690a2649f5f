"""A recording, and the steps that read one."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from steadystick.stages.catch_up import FRESH_READINGS

from ..analysis.signals import Floats, Ints
from ..console import UserError
from . import clock
from .columns import ROLES, choose_columns, entries_of, spelled
from .counts import channels_taking_turns, to_counts
from .format import Format, Remarks
from .layout import find_layout
from .table import read_table
from .text import read_text


@dataclass
class Recording:
    times: Floats | None  # in seconds from the first sample; None if they are evenly spaced
    axes: dict[str, Ints]  # in read_u16 counts
    rate_hz: int
    notes: list[str]  # what was skipped or assumed

    def __len__(self) -> int:
        return len(next(iter(self.axes.values())))

    @cached_property
    def seconds(self) -> Floats:
        return np.arange(len(self)) / self.rate_hz if self.times is None else self.times

    def at(self, axis: str, seconds: float) -> float:
        """Return the latest reading at a time."""
        return float(self.axes[axis][np.searchsorted(self.seconds, seconds + 1e-9, "right") - 1])

    @cached_property
    def _advances(self) -> Ints | None:
        """The places that each sample moves on by, if any sample is missing."""
        periods = np.zeros(0) if self.times is None else np.diff(self.times) * self.rate_hz
        if not np.any(periods >= clock.GAP_PERIODS):
            return None
        advances = np.where(periods < clock.GAP_PERIODS, 1, np.rint(periods))
        return np.minimum(advances, FRESH_READINGS + 1).astype(np.int8)

    @property
    def gaps(self) -> int:
        return 0 if self._advances is None else int(np.sum(self._advances > 1))

    def slots(self) -> Ints:
        """Return each sample's place on an even grid that has room for the missing ones."""
        if self._advances is None:
            return np.arange(len(self), dtype=np.int32)
        return np.cumsum(np.r_[0, self._advances], dtype=np.int32)

    def even_axes(self) -> dict[str, Ints]:
        """Return the axes on that grid, with straight lines across the gaps."""
        if not self.gaps:
            return self.axes
        slots = self.slots()
        grid = np.arange(slots[-1] + 1)
        return {
            name: np.rint(np.interp(grid, slots, counts)).astype(np.int32)
            for name, counts in self.axes.items()
        }

    def describe(self) -> str:
        axes = " and ".join(self.axes)
        return "\n".join([f"{len(self)} samples of {axes} at {self.rate_hz} Hz", *self.notes])


def _read(path: Path, given: Format) -> Recording:
    remarks, entries = Remarks(), entries_of(given.columns)
    text = read_text(path)
    layout = find_layout(text, len(entries) if set(entries) <= set(ROLES) else None)
    table = read_table(text, layout, remarks)
    places = choose_columns(table, given, remarks)
    axis_places = {name: places[name] for name in "xy" if name in places}
    axes = to_counts(table, axis_places, given, remarks)
    try:
        times, rate_hz = clock.timing(table, places.get("time"), given, remarks)
    except UserError as error:
        untimed = f"--rate HZ {spelled(axis_places, layout)}"
        remarks.needs.append(f"{error}, or ignore the time with {untimed}")
    if remarks.needs:
        raise UserError("; and ".join(remarks.needs))

    recording = Recording(times, axes, rate_hz, remarks.notes)
    if recording.gaps:
        remarks.notes.append(f"Gaps in the time, each bridged with a line: {recording.gaps}")
    if len(axes) == 1 and (count := channels_taking_turns(*axes.values())):
        remarks.notes.append(
            f"Warning: {count} channels seem to take turns, a line each, and are read as one axis. "
            "If so, log each sample's channels on one line."
        )
    return recording


def read_recording(path: Path, given: Format | None = None) -> Recording:
    try:
        with np.errstate(all="ignore"):  # absurd numbers are refused by name instead
            return _read(path, given or Format())
    except UserError as error:
        raise UserError(f"{path}: {error}") from None
