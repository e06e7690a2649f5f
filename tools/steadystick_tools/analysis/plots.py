"""Raw against smoothed: the whole trace, a close look at rest, and the fastest move."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.figure import Figure

from ..console import UserError, check_output
from .measures import busiest, running_median
from .signals import Floats, Ints

RAW_COLOR = "#b8b8b8"
AXIS_COLORS = {"x": "#0b62a4", "y": "#d1600a"}
_MOST_POINTS = 4000


def _signature(command: str) -> str:
    return f"Drawn by steadystick {command}"


def check_plot(path: Path, command: str, *others: Path | None) -> None:
    """Refuse a path that cannot be drawn to, or a file there that this command did not draw."""
    check_output(path, *others)
    if path.exists() and _signature(command).encode() not in path.read_bytes():
        raise UserError(f"{path} is not a plot by {command}: choose another name, or delete it")
    # Drawing a .pgf takes a TeX installation.
    if path.suffix[1:].lower() not in FigureCanvasBase.get_supported_filetypes().keys() - {"pgf"}:
        raise UserError(f"cannot draw {path}: end its name with .png, .svg or .pdf")


def _draw(
    panel: Axes, values: Floats | Ints, span: slice, rate_hz: int, color: str, label: str
) -> None:
    start, stop, _ = span.indices(len(values))
    stride = (stop - start) // (_MOST_POINTS // 2)
    if stride > 2:  # keep each stretch's extremes, so that spikes still show
        firsts = np.arange(start, stop - stride + 1, stride)
        stretches = values[start : firsts[-1] + stride].reshape(-1, stride)
        ends = np.sort(np.c_[stretches.argmin(axis=1), stretches.argmax(axis=1)])
        places = (firsts[:, np.newaxis] + ends).ravel()
    else:
        places = np.arange(start, stop)
    panel.plot(places / rate_hz, values[places], color=color, linewidth=1.2, label=label)


def _fastest_move(readings: Ints, rate_hz: int) -> slice:
    reach = max(rate_hz // 12, 8)
    if len(readings) <= 2 * reach:
        return slice(None)
    span = busiest(readings)
    calm = running_median(readings[span], 5)
    gap = reach // 4
    middle = span.start + int(np.argmax(np.abs(calm[gap:] - calm[:-gap]))) + gap // 2
    return slice(max(middle - reach, 0), middle + reach)


def side_by_side(
    title: str,
    raw: dict[str, Ints],
    outputs: Mapping[str, Mapping[str, Floats | Ints]],
    rest: slice | None,
    rate_hz: int,
    path: Path,
    command: str,
) -> None:
    """Draw a column for each of `outputs`. The close looks are of the first axis."""
    first = next(iter(raw))
    views = [("whole", slice(None), list(raw))]
    if rest:
        views.append((f"{first}, held still", rest, [first]))
    views.append((f"{first}, fastest move", _fastest_move(raw[first], rate_hz), [first]))
    figure = Figure(figsize=(2 + 4 * len(outputs), 0.8 + 2 * len(views)), layout="constrained")
    panels = figure.subplots(len(views), len(outputs), squeeze=False, sharey="row")
    for column, (name, output) in enumerate(outputs.items()):
        panels[0, column].set_title(name, parse_math=False)
        for row, (label, span, axes) in enumerate(views):
            panel = panels[row, column]
            for axis in axes:
                _draw(panel, raw[axis], span, rate_hz, RAW_COLOR, "raw" if axis == first else "")
                _draw(panel, output[axis], span, rate_hz, AXIS_COLORS[axis], axis)
            panel.ticklabel_format(useOffset=False)
            panel.locator_params(nbins=5)
            panels[row, 0].set_ylabel(label)
    panels[0, -1].legend(loc="lower left")
    figure.supxlabel("seconds", fontsize="medium")
    figure.suptitle(title.encode(errors="replace").decode(), parse_math=False)
    can_be_signed = path.suffix.lower() in (".png", ".svg", ".pdf", ".eps", ".ps")
    figure.savefig(
        path, dpi=90, metadata={"Creator": _signature(command)} if can_be_signed else None
    )
