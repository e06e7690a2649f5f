"""What a program would get from a live stream of readings, and a view of it."""

from collections import deque
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Circle

from steadystick import FULL
from steadystick.calibration.releases import Releases
from steadystick.calibration.rim import gate_direction
from steadystick.calibration.values import GATE_DIRECTIONS

from .playback import Playback
from .plots import AXIS_COLORS, RAW_COLOR

SHOWN_MS = 3000
_TRAIL_MS = 300
# How much of a release is shown around when it is noticed, 60 ms after it crosses the centre.
_BEFORE_RELEASE_MS, _AFTER_RELEASE_MS = 90, 15
_COUNTS_PER_PERCENT = 300  # Releases takes counts, and this is about right for a usual stick


class Point(NamedTuple):
    """Positions are percentages of the calibrated travel."""

    seconds: float
    raw_x: float
    raw_y: float
    x: float
    y: float


class Live:
    """Takes samples at 1 kHz. `options` are the program's own."""

    def __init__(self, opening: Sequence[Sequence[int]], **options: Any) -> None:
        self._playback = Playback(opening, **options)
        # A second control looks for faults, since `failsafe` would hide what the first is to show.
        self._watchman = Playback(opening, **options, failsafe=True)
        self.control = self._playback.control
        self._is_centered = options.get("centered", True)
        self._travels = self.control.calibration.travels()[: len(opening)]
        self._releases = Releases(self.control.noise)
        self._releases_seen = self._release_ends_in = 0
        self.points: deque[Point] = deque(maxlen=SHOWN_MS)
        self.last_release: list[Point] = []

    def _percent(self, reading: int, travel: tuple[int, int, int]) -> float:
        low, center, high = travel
        if not self._is_centered:
            return 100 * (reading - low) / (high - low)
        return 100 * (reading - center) / (high - center if reading > center else center - low)

    def add(self, time_us: int, *readings: int) -> None:
        self._watchman.step(readings)
        raw = [*map(self._percent, readings, self._travels), 0.0]
        output = [*(100 * each / FULL for each in self._playback.step(readings)), 0.0]
        self.points.append(Point(time_us / 1e6, raw[0], raw[1], output[0], output[1]))
        self._releases.add(
            time_us // 1000, *(round(_COUNTS_PER_PERCENT * each) for each in raw[:2])
        )
        if len(self._releases.swings) > self._releases_seen:
            self._releases_seen = len(self._releases.swings)
            self._release_ends_in = _AFTER_RELEASE_MS
        if self._release_ends_in:
            self._release_ends_in -= 1
            self.last_release = list(self.points)[-(_BEFORE_RELEASE_MS + _AFTER_RELEASE_MS) :]

    def status(self) -> str:
        point, fault = self.points[-1], self._watchman.control.fault
        position = ", ".join(
            f"{each * FULL / 100:.0f}" for each in (point.x, point.y)[: len(self._travels)]
        )
        return f"position {position}     noise {self.control.noise}     fault: {fault or 'none'}"


class View:
    """Each axis against time, zoomed to fit so that noise shows at rest, and the X/Y plane."""

    def __init__(self, figure: Figure, live: Live) -> None:
        self._live = live
        self._frozen: list[Point] = []
        self._hint = "press space to freeze the last release"
        self._title = figure.suptitle("", family="monospace", fontsize="medium", wrap=True)
        panels = figure.subplot_mosaic("xp;yp", width_ratios=(3, 2))
        self._time_panels = panels["x"], panels["y"]
        self._traces = []
        for axis, color in AXIS_COLORS.items():
            self._traces += panels[axis].plot([], [], color=RAW_COLOR, linewidth=1, label="raw")
            self._traces += panels[axis].plot([], [], color=color, label="your program gets")
            panels[axis].set(ylabel=f"{axis}, % of travel")
            panels[axis].legend(loc="upper right", fontsize="small")
        plane = panels["p"]
        plane.set(xlim=(-115, 115), ylim=(-115, 115), aspect="equal", xlabel="x", ylabel="y")
        plane.grid(alpha=0.3)
        plane.add_patch(Circle((0, 0), live.control.deadzone, color="#f2c6c6", label="deadzone"))
        if gate := live.control.calibration.gate:
            places = [*range(GATE_DIRECTIONS), 0]
            directions = np.array([gate_direction(place) for place in places])
            scale = np.array(gate)[places] / 10 / np.hypot(*directions.T)
            plane.plot(*(directions.T * scale), color="#2a8c4a", linewidth=1, label="gate")
        (self._raw_trail,) = plane.plot([], [], ".", color=RAW_COLOR, markersize=4)
        (self._trail,) = plane.plot([], [], "k-o", markevery=[-1], linewidth=1, label="position")
        plane.legend(loc="upper right", fontsize="small")
        figure.canvas.mpl_connect("key_press_event", self._on_key)

    def _on_key(self, event: Any) -> None:
        if event.key == " ":
            was_frozen = bool(self._frozen)
            self._frozen = [] if was_frozen else self._live.last_release
            self._hint = "press space to freeze the last release"
            if not was_frozen:
                self._hint = (
                    "frozen: press space to go on" if self._frozen else "no snapback seen yet"
                )

    def show(self) -> None:
        points = self._frozen or list(self._live.points)
        if not points:
            return
        seconds, raw_x, raw_y, x, y = np.array(points).T
        for trace, values in zip(self._traces, (raw_x, x, raw_y, y), strict=True):
            trace.set_data(1000 * (seconds - seconds[-1]), values)
        for panel, values in zip(
            self._time_panels, (np.r_[raw_x, x], np.r_[raw_y, y]), strict=True
        ):
            room = 0.2 + 0.05 * np.ptp(values)
            panel.set_ylim(values.min() - room, values.max() + room)
            panel.set_xlim(-len(points) if self._frozen else -SHOWN_MS, 0)
        self._time_panels[1].set_xlabel(f"ms ({self._hint})")
        self._raw_trail.set_data(raw_x[-_TRAIL_MS:], raw_y[-_TRAIL_MS:])
        self._trail.set_data(x[-_TRAIL_MS:], y[-_TRAIL_MS:])
        self._title.set_text(self._live.status())
