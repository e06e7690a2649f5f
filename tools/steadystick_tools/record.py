"""`steadystick record`: raw readings to CSV."""

from collections.abc import Iterable
from pathlib import Path

from .board import Board
from .capture import PERIOD_US, BoardLostError, Sample, capture
from .console import UserError, check_output, progress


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


def record(port: str | None, path: Path, pins: tuple[int, ...], seconds: float) -> None:
    check_output(path)
    if path.exists():
        raise UserError(f"{path} is there already: choose another name, or delete it")
    with capture(Board(port), pins) as samples:
        print("Recording: leave it alone for a second, then move it. Ctrl-C stops.", flush=True)
        save(samples, path, len(pins), seconds)
