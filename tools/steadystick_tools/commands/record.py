"""`steadystick record`: raw readings to CSV."""

import argparse
from collections.abc import Iterable
from pathlib import Path

from .. import options
from ..console import UserError, check_output, progress
from ..device.board import Board
from ..device.capture import PERIOD_US, BoardLostError, Sample, capture


def save(samples: Iterable[Sample], path: Path, axes: int, seconds: float) -> None:
    """Write samples as they come, so that whatever stops them, the file keeps them."""
    count = last_us = 0
    lost = None
    with open(path, "x", encoding="ascii", buffering=1) as file, progress() as bar:
        task = bar.add_task("Recording", total=seconds * 1e6)
        file.write(",".join(Sample._fields[: 1 + axes]) + "\n")
        try:
            for sample in samples:
                if sample.time_us >= seconds * 1e6 - PERIOD_US / 2:
                    break
                file.write(",".join(map(str, sample[: 1 + axes])) + "\n")
                count, last_us = count + 1, sample.time_us
                bar.update(task, completed=last_us)
        except KeyboardInterrupt:
            print("Stopped early.")
        except BoardLostError as error:
            lost = error
    dropped = max(round(last_us / PERIOD_US) + 1 - count, 0) if count else 0
    print(f"Wrote {count} samples to {path}; {dropped} dropped")
    if lost:
        raise UserError(f"{lost}; what was captured is kept")


def record(port: str | None, path: Path, pins: tuple[options.Source, ...], seconds: float) -> None:
    check_output(path)
    if path.exists():
        raise UserError(f"{path} is there already: choose another name, or delete it")
    with capture(Board(port), pins) as samples:
        print("Recording: leave it alone for a second, then move it. Ctrl-C stops.", flush=True)
        save(samples, path, len(pins), seconds)


def arguments(parser: argparse.ArgumentParser) -> None:
    options.add_port(parser)
    options.add_pins(parser)
    parser.add_argument("file", type=Path, help="the CSV file to write, which must not exist yet")
    parser.add_argument("--seconds", type=options.duration, default=10, help="default: 10")


def run(args: argparse.Namespace) -> None:
    record(args.port, args.file, options.sources(args), args.seconds)
