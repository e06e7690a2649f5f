"""`steadystick monitor`: a live view of raw against smoothed."""

import threading
from collections import deque
from collections.abc import Iterator
from itertools import chain, islice

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure

from .analysis import find_stillness
from .board import Board
from .capture import RATE_HZ, Sample, capture
from .console import UserError
from .filter_specs import make_filter
from .plots import AXIS_COLORS, RAW_COLOR

_SHOWN_S = 3
_TRAIL = 300
_FRAME_S = 0.04

Point = tuple[float, int, int, int, int]  # seconds, raw x and y, smoothed x and y


def smooth_live(samples: Iterator[Sample], spec: str) -> Iterator[Point]:
    """Measure the noise in the first fifth of a second, as a `Stick` does, then smooth."""
    opening = list(islice(samples, RATE_HZ // 5))
    noise = max(find_stillness(axis, RATE_HZ).noise for axis in np.array(opening).T[1:])
    smooth_x, smooth_y = (make_filter(spec, noise, RATE_HZ).update for _ in "xy")
    for time_us, x, y in chain(opening, samples):
        yield time_us / 1e6, x, y, smooth_x(x), smooth_y(y)


class View:
    """Each axis against time, zoomed to fit so that noise shows at rest, and the X/Y plane."""

    def __init__(self, figure: Figure, spec: str) -> None:
        panels = figure.subplot_mosaic("xp;yp", width_ratios=(3, 2))
        self._time_panels = panels["x"], panels["y"]
        self._traces = []
        for axis, color in AXIS_COLORS.items():
            self._traces += panels[axis].plot([], [], color=RAW_COLOR, linewidth=0.8, label="raw")
            self._traces += panels[axis].plot([], [], color=color, label=spec)
            panels[axis].set(ylabel=f"{axis}, counts", xlim=(-_SHOWN_S, 0))
            panels[axis].ticklabel_format(useOffset=False)
            panels[axis].legend(loc="upper left")
        panels["y"].set_xlabel("seconds")
        plane = panels["p"]
        plane.set(xlim=(0, 65535), ylim=(0, 65535), aspect="equal", xlabel="x", ylabel="y")
        plane.grid(alpha=0.3)
        (self._raw_trail,) = plane.plot([], [], ".", color=RAW_COLOR, markersize=4)
        (self._trail,) = plane.plot([], [], "k-o", markevery=[-1], linewidth=1)

    def show(self, points: list[Point]) -> None:
        seconds, raw_x, raw_y, x, y = np.array(points).T
        for trace, values in zip(self._traces, (raw_x, x, raw_y, y), strict=True):
            trace.set_data(seconds - seconds[-1], values)
        for panel, values in zip(self._time_panels, (raw_x, raw_y), strict=True):
            room = 50 + 0.05 * np.ptp(values)
            panel.set_ylim(values.min() - room, values.max() + room)
        self._raw_trail.set_data(raw_x[-_TRAIL:], raw_y[-_TRAIL:])
        self._trail.set_data(x[-_TRAIL:], y[-_TRAIL:])


def _watch(figure: Figure, view: View, source: Iterator[Point]) -> None:
    points: deque[Point] = deque(maxlen=_SHOWN_S * RATE_HZ)
    errors: list[UserError] = []
    closed = threading.Event()

    def read() -> None:  # in a thread, so that a slow frame or a dragged window loses nothing
        try:
            for point in source:
                points.append(point)
                if closed.is_set():
                    return
        except UserError as error:
            errors.append(error)

    reader = threading.Thread(target=read, daemon=True)
    reader.start()
    plt.show(block=False)
    try:
        while plt.fignum_exists(figure.number) and reader.is_alive():
            if points:
                view.show(list(points))
            figure.canvas.draw_idle()
            figure.canvas.start_event_loop(_FRAME_S)
    finally:
        closed.set()
        reader.join(2)
    if errors:
        raise errors[0]


def monitor(port: str | None, pins: tuple[int, ...], spec: str) -> None:
    make_filter(spec, 0, RATE_HZ)  # a typing slip should not wait for the board
    board = Board(port)
    figure = plt.figure("steadystick monitor", figsize=(11, 5), layout="constrained")
    if not figure.canvas.required_interactive_framework:
        raise UserError(
            "cannot open a window: monitor needs a display, and Tk (python3-tk) or Qt; "
            "without them, use `record` and then `replay`"
        )
    view = View(figure, spec)
    with capture(board, pins) as samples:
        print("Leave the stick alone for a moment. Close the window to stop.", flush=True)
        _watch(figure, view, smooth_live(samples, spec))
