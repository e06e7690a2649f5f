"""`steadystick replay`: run a recording through filters."""

import argparse
import csv
import re
from pathlib import Path

import numpy as np

from .. import options
from ..analysis import measures
from ..analysis.filter_specs import HELP, make_filter
from ..analysis.plots import check_plot, side_by_side
from ..analysis.signals import Ints, smoothed
from ..console import UserError, check_output, markdown_table, progress
from ..recordings import Format, Recording, read_recording

DEFAULT_FILTERS = ("adaptive", "average:16", "spring:20")
_CHUNK = 20000
_RESULT_HEADER = re.compile(
    rb'time_us(,[xy])+(,"[xy] [^"]+"|,[xy] +(adaptive|spring|average|weighted|median)[^,]*)+', re.I
)


def _figure(value: float | None) -> str:
    return "-" if value is None else f"{value:.1f}"


def _shifted_back(output: Ints, samples: int) -> Ints:
    return np.pad(output[samples:], (0, samples), mode="edge")


def _is_earlier_result(path: Path) -> bool:
    with open(path, "rb") as file:
        return bool(_RESULT_HEADER.fullmatch(file.readline(10_000).rstrip()))


def _write(path: Path, recording: Recording, outputs: dict[str, dict[str, Ints]]) -> None:
    smoothed_axes = {
        f"{axis} {spec}": values
        for spec, output in outputs.items()
        for axis, values in output.items()
    }
    columns = [np.rint(recording.seconds * 1e6).astype(np.int64), *recording.axes.values()]
    slots = recording.slots()
    rows = np.column_stack(columns + [each[slots] for each in smoothed_axes.values()])
    with open(path, "w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["time_us", *recording.axes, *smoothed_axes])
        writer.writerows(map(np.ndarray.tolist, rows))


def replay(
    path: Path, given: Format, specs: list[str], shift: bool, out: Path | None, plot: Path
) -> None:
    specs = list(dict.fromkeys(specs or DEFAULT_FILTERS))
    for spec in specs:
        make_filter(spec, 0, 1000)  # a typing slip should not wait for a long file
    check_plot(plot, "replay", path)
    if out:
        check_output(out, path, plot)
        if out.exists() and not _is_earlier_result(out):
            raise UserError(f"{out} is not a result of replay: choose another name, or delete it")
    recording = read_recording(path, given)
    print(recording.describe())
    rate_hz, raw = recording.rate_hz, recording.even_axes()
    stillness = {axis: measures.find_stillness(readings, rate_hz) for axis, readings in raw.items()}

    rows = []
    outputs: dict[str, dict[str, Ints]] = {spec: {} for spec in specs}
    with progress() as bar:
        task = bar.add_task("Filtering", total=len(specs) * sum(map(len, raw.values())))
        for axis, readings in raw.items():
            still = stillness[axis]
            moves = measures.has_motion(readings, still.noise)
            rows.append(
                ("raw", axis, _figure(still.noise), _figure(measures.jitter(readings, still)), "-")
            )
            for spec in specs:
                smoother = make_filter(spec, still.noise, rate_hz)
                output = np.empty(len(readings), np.int32)
                for start in range(0, len(readings), _CHUNK):
                    chunk = readings[start : start + _CHUNK]
                    output[start : start + _CHUNK] = smoothed(smoother, chunk)
                    bar.advance(task, len(chunk))
                lag = measures.lag_samples(readings, output, rate_hz) if moves else None
                lag_ms = None if lag is None else 1000 * lag / rate_hz
                rows.append(
                    (spec, axis, "", _figure(measures.jitter(output, still)), _figure(lag_ms))
                )
                outputs[spec][axis] = _shifted_back(output, round(lag)) if shift and lag else output
    print(markdown_table(("filter", "axis", "noise", "jitter", "lag ms"), rows))
    if any("-" in row[3:] for row in rows if row[0] != "raw"):
        print("Jitter needs half a second at rest, and lag needs a move of three rows or more.")

    if out:
        _write(out, recording, outputs)
        print(f"Wrote {out}")
    rests = next(iter(stillness.values())).blocks
    title = path.name + (", shifted back by each filter's lag" if shift else "")
    side_by_side(
        title, raw, outputs, rests[len(rests) // 2] if rests else None, rate_hz, plot, "replay"
    )
    print(f"Wrote {plot}")


def arguments(parser: argparse.ArgumentParser) -> None:
    options.add_layout(parser)
    add = parser.add_argument
    add("file", type=Path, help="the recording to run through the filters")
    add("--filter", action="append", default=[], help=f"{HELP}; may be repeated")
    add("--shift", action="store_true", help="shift each output back by its lag")
    add("--out", type=Path, metavar="OUT.csv", help="write the readings and the outputs")
    add("--plot", type=Path, default=Path("steadystick-replay.png"), help="default: %(default)s")


def run(args: argparse.Namespace) -> None:
    replay(args.file, options.layout(args), args.filter, args.shift, args.out, args.plot)
