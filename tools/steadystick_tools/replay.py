"""`steadystick replay`: run a recording through filters."""

import csv
from pathlib import Path

import numpy as np

from . import analysis
from .console import check_output, markdown_table, progress
from .filter_specs import make_filter
from .plots import check_plot, side_by_side
from .recordings import Format, Recording, read_recording
from .signals import Floats, smoothed

DEFAULT_FILTERS = ("adaptive", "average:16", "spring:20")
_CHUNK = 20000


def _figure(value: float | None) -> str:
    return "-" if value is None else f"{value:.1f}"


def _shifted_back(output: Floats, samples: int) -> Floats:
    return np.pad(output[samples:], (0, samples), mode="edge")


def _write(path: Path, recording: Recording, outputs: dict[str, dict[str, Floats]]) -> None:
    slots = recording.slots()
    columns = {"time_us": np.rint(recording.seconds * 1e6), **recording.axes}
    for spec, output in outputs.items():
        columns.update({f"{axis} {spec}": values[slots] for axis, values in output.items()})
    with open(path, "w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(columns)
        writer.writerows(np.column_stack(list(columns.values())).astype(np.int64).tolist())


def replay(
    path: Path, given: Format, specs: list[str], shift: bool, out: Path | None, plot: Path
) -> None:
    specs = list(dict.fromkeys(specs or DEFAULT_FILTERS))
    for spec in specs:
        make_filter(spec, 0, 1000)  # a typing slip should not wait for a long file
    check_plot(plot, path)
    if out:
        check_output(out, path, plot)
    recording = read_recording(path, given)
    print(recording.describe())
    rate_hz, raw = recording.rate_hz, recording.even_axes()
    stillness = {axis: analysis.find_stillness(readings, rate_hz) for axis, readings in raw.items()}

    rows = []
    outputs: dict[str, dict[str, Floats]] = {spec: {} for spec in specs}
    with progress() as bar:
        task = bar.add_task("Filtering", total=len(specs) * sum(map(len, raw.values())))
        for axis, readings in raw.items():
            still = stillness[axis]
            moves = analysis.has_motion(readings, still.noise)
            rows.append(
                ("raw", axis, _figure(still.noise), _figure(analysis.jitter(readings, still)), "-")
            )
            for spec in specs:
                smoother = make_filter(spec, still.noise, rate_hz)
                output = np.empty(len(readings))
                for start in range(0, len(readings), _CHUNK):
                    chunk = readings[start : start + _CHUNK]
                    output[start : start + _CHUNK] = smoothed(smoother, chunk)
                    bar.advance(task, len(chunk))
                lag = analysis.lag_samples(readings, output, rate_hz) if moves else None
                lag_ms = None if lag is None else 1000 * lag / rate_hz
                rows.append(
                    (spec, axis, "", _figure(analysis.jitter(output, still)), _figure(lag_ms))
                )
                outputs[spec][axis] = _shifted_back(output, round(lag)) if shift and lag else output
    print(markdown_table(("filter", "axis", "noise", "jitter", "lag ms"), rows))
    if any("-" in row[3:] for row in rows if row[0] != "raw"):
        print("Jitter needs a fifth of a second at rest, and lag needs a move.")

    if out:
        _write(out, recording, outputs)
        print(f"Wrote {out}")
    rests = next(iter(stillness.values())).settled_blocks()
    title = path.name + (", shifted back by each filter's lag" if shift else "")
    side_by_side(title, raw, outputs, rests[len(rests) // 2] if rests else None, rate_hz, plot)
    print(f"Wrote {plot}")
